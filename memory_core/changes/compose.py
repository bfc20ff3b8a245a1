"""Turning the changes that passed the checks into the exact files to write."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote

from memory_core.base.text import one_line, plain
from memory_core.changes import listing, wording
from memory_core.changes.change import Author
from memory_core.changes.checks import Verdict
from memory_core.changes.runs import Action, ChangedFile, Write
from memory_core.changes.wording import Stamp
from memory_core.folder import names
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Snapshot


def compose(snapshot: Snapshot, verdicts: Sequence[Verdict], author: Author, stamp: Stamp) -> list[Write]:
    """The changed memories, then those whose links follow them, then the indexes. A verdict's place is its group."""
    writes = {
        write.name: write for group, verdict in enumerate(verdicts) for write in _own(snapshot, verdict, group, stamp)
    }
    changes = [verdict.change for verdict in verdicts]
    moves = {source: change.file for change in changes for source in change.sources}
    groups = {source: group for group, change in enumerate(changes) for source in change.sources}
    after = snapshot.with_texts({name: write.after for name, write in writes.items()})

    for name, text, followed in _redirected(snapshot, after, moves):
        if name in writes:
            writes[name] = replace(writes[name], after=text)
        else:
            old = snapshot.notes[name]
            why = "links now lead to " + ", ".join(sorted({moves[source] for source in followed}))
            changed = ChangedFile(
                file=name, action="links", why=why, groups=tuple(sorted({groups[s] for s in followed}))
            )
            writes[name] = Write(changed, old, text, old.mtime_ns)

    after = snapshot.with_texts({name: write.after for name, write in writes.items()})
    return [*writes.values(), *listing.in_step(snapshot, after, changes, author)]


def _own(snapshot: Snapshot, verdict: Verdict, group: int, stamp: Stamp) -> Iterator[Write]:
    change = verdict.change
    old = snapshot.notes.get(change.file)
    if change.kind == "indexed":
        return
    changed = ChangedFile(
        file=change.file,
        action=change.kind,
        why=one_line(change.why, 500),
        groups=(group,),
        sources=change.sources,
        quotes=verdict.quotes,
    )
    if change.kind == "removed":
        yield Write(changed, old, None)
    elif change.kind == "renamed":
        source = snapshot.notes[change.sources[0]]
        yield Write(changed, None, source.text, source.mtime_ns, source.mode)
    else:
        text = wording.result(change, snapshot)
        if change.sources or old is None or plain(text).strip() != plain(old.text).strip():
            origin = next((quote.session for quote in changed.quotes), stamp.session)
            yield Write(changed, old, wording.stamped(text, change, snapshot, replace(stamp, session=origin)))
    action: Action = "renamed away" if change.kind == "renamed" else "merged away"
    for name in change.sources:
        gone = ChangedFile(file=name, action=action, why=f"now in {change.file}", groups=(group,))
        yield Write(gone, snapshot.notes[name], None)


def _redirected(before: Snapshot, after: Snapshot, moves: Mapping[str, str]) -> Iterator[tuple[str, str, set[str]]]:
    """Each memory that points at a moved file: its name, its new text, and the moved files."""
    if not moves:
        return
    old, new = Links(before), Links(after)
    clues = {
        _loose(clue) for name in moves for clue in (names.stem(name), before.notes[name].header.get("name")) if clue
    }
    for name, note in after.memories.items():
        loose = _loose(note.text)
        if any(clue in loose for clue in clues) and not note.is_locked:
            text = old.redirect(note.text, name, moves, new)
            if text != note.text:
                yield name, text, old.targets(name, note.text) & moves.keys()


def _loose(text: str) -> str:
    """A form in which every spelling of a pointer contains its file's stem or name."""
    return names.fold(unquote(text)).replace("\\_", "_").replace("_", "-")
