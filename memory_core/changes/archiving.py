"""What a run takes out of the folder, in the form in which the archive keeps it."""

from collections.abc import Iterator, Sequence

from pydantic import AwareDatetime, Field

from memory_core.base.secrets import Masked
from memory_core.base.text import digest, new_lines, plain, size
from memory_core.base.values import Stored, now
from memory_core.changes.runs import Write
from memory_core.folder import index, links, spots
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.spots import Spot
from memory_core.folder.words import share, terms

# Below this, a rewrite is a correction, and the history is record enough.
_LONG_FILE_BYTES = 1_000


class Archived(Stored):
    """A memory as it was, or words that were dropped from an index."""

    # For words of an index: the file that they were about, or else that index.
    file: str
    # The whole file. None for words of an index.
    text: str | None = None
    # Its lines in the index, and which index that was.
    entry: str = ""
    index: str = ""
    spots: tuple[Spot, ...] = ()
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
            return snapshot.text(self.file) == self.text
        return not new_lines(self.entry, [note.text for note in snapshot.indexes.values()])


def taken_out(before: Snapshot, writes: Sequence[Write]) -> list[Archived]:
    after = before.with_texts({write.name: write.after for write in writes})
    arrived = {write.after for write in writes if write.before is None}
    known = Links(before)
    spots_of = spots.of({write.name for write in writes if write.after is None}, known)
    found = []
    for write in writes:
        old = write.before
        # A renamed file has gone nowhere.
        if old is None or old.is_index or write.changed.action == "renamed away" or old.text in arrived:
            continue
        if write.after is None or write.changed.action == "split" or is_cut_down(old, write.after):
            source, entry = _entry_of(old.name, known)
            why = write.changed.why or write.changed.action
            found.append(
                Archived(
                    file=old.name,
                    text=old.text,
                    entry=entry,
                    index=source,
                    spots=tuple(spots_of.get(old.name, ())),
                    why=why,
                    mtime_ns=old.mtime_ns,
                    mode=old.mode,
                )
            )
    if any(write.changed.action == "index" for write in writes):
        found += _dropped_words(before, after, [each.entry for each in found])
    return found


def is_cut_down(old: Note, text: str) -> bool:
    return size(old.body) >= _LONG_FILE_BYTES and share(terms(old.body), terms(text)) < 2 / 3


def _entry_of(name: str, known: Links) -> tuple[str, str]:
    """The index that lists it, and its entry there."""
    for source, note in known.snapshot.indexes.items():
        if entry := index.listed(note.text, source, known).get(name):
            return source, plain(note.text[entry.start : entry.end])
    return "", ""


def _dropped_words(before: Snapshot, after: Snapshot, kept: Sequence[str]) -> Iterator[Archived]:
    """Lines that are gone from the indexes. One that was only reworded, or lost only its link, is not."""
    texts = [note.text for note in after.indexes.values()]
    arrived = [line for text in texts for line in new_lines(text, [note.text for note in before.indexes.values()])]
    new_words = terms("\n".join(arrived))
    known, known_after = Links(before), Links(after)
    for source, note in before.indexes.items():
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
