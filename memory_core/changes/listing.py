"""Keeping the indexes in step with changed memories."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from memory_core.base import secrets
from memory_core.base.errors import FolderError
from memory_core.base.text import count, lines, one_line
from memory_core.changes.change import Author, Change
from memory_core.changes.runs import ChangedFile, Write
from memory_core.folder import index, links, literals, names, overflow
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import terms


def in_step(before: Snapshot, after: Snapshot, changes: Sequence[Change], author: Author) -> list[Write]:
    """The index writes that go with these changes. A dream also drops dead and repeated entries."""
    if author == "save" and not changes:
        return []
    if INDEX in before.skipped:
        raise FolderError(f"{INDEX} is left alone because {before.skipped[INDEX]}, so nothing was written.")
    after = after.with_texts(_followed(before, after, changes))
    written = {change.file: change for change in changes if change.kind != "removed"}
    after = after.with_texts(_reworded(before, after, written, author))
    after = after.with_texts(_completed(before, after, written))
    if author == "dream":
        known = Links(after)
        after = after.with_texts({name: index.tidied(note.text, name, known) for name, note in after.indexes.items()})
    else:
        after = after.with_texts(_promoted(after, written))
    return writes_for(before, after.with_texts(overflow.fit(after, protected=written)))


def writes_for(before: Snapshot, after: Snapshot) -> list[Write]:
    changed = [name for name in after.indexes | before.indexes if after.text(name) != before.text(name)]
    return [
        Write(
            ChangedFile(
                file=name,
                action="index",
                why=_describe(name, before.text(name) or "", after.text(name) or ""),
            ),
            before.notes.get(name),
            after.text(name),
        )
        for name in changed
    ]


def _followed(before: Snapshot, after: Snapshot, changes: Sequence[Change]) -> dict[str, str]:
    """Entries follow their files, and go when their files do."""
    moves = {source: change.file for change in changes for source in change.sources}
    removed = {change.file for change in changes if change.kind == "removed"}
    if not moves and not removed:
        return {}
    old, new = Links(before), Links(after)
    has_entry = index.every_entry(old)
    # A merged file keeps one entry: its own, or else that of its first part.
    surplus = {name for change in changes for name in [name for name in change.files if name in has_entry][1:]}

    texts = {}
    for source, note in before.indexes.items():
        text = index.without(note.text, old.leading_to(removed, source))
        text = index.without(text, old.leading_to(surplus, source), keep_prose_links=True)
        texts[source] = old.redirect(text, source, moves, new)
    return texts


def _reworded(before: Snapshot, after: Snapshot, written: Mapping[str, Change], author: Author) -> dict[str, str]:
    known = Links(after)
    texts = {}
    for source, note in after.indexes.items() if written else ():
        text = note.text
        # From the end, so that each entry's offsets still hold when its turn comes.
        for name, entry in reversed(index.listed(text, source, known).items()):
            if name not in written:
                continue
            change, old, new = written[name], before.notes.get(name), after.notes[name]
            is_outdated = _is_outdated(entry.hook, old, new, author) if old else change.kind == "added"
            hook = change.hook or (secrets.mask(new.description) if is_outdated else "")
            if (change.title or entry.title, hook or entry.hook) != (entry.title, entry.hook):
                text = index.reworded(text, entry, change.title, hook)
        texts[source] = text
    return texts


def _is_outdated(hook: str, old: Note, new: Note, author: Author) -> bool:
    """A hook is its owner's wording, so it stays unless it now says something that the memory does not."""
    if literals.lost(hook, old.text):  # It holds facts of its own, which the description would not.
        return False
    if old.description != new.description and (author == "save" or hook == old.description):
        return True
    return bool(_facts(hook) & (_facts(old.text) - _facts(new.text)))


def _facts(text: str) -> set[str]:
    return terms(text) | set(re.findall(r"\d+", text))


def _completed(before: Snapshot, after: Snapshot, written: Mapping[str, Change]) -> dict[str, str]:
    """Add entries, so that nothing that we wrote, and nothing that was in reach, is out of reach."""
    if before.memories == after.memories and not written:
        return {}
    known = Links(after)
    pointed_at = {name for source in after.indexes for name in known.targets(source)}
    reached = known.reachable()
    was_reached = Links(before).reachable() if after.memories.keys() - reached else set()
    new = {}
    for name, note in after.memories.items():
        change = written.get(name)
        wants_entry = change is not None and change.kind in {"added", "indexed"} and name not in pointed_at
        if wants_entry or (name not in reached and (change or name in was_reached)):
            title, hook = (change.title, change.hook) if change else ("", "")
            new[name] = (title or _title(note), hook or secrets.mask(note.description))
    return {INDEX: index.added(after.text(INDEX) or "", new, known)} if new else {}


def within_reach(snapshot: Snapshot, some: Collection[str]) -> dict[str, str]:
    """The index with entries for those of these memories that it does not reach."""
    changes = {name: Change(kind="rewritten", file=name) for name in some}
    return _completed(snapshot, snapshot, changes) if INDEX not in snapshot.skipped else {}


def _promoted(after: Snapshot, written: Mapping[str, Change]) -> dict[str, str]:
    """What was just corrected must load, so its entry comes back from the overflow."""
    known = Links(after)
    main = after.text(INDEX) or ""
    texts = {}
    for source in filter(names.OVERFLOW.fullmatch, after.indexes):
        text = after.notes[source].text
        found = [entry for name, entry in index.listed(text, source, known).items() if name in written]
        if found:
            texts[source] = links.splice(text, [(entry.start, entry.end, "") for entry in found])
            main = index.appended(main, [text[entry.start : entry.end] for entry in found])
            texts[INDEX] = main
    return texts


def _title(note: Note) -> str:
    words = one_line(re.sub(r"[-_]", " ", secrets.mask(note.header.get("name", "")) or names.stem(note.name)))
    return words[:1].upper() + words[1:]


def _describe(name: str, before: str, after: str) -> str:
    if names.OVERFLOW.fullmatch(name) and len(after) > len(before):
        return f"takes lines that did not fit in {INDEX}"
    old, new = (Counter(lines(text)) for text in (before, after))
    return f"{count((new - old).total(), 'line')} written, {(old - new).total():,} dropped or moved"
