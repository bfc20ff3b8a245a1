"""What models have seen of a folder and made of its memories, so that the next dream pays only for what is new."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import cached_property
from pathlib import Path

from pydantic import AwareDatetime, Field

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored
from memory_core.changes.declarations import Traits
from memory_core.folder.snapshot import Note, Snapshot


class Seen(Stored):
    # The folder's digest when the gate or a dream last looked.
    digest: str = ""
    # Keys of the findings that a dream saw and left.
    left: frozenset[str] = frozenset()
    # For each memory that a dream has had code look over: its digest then, and that dream's number.
    covered: dict[str, tuple[str, int]] = Field(default_factory=dict)
    # For each memory that a dream has read in full: the digest of its text as that dream left it.
    read: dict[str, str] = Field(default_factory=dict)
    # By the digest of a text that a dream left: the day of the newest memory that went into it.
    written: dict[str, date] = Field(default_factory=dict)
    # By the digest of a text: what the dream or the writer that read it declared it to be. So it follows a rename,
    # and lapses when anyone else edits the memory.
    declared: dict[str, Traits] = Field(default_factory=dict)
    # The digest of the promoted preferences when a dream last read them, and the pairs that it found to be rivals.
    preferences: str = ""
    rivals: tuple[tuple[str, str], ...] = ()
    # When the last dream began and ended. It knew nothing of what was typed or saved between the two.
    began_at: AwareDatetime | None = None
    dreamt_at: AwareDatetime | None = None
    dreamer: str = ""
    # After a reply that could not be used: the largest request to send, while there are memories that fit in one.
    request_limit: int | None = None

    @cached_property
    def _read_digests(self) -> frozenset[str]:
        return frozenset(self.read.values())

    def has_read(self, note: Note) -> bool:
        """As it now stands. A new name for the same text changes nothing."""
        return note.digest in self._read_digests

    def has_changed(self, note: Note) -> bool:
        """Whether it was saved since the last dream, as against waiting its turn to be read."""
        if self.has_read(note) or self.began_at is None:
            return False
        return note.name in self.read or note.mtime_ns / 1e9 > self.began_at.timestamp()

    def has_expired(self, note: Note, today: date) -> bool:
        """Whether the last day of its passing fact has gone by, and no dream has read it since."""
        last_day = _last_day(note)
        if last_day is None or last_day >= today or note.is_locked:
            return False
        return not (self.has_read(note) and self.began_at and self.began_at.astimezone().date() > last_day)

    def traits(self, note: Note) -> Traits:
        return self.declared.get(note.digest, ())

    def is_record(self, note: Note) -> bool:
        return "record" in self.traits(note)

    def declaring(self, traits: Mapping[str, Traits], present: Snapshot) -> "Seen":
        """`traits` is by digest, and replaces what was said of those texts. Texts that have gone are dropped."""
        digests = {note.digest for note in present.memories.values()}
        declared = {digest: own for digest, own in {**self.declared, **traits}.items() if own and digest in digests}
        return self.but(declared=declared)

    def keeping_news(self, earlier: "Seen", latest: "Seen") -> "Seen":
        """With what a writer declared while the dream that began from `earlier` was thinking."""
        news = {digest: own for digest, own in latest.declared.items() if digest not in earlier.declared}
        return self.but(declared=news | self.declared)

    def day_written(self, note: Note) -> date:
        """A dream that corrects one line does not make the others any more recent, so its edits do not count."""
        if note.digest in self.written:
            return self.written[note.digest]
        # A copy or a clone gives every file today's time, and leaves the header as it was.
        with suppress(ValueError):
            return date.fromisoformat(note.header.get("modified", "")[:10])
        with suppress(ValueError, OverflowError, OSError):
            return datetime.fromtimestamp(note.mtime_ns / 1e9).date()
        return date(1970, 1, 1)

    def by_need(self, notes: Iterable[Note]) -> list[Note]:
        """Changed memories first, then those never read, then those looked over longest ago."""

        def rank(note: Note) -> tuple[int, int, str]:
            if self.has_read(note):
                _, number = self.covered.get(note.name, ("", 0))
                return 2, number, note.name
            return int(not self.has_changed(note)), -note.mtime_ns, note.name

        return sorted(notes, key=rank)

    def covering(self, names: Collection[str], snapshot: Snapshot) -> dict[str, tuple[str, int]]:
        number = 1 + max((number for _, number in self.covered.values()), default=0)
        covered = {}
        for name, note in snapshot.memories.items():
            if name in names:
                covered[name] = (note.digest, number)
            elif name in self.covered:
                covered[name] = self.covered[name]
        return covered


def of(folder: Path) -> Record[Seen]:
    return Record(state.of_folder(folder, "watch.json"), Seen)


def unread(snapshot: Snapshot) -> list[Note]:
    """The memories that no dream has read as they now stand."""
    seen = of(snapshot.folder).load()
    return [note for note in snapshot.memories.values() if not seen.has_read(note)]


def _last_day(note: Note) -> date | None:
    """Of a passing fact. Its writer declares that in the header, where it outlasts any edit."""
    if "holds_until" not in note.text:
        return None
    try:
        return date.fromisoformat(note.header.get("holds_until", "")[:10])
    except ValueError:
        return None
