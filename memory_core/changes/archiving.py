"""What a run takes out of the folder, in the form in which the archive keeps it.

| Archived                                                | In a run                                            |
|---------------------------------------------------------|-----------------------------------------------------|
| A memory that leaves, is emptied, split or cut down     | Of any kind                                         |
| The side of a conflict that loses                       | That imports or moves, or that takes that back      |
| Any text that is overwritten                            | Of Claude's shell, which nothing has checked        |
| Lines that are dropped from an index                    | Other than a correction, or the undo of our writing |
| Nothing                                                 | Of `forget`, or by the user's own hand or word      |
"""

from collections.abc import Iterator, Sequence

from pydantic import AwareDatetime, Field

from memory_core.base.secrets import Masked
from memory_core.base.text import digest, new_lines, size
from memory_core.base.values import Stored, now
from memory_core.changes.runs import Draft, Write
from memory_core.folder import index, links
from memory_core.folder.index import mentions
from memory_core.folder.index.mentions import Mention
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import share, terms

# Below this, a rewrite is a correction, and the history is record enough.
_LONG_FILE_BYTES = 1_000


class Archived(Stored):
    """A memory as it was, or words that were dropped from an index."""

    # For words of an index: the file that they were about, or else that index.
    file: str
    # The whole file, as it was saved. None for words of an index.
    text: str | None = None
    # Its lines in the index, and which index that was.
    entry: str = ""
    index: str = ""
    spots: tuple[Mention, ...] = ()
    why: Masked = ""
    at: AwareDatetime = Field(default_factory=now)
    mtime_ns: int | None = None
    mode: int | None = None

    @property
    def id(self) -> str:
        """The same for the same words, so that nothing is kept twice."""
        return digest(f"{self.file}\0{self.words}")

    @property
    def words(self) -> str:
        return self.entry if self.text is None else self.text

    @property
    def note(self) -> Note:
        return Note(self.file, self.words, self.mtime_ns or 0, self.mode)

    def is_back_in(self, snapshot: Snapshot) -> bool:
        if self.text is not None:
            return snapshot.saved(self.file) == self.text
        return not new_lines(self.entry, [note.text for note in snapshot.indexes.values()])


def taken_out(before: Snapshot, draft: Draft) -> list[Archived]:
    if draft.is_wanted_gone or draft.run.kind == "forget":
        return []
    writes = draft.writes
    arrived = {write.after for write in writes if write.before is None}
    # A renamed file has gone nowhere.
    going = [
        (write.before, write)
        for write in writes
        if write.before and write.before.text not in arrived and _loses_text(write, draft)
    ]
    known = Links(before)
    mentions_of = mentions.of({old.name for old, write in going if write.after is None}, known)
    entries = _entries(known) if going else {}
    found = []
    for old, write in going:
        source, entry = entries.get(old.name, ("", ""))
        place = {"entry": entry, "index": source, "spots": tuple(mentions_of.get(old.name, ()))}
        found.append(_copy_of(old, _why(write, draft)).but(**place))
    if any(write.changed.action == "index" for write in writes) and _keeps_index_lines(draft):
        after = before.with_texts({write.name: write.after for write in writes})
        found += _dropped_words(before, after, [each.entry for each in found])
    return [*found, *not_taken(draft)]


def not_taken(draft: Draft) -> list[Archived]:
    return [_copy_of(note, f"the other version, from the {draft.run.kind}") for note in draft.not_taken]


def _copy_of(note: Note, why: str) -> Archived:
    return Archived(file=note.name, text=note.saved, why=why, mtime_ns=note.mtime_ns or None, mode=note.mode)


def _loses_text(write: Write, draft: Draft) -> bool:
    old, action = write.before, write.changed.action
    if old is None or old.is_index or action == "renamed away":
        return False
    if write.after is None or write.takes_out_a_memory or action == "split" or is_cut_down(old, write.after):
        return True
    is_from_elsewhere = (draft.original_kind or draft.run.kind) in {"import", "move"}
    settles_a_conflict = is_from_elsewhere and (draft.is_accepted or bool(draft.run.undoes))
    is_unchecked = settles_a_conflict or draft.run.kind == "outside"
    return is_unchecked and not write.changed.is_upkeep and bool(new_lines(old.text, [write.after]))


def _why(write: Write, draft: Draft) -> str:
    if draft.run.undoes:
        return f"taken out by the {draft.run.kind} of the {draft.original_kind or 'backup'}"
    if draft.run.kind == "outside":
        return f"{write.changed.action} {write.changed.why}"
    return write.changed.why or write.changed.action


def _keeps_index_lines(draft: Draft) -> bool:
    if draft.run.kind == "undo":
        return draft.original_kind in {"import", "move", "restore"}
    return draft.run.kind != "save" or draft.run.by_claude is not None


def is_cut_down(old: Note, text: str) -> bool:
    return size(old.body) >= _LONG_FILE_BYTES and share(terms(old.body), terms(text)) < 2 / 3


def _entries(known: Links) -> dict[str, tuple[str, str]]:
    """For each memory, the index that lists it and its entry there."""
    found: dict[str, tuple[str, str]] = {}
    for source, note in known.snapshot.indexes.items():
        for name, entry in index.listed(note.text, source, known).items():
            found.setdefault(name, (source, note.text[entry.start : entry.end]))
    return found


def _dropped_words(before: Snapshot, after: Snapshot, kept: Sequence[str]) -> Iterator[Archived]:
    """Lines that are gone from the indexes. One that was only reworded, or lost only its link, is not."""
    texts = [note.text for note in after.indexes.values()]
    arrived = new_lines("\n".join(texts), [note.text for note in before.indexes.values()])
    new_words = terms("\n".join(arrived))
    known, known_after = Links(before), Links(after)
    for source, note in before.indexes.items():
        if note.text == after.text(source):
            continue
        still_listed = index.listed(after.text(source) or "", source, known_after)
        for line in new_lines(note.text, [*texts, *kept]):
            words = terms(links.LINK.sub(r"\g<title>", line))
            about = _file_about(line, source, known)
            is_repeat = about in still_listed and words <= terms(
                f"{still_listed[about].title} {still_listed[about].hook}"
            )
            if words and share(words, new_words) < 1 / 2 and not is_repeat:
                yield Archived(file=about, entry=f"{line}\n", index=source, why=f"dropped from {source}")


def _file_about(line: str, source: str, known: Links) -> str:
    for entry in index.entries(line):
        return known.resolve(entry.pointer, source) or known.missing(entry.pointer, source) or source
    return source
