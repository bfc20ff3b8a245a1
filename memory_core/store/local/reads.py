"""When Claude last read each memory, and how often it read one or was shown one.

The relay lists a turn's tool calls as the turn ends, so a Read itself starts no process and costs nothing.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

from pydantic import AwareDatetime, Field

from memory_core.base import failures, state
from memory_core.base.errors import FolderError
from memory_core.base.records import Record
from memory_core.base.values import Stored
from memory_core.folder.names import INDEX

DAYS_KEPT = 30


# For each day, a count for each memory.
Daily = dict[date, dict[str, int]]


class Reads(Stored):
    last: dict[str, AwareDatetime] = Field(default_factory=dict)
    # How often each came with a tool's result, and in how many turns Claude read it.
    shown: Daily = Field(default_factory=dict)
    read: Daily = Field(default_factory=dict)

    def times_shown(self, today: date, days: int = DAYS_KEPT) -> Counter[str]:
        return _lately(self.shown, today, days)

    def times_read(self, today: date, days: int = DAYS_KEPT) -> Counter[str]:
        return _lately(self.read, today, days)

    def joined(self, other: "Reads") -> "Reads":
        """Joining the same one again changes nothing."""
        return Reads(
            last=other.last | self.last, shown=_joined(self.shown, other.shown), read=_joined(self.read, other.read)
        )


def of(folder: Path) -> Record[Reads]:
    return Record(state.of_folder(folder, "reads.json"), Reads)


def so_far(folder: Path) -> Reads:
    try:
        return of(folder).load()
    except (FolderError, OSError):  # Not worth failing a listing for. `doctor` names the file.
        return Reads()


def note(folder: Path, paths: Iterable[str], cwd: Path, at: datetime) -> None:
    """Record those of the paths that are in the folder."""
    inside = folder.resolve()
    read = {}
    for typed in {path for path in paths if path.lower().endswith(".md")}:
        with suppress(OSError, ValueError, RuntimeError):  # Elsewhere, or no path at all.
            read[(cwd / Path(typed).expanduser()).resolve().relative_to(inside).as_posix()] = at
    memories, day = read.keys() - {INDEX}, at.astimezone().date()
    if read:
        with failures.going_on("What Claude read could not be noted"):
            of(folder).update(
                lambda old: Reads(last=old.last | read, shown=old.shown, read=_with(old.read, memories, day))
            )


def note_shown(folder: Path, names: Collection[str], today: date) -> None:
    if names:
        with failures.going_on("What Claude was shown could not be counted"):
            of(folder).update(lambda old: Reads(last=old.last, shown=_with(old.shown, names, today), read=old.read))


def _lately(daily: Daily, today: date, days: int) -> Counter[str]:
    """By memory, over so many days, of which today is one."""
    return sum((Counter(each) for day, each in daily.items() if (today - day).days < days), Counter())


def _with(daily: Daily, names: Collection[str], today: date) -> Daily:
    kept = {day: each for day, each in daily.items() if (today - day).days < DAYS_KEPT}
    return kept | {today: dict(Counter(kept.get(today)) + Counter(list(names)))}


def _joined(one: Daily, other: Daily) -> Daily:
    return {day: dict(Counter(one.get(day)) | Counter(other.get(day))) for day in sorted(one.keys() | other.keys())}
