"""When Claude last read each memory, and how often it was shown one.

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

DAYS_KEPT = 30


class Reads(Stored):
    last: dict[str, AwareDatetime] = Field(default_factory=dict)
    # For each day, how often each memory came with a tool's result.
    shown: dict[date, dict[str, int]] = Field(default_factory=dict)

    def times_shown(self, today: date, days: int = DAYS_KEPT) -> Counter[str]:
        """By memory, over so many days, of which today is one."""
        return sum((Counter(each) for day, each in self.shown.items() if (today - day).days < days), Counter())

    def joined(self, other: "Reads") -> "Reads":
        """Joining the same one again changes nothing."""
        days = self.shown.keys() | other.shown.keys()
        shown = {day: dict(Counter(self.shown.get(day)) | Counter(other.shown.get(day))) for day in sorted(days)}
        return Reads(last=other.last | self.last, shown=shown)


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
    if read:
        with failures.going_on("What Claude read could not be noted"):
            of(folder).update(lambda old: Reads(last=old.last | read, shown=old.shown))


def note_shown(folder: Path, names: Collection[str], today: date) -> None:
    def counted(old: Reads) -> Reads:
        shown = {day: each for day, each in old.shown.items() if (today - day).days < DAYS_KEPT}
        shown[today] = dict(Counter(shown.get(today)) + Counter(list(names)))
        return Reads(last=old.last, shown=shown)

    if names:
        with failures.going_on("What Claude was shown could not be counted"):
            of(folder).update(counted)
