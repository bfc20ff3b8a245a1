"""Keeping the indexes in step with changed memories."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from memory_core.base import limits, secrets
from memory_core.base.errors import FolderError
from memory_core.base.text import count, lines, one_line
from memory_core.changes.change import Author, Change
from memory_core.changes.runs import ChangedFile, Write
from memory_core.folder import index, links, literals, names
from memory_core.folder.index import Entry, NewEntry, overflow, placement
from memory_core.folder.index.placement import Placement
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import share, terms

_LONGEST_COPIED_HOOK = 1_000


class _Written(NamedTuple):
    """A file that a change wrote, and what the change says about its entry."""

    title: str = ""
    hook: str = ""
    # Whether it gets an entry of its own, even if another file leads to it.
    wants_entry: bool = False
    is_new: bool = False
    # The file that it was split from, and the other pieces.
    beside: tuple[str, ...] = ()
    # The files that were merged into it, one of whose entries it may have inherited.
    parts: tuple[str, ...] = ()
    # Those of them that are dated records.
    records: tuple[str, ...] = ()


def in_step(before: Snapshot, after: Snapshot, changes: Sequence[Change], author: Author) -> list[Write]:
    """The index writes that go with these changes. A dream also drops dead and repeated entries."""
    if author != "dream" and not changes:
        return []
    if INDEX in before.skipped:
        raise FolderError(f"{INDEX} is left alone because {before.skipped[INDEX]}, so nothing was written.")
    written = _written(changes)
    after = _with(after, _followed(before, after, changes))
    after = _with(after, _reworded(before, after, written, author))
    if author == "claude":
        after = _with(after, _without_our_doubles(before, after))
        # What Claude takes out of the index stays out.
        after = after.with_texts(_completed(after, after, written))
    else:
        after = after.with_texts(_completed(before, after, written))
    if author == "dream":
        after = _with(after, _tidied(after))
    elif author == "save":
        after = _with(after, _promoted(after, written))
    return writes_for(before, _with(after, overflow.fit(after, protected=written)))


def writes_for(before: Snapshot, after: Snapshot) -> list[Write]:
    writes = []
    for name in after.indexes | before.indexes:
        old, new = before.text(name), after.text(name)
        if old != new:
            changed = ChangedFile(file=name, action="index", why=_describe(name, old or "", new or ""))
            writes.append(Write(changed, before.notes.get(name), new, like=after.saved(name)))
    return writes


def _with(snapshot: Snapshot, texts: Mapping[str, str]) -> Snapshot:
    """No line of an index that has conflict markers is changed. It only gains entries, at its end."""
    conflicted = {name for name, note in snapshot.indexes.items() if note.has_conflict_markers}
    return snapshot.with_texts({name: text for name, text in texts.items() if name not in conflicted})


def _written(changes: Sequence[Change]) -> dict[str, _Written]:
    written = {}
    # An entry's own change comes last, and has the last word.
    for change in sorted(changes, key=lambda change: change.kind == "indexed"):
        for piece in change.pieces:
            is_new = piece.file != change.file
            written[piece.file] = _Written(piece.title, piece.hook, is_new, is_new, beside=change.files)
        if change.kind not in {"removed", "split", "index_edited"}:
            wants_entry = change.kind in {"added", "indexed"}
            parts = change.sources if change.kind == "merged" else ()
            records = tuple(filter(change.is_record, parts))
            is_new = change.kind == "added"
            written[change.file] = _Written(change.title, change.hook, wants_entry, is_new, (), parts, records)
    return written


def _followed(before: Snapshot, after: Snapshot, changes: Sequence[Change]) -> dict[str, str]:
    """Entries follow their files, and go when their files do."""
    moves = {source: target for change in changes for source, target in change.moves.items()}
    removed = {change.file for change in changes if change.kind == "removed"}
    if not moves and not removed:
        return {}
    old, new = Links(before), Links(after)
    has_entry = index.every_entry(old)
    # A merged file keeps one entry: its own, or else that of its first part.
    surplus = set()
    for change in changes:
        listed = [name for name in change.files if name in has_entry]
        surplus.update(listed[1:])

    texts = {}
    for source in before.indexes:
        text = index.without(after.text(source) or "", old.leading_to(removed, source))
        text = index.without(text, old.leading_to(surplus, source), keep_prose_links=True)
        texts[source] = old.redirect(text, source, moves, new)
    return texts


def _reworded(before: Snapshot, after: Snapshot, written: Mapping[str, _Written], author: Author) -> dict[str, str]:
    if not written:
        return {}
    known = Links(after)
    texts = {}
    for source, note in after.indexes.items():
        text = note.text
        # From the end, so that each entry's offsets still hold when its turn comes.
        for name, entry in reversed(index.listed(text, source, known).items()):
            if name not in written or name not in after.memories:
                continue
            title, hook = written[name].title, written[name].hook
            old, new = before.notes.get(name), after.notes[name]
            heir_of = _part_that_had(entry, written[name], before, source)
            # A record's entry spoke of one day, and the file no longer does.
            if heir_of and heir_of.name in written[name].records:
                title, hook = title or _title(new), hook or _hook(new, entry.title, entry.pointer.target)
            old = heir_of or old
            if not hook and _needs_new_hook(entry, written[name], old, new, before.text(source) or "", author):
                hook = _hook(new, entry.title, entry.pointer.target)
            if not title and written[name].beside and old is None:
                title = _title(new)
            if (title or entry.title, hook or entry.hook) != (entry.title, entry.hook):
                text = index.reworded(text, entry, title, hook)
        texts[source] = text
    return texts


def _part_that_had(entry: Entry, written: _Written, before: Snapshot, source: str) -> Note | None:
    if not written.parts:
        return None
    for name, earlier in index.listed(before.text(source) or "", source, Links(before)).items():
        if name in written.parts and earlier.hook == entry.hook:
            return before.notes[name]
    return None


def _needs_new_hook(
    entry: Entry, written: _Written, old: Note | None, new: Note, old_index: str, author: Author
) -> bool:
    if author == "claude":  # It keeps its own entries in step, and its next Edit expects them as it left them.
        return old is not None and _is_our_wording(entry, old) and old.description != new.description
    if entry.hook not in one_line(old_index, len(old_index) + 1):  # An edit of the index has just worded it.
        return False
    if old is None:
        return written.is_new
    return _is_outdated(entry.hook, old, new, author)


def _is_outdated(hook: str, old: Note, new: Note, author: Author) -> bool:
    """A hook is its owner's wording, so it stays unless it now says something that the memory does not."""
    if literals.lost(hook, old.text):  # It holds facts of its own, which the description would not.
        return False
    if old.description != new.description and (author == "save" or hook == old.description):
        return True
    return bool(_facts(hook) & (_facts(old.text) - _facts(new.text)))


def _facts(text: str) -> set[str]:
    return terms(text) | set(re.findall(r"\d+", text))


def _is_our_wording(entry: Entry, note: Note) -> bool:
    """Whether the entry says just what we would write for the file."""
    repeats_description = secrets.mask(note.description).startswith(entry.hook.removesuffix("…"))
    return repeats_description and _title(note).startswith(entry.title.removesuffix("…"))


def _without_our_doubles(before: Snapshot, after: Snapshot) -> dict[str, str]:
    """We list a file as soon as Claude writes it. When Claude then lists it too, our entry gives way."""
    if all(note.text == before.text(name) for name, note in after.indexes.items()):
        return {}
    known = Links(after)
    earlier: list[tuple[str, str, Entry]] = []
    newly_listed = set()
    for source, note in after.indexes.items():
        unclaimed = Counter(
            (entry.pointer.target, entry.title, entry.hook) for entry in index.entries(before.text(source) or "")
        )
        for entry in index.entries(note.text):
            name = known.resolve(entry.pointer, source) or ""
            wording = (entry.pointer.target, entry.title, entry.hook)
            if unclaimed[wording]:
                unclaimed[wording] -= 1
                earlier.append((source, name, entry))
            else:
                newly_listed.add(name)
    doubles: dict[str, list[Entry]] = defaultdict(list)
    for source, name, entry in earlier:
        if name in newly_listed and name in after.memories and _is_our_wording(entry, after.notes[name]):
            doubles[source].append(entry)
    return {source: index.dropping(after.notes[source].text, some) for source, some in doubles.items()}


def _completed(before: Snapshot, after: Snapshot, written: Mapping[str, _Written]) -> dict[str, str]:
    """Add entries, so that nothing that we wrote, and nothing that was in reach, is out of reach."""
    if before.notes == after.notes and not written:
        return {}
    known = Links(after)
    pointed_at = {name for source in after.indexes for name in known.targets(source)}
    unreached = after.memories.keys() - known.reachable()
    was_reached = Links(before).reachable() if unreached else set()
    places = Placement(known)
    # Those of one subfolder and type stay together.
    new: dict[str, dict[tuple[str, str], list[NewEntry]]] = defaultdict(lambda: defaultdict(list))
    for name, note in after.memories.items():
        wanted = written.get(name, _Written())
        is_stranded = name in unreached and (name in written or name in was_reached)
        if not is_stranded and not (wanted.wants_entry and name not in pointed_at):
            continue
        if source := places.index_for(name):
            target, title = links.address(name, source), wanted.title or _title(note)
            hook = wanted.hook or _hook(note, title, target)
            entry = NewEntry(target, title, hook, places.neighbour(note, source, wanted.beside))
            new[source][names.directory(name), note.type].append(entry)
    return {
        source: index.added(after.text(source) or "", chain.from_iterable(groups.values()))
        for source, groups in new.items()
    }


def within_reach(snapshot: Snapshot, some: Collection[str]) -> dict[str, str]:
    """The index with entries for those of these memories that it does not reach."""
    if INDEX in snapshot.skipped:
        return {}
    return _completed(snapshot, snapshot, dict.fromkeys(some, _Written()))


def _tidied(after: Snapshot) -> dict[str, str]:
    known = Links(after)

    @cache
    def everything() -> literals.Text:
        return literals.Text("\n".join(note.text for note in after.memories.values()))

    def holds_a_fact(entry: Entry) -> bool:
        """A dead entry's hook may be the only copy of one. One that only says what the file was about is not."""
        if any(not everything().holds(each) for each in literals.lost(entry.hook, entry.pointer.target)):
            return True
        own = terms(entry.hook) - terms(f"{entry.title} {entry.pointer.target}")
        return len(own) >= 2 and not any(share(own, terms(note.text)) >= 0.8 for note in after.memories.values())

    return {name: index.tidied(note.text, name, known, holds_a_fact) for name, note in after.indexes.items()}


def _promoted(after: Snapshot, written: Collection[str]) -> dict[str, str]:
    """What was just corrected must load, so its entry comes back from the overflow."""
    main = after.notes.get(INDEX, Note(INDEX, ""))
    if main.has_conflict_markers or placement.is_retired(main):
        return {}
    known = Links(after)
    texts = {INDEX: main.text}
    for source in filter(names.OVERFLOW.fullmatch, after.indexes):
        note = after.notes[source]
        found = [entry for name, entry in index.listed(note.text, source, known).items() if name in written]
        if found and not note.has_conflict_markers:
            texts[source] = index.dropping(note.text, found)
            texts[INDEX] = index.appended(texts[INDEX], [note.text[entry.start : entry.end] for entry in found])
    return texts if len(texts) > 1 else {}


def _title(note: Note) -> str:
    words = one_line(re.sub(r"[-_]", " ", secrets.mask(note.header.get("name", "")) or names.stem(note.name)))
    return index.shortened(words[:1].upper() + words[1:], 60)


def _hook(note: Note, title: str, target: str) -> str:
    """For a memory that nobody gave one: its description, as far as the line has room and its last detail."""
    description = secrets.mask(note.description)
    room = max(40, limits.ENTRY_CHARACTERS - len(f"- [{title}]({target}) — "))
    while room < _LONGEST_COPIED_HOOK and literals.lost(
        description[:_LONGEST_COPIED_HOOK], index.shortened(description, room)
    ):
        room += 20
    return index.shortened(description, room)


def _describe(name: str, before: str, after: str) -> str:
    if names.OVERFLOW.fullmatch(name) and len(after) > len(before):
        return f"takes lines that did not fit in {INDEX}"
    old, new = (Counter(lines(text)) for text in (before, after))
    return f"{count((new - old).total(), 'line')} written, {(old - new).total():,} dropped or moved"
