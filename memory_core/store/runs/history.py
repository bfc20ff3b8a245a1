"""The runs in a folder's `.dream-backup/`, newest first."""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from memory_core.base import damage, machine
from memory_core.base.damage import DamagedError, NewerError
from memory_core.base.errors import FolderError, UsageError
from memory_core.base.files import patiently
from memory_core.base.patterns import regex
from memory_core.base.records import parse
from memory_core.base.text import count
from memory_core.changes.runs import ChangedFile, Run, Texts
from memory_core.store.runs import backup

_ID = regex(r"(?P<time>\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z)(?:-(?P<machine>\d{6}))?")
# An empty member `scrubbed/NAME` of a run's zip says that `forget` took what an undo of that file would need.
SCRUBBED = "scrubbed/"


class Past(NamedTuple):
    run: Run
    # Its files that a later run took back, and those that a later run tried to and left alone.
    undone: frozenset[str] = frozenset()
    left: frozenset[str] = frozenset()
    # Its record is damaged, missing or newer. The run then has only an id, a time, a likely kind, and why in `note`.
    is_unreadable: bool = False
    # A directory of plain copies that the JavaScript mod made.
    is_old_backup: bool = False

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
        return (past for past in self.everything() if not past.is_old_backup)

    def everything(self) -> Iterator[Past]:
        """With the JavaScript mod's backups, which only `log` and `undo --id` know as runs."""
        undone: dict[str, set[str]] = defaultdict(set)
        left: dict[str, set[str]] = defaultdict(set)
        for loaded in filter(None, map(self.load, self.names())):
            run = loaded.run
            past = loaded._replace(undone=frozenset(undone.pop(run.id, ())), left=frozenset(left.pop(run.id, ())))
            if run.undoes and not (run.files and past.is_undone):
                undone[run.undoes] |= {changed.file for changed in past.standing}
                left[run.undoes] |= {notice.what for notice in run.left}.difference(run.left_for_now or ())
            yield past

    def has(self, run_id: str) -> bool:
        return bool(self._beginning_with(run_id))

    def find(self, run_id: str) -> Past:
        """By its id, or by any beginning of one that no other shares."""
        names = self._beginning_with(run_id)
        names = [run_id] if run_id in names else names
        if len(names) > 1:
            raise UsageError(f"{len(names)} changes begin with {run_id}. Give more of the id.")
        for past in self.everything() if names else ():
            if past.run.id == names[0]:
                return past
        raise UsageError(f"There is no change {run_id}. The history lists their ids.")

    def original(self, run: Run) -> Run:
        """The run that an undo or a redo goes back to. Any other is its own."""
        while run.undoes and (earlier := self.load(run.undoes)) and earlier.run.undoes != run.undoes:
            run = earlier.run
        return run

    def texts(self, run: Run) -> Texts:
        return backup.texts(self.directory / run.id, run)

    def copies(self, run: Run, some: Collection[str]) -> dict[tuple[str, str], str]:
        """What its backup holds of these files, by side and name. There is nothing if that is pruned or damaged."""
        with suppress(OSError, FolderError), backup.opened(self.directory / run.id / backup.COPIES) as zipped:
            found = {}
            for member in zipped.namelist():
                side, _, name = member.partition("/")
                if name in some and side in {"before", "after"}:
                    found[side, name] = zipped.read(member).decode(errors="replace")
            return found
        return {}

    def scrubbed(self, run: Run) -> set[str]:
        with backup.opened(self.directory / run.id / backup.COPIES) as copies:
            return {member.removeprefix(SCRUBBED) for member in copies.namelist() if member.startswith(SCRUBBED)}

    def texts_if_kept(self, run: Run) -> Texts:
        """For work that can go on without them. Empty if they are pruned, or damaged and now set aside."""
        with suppress(FolderError):
            return self.texts(run)
        return {}

    def newest_id(self) -> str:
        return next(filter(time_of, self.names()), "")

    def next_id(self, at: datetime) -> str:
        """Ids sort in the order of the commits, even when the clock has been set back.

        Each ends in the machine's number, so that two machines that sync the store never choose the same.
        """
        if latest := time_of(self.newest_id()):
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
            return Past(_as_of_today(parse(Run, patiently(path.read_bytes), path)).but(id=name))
        except NewerError as error:
            return _from_a_later_release(path, str(error)) or self._unreadable(name, str(error))
        except DamagedError:
            return self._unreadable(name, damage.sentence(path, damage.set_aside(path)))
        except NotADirectoryError:
            return None
        except FileNotFoundError:
            if _is_whole_after_all(path):
                return self.load(name)
            if damage.aside(path).exists():
                return self._unreadable(name, damage.sentence(path, damage.aside(path)))
            if path.with_name(backup.COPIES).exists():
                return self._unreadable(name, f"{path} is missing.")
        return _old_backup(path.parent)

    def _unreadable(self, name: str, why: str) -> Past:
        directory = self.directory / name
        at = time_of(name) or datetime.fromtimestamp(directory.stat().st_mtime, UTC)
        kind = backup.kind_in_summary(directory) or "dream"
        return Past(Run(kind=kind, id=name, status="failed", at=at, note=why), is_unreadable=True)

    def _beginning_with(self, run_id: str) -> list[str]:
        return [name for name in self.names() if name.lower().startswith(run_id.lower())]


def _as_of_today(run: Run) -> Run:
    """Release 0.2.0 told a file that it had left for now only by the words of its notice."""
    if run.left_for_now is None and run.left:
        return run.but(left_for_now=tuple(each.what for each in run.left if each.why.endswith("; try again later")))
    return run


def _from_a_later_release(path: Path, why: str) -> Past | None:
    """A run of a kind, or with an action, that we do not know. It can be listed, and not undone."""
    try:
        record = json.loads(path.read_bytes())
        actions = [changed["action"] for changed in record["files"]]
        known = record | {"kind": "save", "files": [changed | {"action": "added"} for changed in record["files"]]}
        run = Run.model_validate(known)
    except (OSError, ValueError, KeyError, TypeError):
        return None
    files = tuple(each.but(action=action) for each, action in zip(run.files, actions, strict=True))
    return Past(run.but(id=path.parent.name, kind=record["kind"], files=files, note=why), is_unreadable=True)


def _is_whole_after_all(path: Path) -> bool:
    """Release 0.2.0, on a machine that shares the folder, sets aside the record of a kind that it does not know."""
    try:
        parse(Run, damage.aside(path).read_bytes(), path)
        damage.aside(path).rename(path)
    except (OSError, FolderError):
        return False
    return True


def _old_backup(directory: Path) -> Past | None:
    copies = [path for path in directory.glob("*.md") if path.name != backup.SUMMARY]
    if not copies:
        return None
    at = datetime.fromtimestamp(directory.stat().st_mtime, UTC)
    note = f"{count(len(copies), 'file')} backed up by the JavaScript mod"
    return Past(Run(kind="legacy", id=directory.name, status="applied", at=at, note=note), is_old_backup=True)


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
