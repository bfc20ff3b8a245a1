"""What earlier dreams have seen of a folder, so that the next pays only for what is new."""

from collections.abc import Collection, Iterable
from pathlib import Path

from pydantic import AwareDatetime, Field

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored
from memory_core.folder.snapshot import Note, Snapshot


class Seen(Stored):
    # The folder's digest when the gate or a dream last looked.
    digest: str = ""
    # Keys of the findings and look-alike pairs that a dream saw and left.
    left: frozenset[str] = frozenset()
    # For each memory that a dream has been told of: its digest then, and that dream's number.
    covered: dict[str, tuple[str, int]] = Field(default_factory=dict)
    # For each memory that a dream has read in full: the digest of its text as that dream left it.
    read: dict[str, str] = Field(default_factory=dict)
    dreamt_at: AwareDatetime | None = None
    dreamer: str = ""

    def has_seen(self, note: Note) -> bool:
        return note.name in self.covered and self.covered[note.name][0] == note.digest

    def by_need(self, notes: Iterable[Note]) -> list[Note]:
        """Changed memories first, then those never seen, then those seen longest ago."""

        def rank(note: Note) -> tuple[int, int, str]:
            digest, number = self.covered.get(note.name, ("", 0))
            if self.has_seen(note):
                return 2, number, note.name
            is_changed = digest or (self.dreamt_at and note.mtime_ns / 1e9 > self.dreamt_at.timestamp())
            return 0 if is_changed else 1, -note.mtime_ns, note.name

        return sorted(notes, key=rank)

    def covering(self, names: Collection[str], snapshot: Snapshot) -> dict[str, tuple[str, int]]:
        number = 1 + max((number for _, number in self.covered.values()), default=0)
        return {
            name: (note.digest, number) if name in names else self.covered[name]
            for name, note in snapshot.memories.items()
            if name in names or name in self.covered
        }


def of(folder: Path) -> Record[Seen]:
    return Record(state.of_folder(folder, "watch.json"), Seen)


def unread(snapshot: Snapshot) -> list[Note]:
    """The memories that no dream has read as they now stand. A new name for the same text changes nothing."""
    digests = set(of(snapshot.folder).load().read.values())
    return [note for note in snapshot.memories.values() if note.digest not in digests]
