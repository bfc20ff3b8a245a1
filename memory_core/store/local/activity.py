"""What has gone on in a folder's conversations: the turns, what Claude read or was shown, and what the user has seen.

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
_HIDDEN_KEPT = 2_000

# For each day, a count for each memory.
Daily = dict[date, dict[str, int]]


class Activity(Stored):
    # The turns of all the folder's conversations since the gate last looked, and those whose words it has yet to see.
    turns: int = 0
    sessions: tuple[str, ...] = ()
    # For as long as a dream runs in Claude Code, so that one which was killed can be owned up to later.
    is_running: bool = False
    # A dream dies with its conversation. An automatic one gets a second try on the folder's next turn, which is the
    # first of another conversation. It gets no third, since each try is paid for.
    is_owed: bool = False

    # When Claude last read each memory, in how many turns it read each, and how often each came with a tool's result.
    last: dict[str, AwareDatetime] = Field(default_factory=dict)
    read: Daily = Field(default_factory=dict)
    shown: Daily = Field(default_factory=dict)

    is_welcomed: bool = False
    # Digests of what the user has hidden from the band, so that a new conversation does not say it again.
    hidden: tuple[str, ...] = ()

    def times_shown(self, today: date, days: int = DAYS_KEPT) -> Counter[str]:
        return _lately(self.shown, today, days)

    def times_read(self, today: date, days: int = DAYS_KEPT) -> Counter[str]:
        return _lately(self.read, today, days)

    def with_reads_of(self, other: "Activity") -> "Activity":
        """Joining the same one again changes nothing."""
        return self.but(
            last=other.last | self.last, shown=_joined(self.shown, other.shown), read=_joined(self.read, other.read)
        )


def of(folder: Path) -> Record[Activity]:
    return Record(state.of_folder(folder, "activity.json"), Activity, formerly=("turns.json", "reads.json"))


def so_far(folder: Path) -> Activity:
    try:
        return of(folder).load()
    except (FolderError, OSError):  # Not worth failing a listing for. `doctor` names the file.
        return Activity()


def mark_dream(folder: Path, **flags: bool) -> None:
    """Nothing is written if they stand so already, and a state that cannot be written stops no dream."""
    with failures.going_on("A dream's progress could not be noted"):
        known = of(folder).load()
        if any(getattr(known, name) != value for name, value in flags.items()):
            of(folder).set(**flags)


def note_read(folder: Path, paths: Iterable[str], cwd: Path, at: datetime) -> None:
    """Record those of the paths that are in the folder."""
    inside = folder.resolve()
    read = {}
    for typed in {path for path in paths if path.lower().endswith(".md")}:
        with suppress(OSError, ValueError, RuntimeError):  # Elsewhere, or no path at all.
            read[(cwd / Path(typed).expanduser()).resolve().relative_to(inside).as_posix()] = at
    memories, day = read.keys() - {INDEX}, at.astimezone().date()
    if read:
        with failures.going_on("What Claude read could not be noted"):
            of(folder).update(lambda old: old.but(last=old.last | read, read=_with(old.read, memories, day)))


def note_shown(folder: Path, names: Collection[str], today: date) -> None:
    if names:
        with failures.going_on("What Claude was shown could not be counted"):
            of(folder).update(lambda old: old.but(shown=_with(old.shown, names, today)))


def is_welcomed(folder: Path) -> bool:
    # Release 0.2.0 kept this as an empty file.
    return of(folder).load().is_welcomed or state.of_folder(folder, "welcomed").exists()


def hide(folder: Path, marks: Collection[str]) -> None:
    of(folder).update(lambda old: old.but(hidden=tuple(dict.fromkeys([*old.hidden, *marks]))[-_HIDDEN_KEPT:]))


def are_hidden(folder: Path, marks: Collection[str]) -> bool:
    return not marks or set(marks) <= set(of(folder).load().hidden)


def _lately(daily: Daily, today: date, days: int) -> Counter[str]:
    """By memory, over so many days, of which today is one."""
    return sum((Counter(each) for day, each in daily.items() if (today - day).days < days), Counter())


def _with(daily: Daily, names: Collection[str], today: date) -> Daily:
    kept = {day: each for day, each in daily.items() if (today - day).days < DAYS_KEPT}
    return kept | {today: dict(Counter(kept.get(today)) + Counter(list(names)))}


def _joined(one: Daily, other: Daily) -> Daily:
    return {day: dict(Counter(one.get(day)) | Counter(other.get(day))) for day in sorted(one.keys() | other.keys())}
