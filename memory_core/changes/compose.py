"""Turning the changes that passed the checks into the exact files to write."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote

from memory_core.base.text import new_lines, one_line
from memory_core.changes import listing, wording
from memory_core.changes.change import Author, Change
from memory_core.changes.checks import Verdict
from memory_core.changes.proof import Proof
from memory_core.changes.runs import Action, ChangedFile, Quote, Write
from memory_core.changes.wording import Stamp
from memory_core.folder import frontmatter, literals, names
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import terms

# A remark that a note is superseded is short. With more than this, the note holds news as well.
_REMARK_TERMS = 6


def compose(snapshot: Snapshot, verdicts: Sequence[Verdict], author: Author, stamp: Stamp) -> list[Write]:
    """The changed memories, then those whose links follow them, then the indexes. A verdict's place is its group."""
    writes: dict[str, Write] = {}
    for group, verdict in enumerate(verdicts):
        for write in _own(snapshot, verdict, group, author, stamp):
            writes[write.name] = write
    changes = [verdict.change for verdict in verdicts]
    _redirect_links(snapshot, writes, changes)

    after = _after(snapshot, writes)
    for change in changes:
        if change.kind == "index_edited":
            name = wording.index_holding(change.edits[0], snapshot)
            after = after.with_texts({name: wording.edited(after.notes[name].text, change.edits[0])})
    index_writes = [
        _explained(write, verdicts, snapshot) for write in listing.in_step(snapshot, after, changes, author)
    ]
    indexes = snapshot.indexes | after.indexes
    return [write for write in writes.values() if write.name not in indexes] + index_writes


def _after(snapshot: Snapshot, writes: Mapping[str, Write]) -> Snapshot:
    return snapshot.with_texts({name: write.after for name, write in writes.items()})


def _own(snapshot: Snapshot, verdict: Verdict, group: int, author: Author, stamp: Stamp) -> Iterator[Write]:
    change = verdict.change
    if change.kind == "indexed" or change.kind == "index_edited":
        return
    old = snapshot.notes.get(change.file)
    changed = ChangedFile(
        file=change.file,
        action=change.kind,
        why=one_line(change.why, 500),
        groups=(group,),
        sources=change.sources,
        quotes=verdict.quotes,
        proof=_verified(change),
        errors=tuple(each for each in change.errors if not each.fault),
        rules_stand=change.rules_stand,
    )
    if change.kind == "removed":
        yield Write(changed, old, None)
    elif change.kind == "renamed":
        source = snapshot.notes[change.sources[0]]
        yield Write(changed, None, source.text, source.mtime_ns, source.mode, like=source.saved)
    elif change.kind == "split":
        yield from _split(snapshot, change, changed)
    else:
        yield from _worded(snapshot, change, changed, author, stamp)
    action: Action = "renamed away" if change.kind == "renamed" else "merged away"
    for name in change.sources:
        gone = ChangedFile(file=name, action=action, why=f"now in {change.file}", groups=(group,))
        yield Write(gone, snapshot.notes[name], None)


def _verified(change: Change) -> tuple[Proof, ...]:
    return tuple(each for each in change.proof if not each.fault)


def _worded(snapshot: Snapshot, change: Change, changed: ChangedFile, author: Author, stamp: Stamp) -> Iterator[Write]:
    old = snapshot.notes.get(change.file)
    text = wording.results(change, snapshot, author)[change.file]
    if author == "import":  # With a stamp of ours it would differ from the other machine's again.
        yield Write(changed, old, text, like=change.content, mode=change.mode)
        return
    if old and not change.sources and _is_same(text, old.text, author):
        return
    if old is None and author != "claude":
        text = wording.with_header(change.file, text)
    new = Note(change.file, text)
    if old and not change.sources and _only_points_elsewhere(old, new, snapshot):
        yield Write(changed, old, text, old.mtime_ns)
        return
    is_left_bare = author == "claude" and not frontmatter.split(text).opening
    if not (is_left_bare or new.is_index or names.is_documentation(new.name)):
        parts = [snapshot.notes[name] for name in change.files if name in snapshot.notes]
        session = next((quote.session for quote in changed.quotes), stamp.session)
        text = wording.stamped(text, parts, session, wording.timestamp(stamp.at))
    yield Write(changed, old, text)


def _is_same(text: str, old: str, author: Author) -> bool:
    if author == "claude":
        return text == old
    return text.strip() == old.strip()


def _only_points_elsewhere(old: Note, new: Note, snapshot: Snapshot) -> bool:
    """As "Superseded by b.md" does. Claude is told a memory's age, and would take this for the newer of the two."""
    if not terms(old.body) <= terms(new.body) or literals.lost(old.body, new.body):
        return False
    added = "\n".join(new_lines(new.text, [old.text]))
    known = Links(snapshot)
    others = known.targets(old.name, added) - known.targets(old.name)
    if not others:
        return False
    had = "\n".join([old.text, *others, *(snapshot.notes[name].header.get("name", "") for name in others)])
    has_news = any(literals.kind_of(each) != "date" for each in literals.lost(added, had))
    return not has_news and len(terms(added) - terms(had)) <= _REMARK_TERMS


def _split(snapshot: Snapshot, change: Change, changed: ChangedFile) -> Iterator[Write]:
    """The pieces say nothing new, so they are as old as the file that they come from."""
    source = snapshot.notes[change.file]
    texts = {}
    for name, text in wording.results(change, snapshot, "dream").items():
        texts[name] = wording.stamped(text, [source], "", source.header.get("modified", ""))
    yield Write(changed, source, texts.pop(source.name, None), source.mtime_ns)
    for name, text in texts.items():
        why = f"split from {source.name}"
        piece = ChangedFile(file=name, action="added", why=why, groups=changed.groups, sources=(source.name,))
        yield Write(piece, None, text, source.mtime_ns, source.mode, like=source.saved)


def _explained(write: Write, verdicts: Sequence[Verdict], snapshot: Snapshot) -> Write:
    """An index that was edited on purpose is recorded with the reasons and the quotes."""
    reasons = []
    quotes: list[Quote] = []
    proof: list[Proof] = []
    for verdict in verdicts:
        change = verdict.change
        if change.kind == "index_edited" and wording.index_holding(change.edits[0], snapshot) == write.name:
            reasons.append(change.why)
            quotes += verdict.quotes
            proof += _verified(change)
    if not reasons:
        return write
    why = one_line("; ".join(dict.fromkeys(filter(None, reasons))).replace(".; ", ". "), 500) or write.changed.why
    return replace(
        write,
        changed=write.changed.but(why=why, quotes=tuple(quotes), proof=tuple(dict.fromkeys(proof))),
    )


def _redirect_links(snapshot: Snapshot, writes: dict[str, Write], changes: Sequence[Change]) -> None:
    moves: dict[str, str] = {}
    group_of: dict[str, int] = {}
    for group, change in enumerate(changes):
        moves |= change.moves
        group_of |= dict.fromkeys(change.moves, group)
    if not moves:
        return
    for name, text, followed in _redirected(snapshot, _after(snapshot, writes), moves):
        if name in writes:
            writes[name] = replace(writes[name], after=text)
            continue
        old = snapshot.notes[name]
        why = "links now lead to " + ", ".join(sorted({moves[source] for source in followed}))
        groups = tuple(sorted({group_of[source] for source in followed}))
        writes[name] = Write(ChangedFile(file=name, action="links", why=why, groups=groups), old, text, old.mtime_ns)


def _redirected(before: Snapshot, after: Snapshot, moves: Mapping[str, str]) -> Iterator[tuple[str, str, set[str]]]:
    """Each memory that points at a moved file: its name, its new text, and the moved files."""
    old, new = Links(before), Links(after)
    clues = set()
    for name in moves:
        clues.add(_loose(names.stem(name)))
        clues.add(_loose(before.notes[name].header.get("name") or names.stem(name)))
    for name, note in after.memories.items():
        loose = _loose(note.text)
        if any(clue in loose for clue in clues) and not note.is_locked and not note.has_conflict_markers:
            text = old.redirect(note.text, name, moves, new)
            if text != note.text:
                yield name, text, old.targets(name, note.text) & moves.keys()


def _loose(text: str) -> str:
    """A form in which every spelling of a pointer contains its file's stem or name."""
    return names.fold(unquote(text)).replace("\\_", "_").replace("_", "-")
