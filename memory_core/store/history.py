"""The runs in a folder's `.dream-backup/`, newest first."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memory_core.base import damage, machine
from memory_core.base.damage import DamagedError, NewerError
from memory_core.base.errors import FolderError, UsageError
from memory_core.base.files import patiently
from memory_core.base.records import parse
from memory_core.changes.runs import ChangedFile, Run, Texts
from memory_core.store import backup, legacy, stuck

_ID = re.compile(r"(?P<time>\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z)(?:-(?P<machine>\d{6}))?")
# An empty member `scrubbed/NAME` of a run's zip says that `forget` took what an undo of that file would need.
SCRUBBED = "scrubbed/"


@dataclass(frozen=True)
class Past:
    run: Run
    # Its files that a later run took back, and those that a later run tried to and left alone.
    undone: frozenset[str] = frozenset()
    left: frozenset[str] = frozenset()
    # Its record is damaged, missing or newer. The run then has only an id, a time, a likely kind, and why in `note`.
    is_unreadable: bool = False

    @property
    def standing(self) -> list[ChangedFile]:
        """What is still to take back. An index is, for as long as any other file is."""
        rest = {changed.file for changed in self.run.files} - self.undone
        return [changed for changed in self.run.files if changed.file in rest or (rest and changed.action == "index")]

    @property
    def is_undone(self) -> bool:
        """Whether nothing is left for another undo to do."""
        own = [changed for changed in self.run.files if not changed.is_upkeep] or self.run.files
        return all(changed.file in self.undone | self.left for changed in own)


class History:
    def __init__(self, directory: Path) -> None:
        self.directory = directory

    def __iter__(self) -> Iterator[Past]:
        undone: dict[str, set[str]] = defaultdict(set)
        left: dict[str, set[str]] = defaultdict(set)
        for loaded in filter(None, map(self.load, self.names())):
            run = loaded.run
            past = replace(loaded, undone=frozenset(undone.pop(run.id, ())), left=frozenset(left.pop(run.id, ())))
            if run.undoes and not (run.files and past.is_undone):
                undone[run.undoes] |= {changed.file for changed in past.standing}
                left[run.undoes] |= {notice.what for notice in run.left if not stuck.is_passing(notice)}
            yield past

    def has(self, run_id: str) -> bool:
        return bool(self._beginning_with(run_id))

    def find(self, run_id: str) -> Past:
        """By its id, or by any beginning of one that no other shares."""
        names = self._beginning_with(run_id)
        names = [run_id] if run_id in names else names
        if len(names) > 1:
            raise UsageError(f"{len(names)} runs begin with {run_id}. Give more of the id.")
        for past in self if names else ():
            if past.run.id == names[0]:
                return past
        raise UsageError(f"There is no run {run_id}. The history lists their ids.")

    def original(self, run: Run) -> Run:
        """The run that an undo or a redo goes back to. Any other is its own."""
        while run.undoes and (earlier := self.load(run.undoes)) and earlier.run.undoes != run.undoes:
            run = earlier.run
        return run

    def texts(self, run: Run) -> Texts:
        return backup.texts(self.directory / run.id, run)

    def scrubbed(self, run: Run) -> set[str]:
        with backup.opened(self.directory / run.id / backup.COPIES) as copies:
            return {member.removeprefix(SCRUBBED) for member in copies.namelist() if member.startswith(SCRUBBED)}

    def texts_if_kept(self, run: Run) -> Texts:
        """For work that can go on without them. Empty if they are pruned, or damaged and now set aside."""
        with suppress(FolderError):
            return self.texts(run)
        return {}

    def next_id(self, at: datetime) -> str:
        """Ids sort in the order of the commits, even when the clock has been set back.

        Each ends in the machine's number, so that two machines that sync the store never choose the same.
        """
        latest = next(filter(None, map(time_of, self.names())), None)
        if latest:
            at = max(at, latest + timedelta(milliseconds=1))
        return f"{stamp(at)}-{machine.number()}"

    def names(self) -> list[str]:
        """The ids, newest first. No record is read."""
        present = os.listdir(self.directory) if self.directory.is_dir() else []
        ids = sorted((name for name in present if name[0].isdigit()), reverse=True)
        # A name without a dash is not one of ours, and counts as older.
        return [name for name in ids if "-" in name] + [name for name in ids if "-" not in name]

    def load(self, name: str) -> Past | None:
        """One run, without what later runs did to it. A damaged record must not hide the others."""
        path = self.directory / name / backup.RECORD
        try:
            return Past(parse(Run, patiently(path.read_bytes), path).but(id=name))
        except NewerError as error:
            return self._unreadable(name, str(error))
        except DamagedError:
            return self._unreadable(name, damage.sentence(path, damage.set_aside(path)))
        except NotADirectoryError:
            return None
        except FileNotFoundError:
            if damage.aside(path).exists():
                return self._unreadable(name, damage.sentence(path, damage.aside(path)))
            if path.with_name(backup.COPIES).exists():
                return self._unreadable(name, f"{path} is missing.")
        run = legacy.describe(path.parent)
        return Past(run) if run else None

    def _unreadable(self, name: str, why: str) -> Past:
        directory = self.directory / name
        at = time_of(name) or datetime.fromtimestamp(directory.stat().st_mtime, UTC)
        kind = backup.kind_in_summary(directory) or "dream"
        return Past(Run(kind=kind, id=name, status="failed", at=at, note=why), is_unreadable=True)

    def _beginning_with(self, run_id: str) -> list[str]:
        return [name for name in self.names() if name.lower().startswith(run_id.lower())]


def stamp(at: datetime) -> str:
    """How the id of a run made at this time begins."""
    return f"{at:%Y-%m-%dT%H-%M-%S}-{at.microsecond // 1000:03}Z"


def time_of(run_id: str) -> datetime | None:
    with suppress(ValueError):
        if found := _ID.fullmatch(run_id):
            return datetime.strptime(found["time"], "%Y-%m-%dT%H-%M-%S-%fZ").replace(tzinfo=UTC)
    return None


def machine_of(run_id: str) -> str | None:
    """The first release's ids name no machine."""
    found = _ID.fullmatch(run_id)
    return found["machine"] if found else None


def is_from_elsewhere(run_id: str) -> bool:
    return machine_of(run_id) not in {None, machine.number()}
