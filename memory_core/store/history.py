"""The runs in a folder's `.dream-backup/`, newest first."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memory_core.base.errors import FolderError, UsageError
from memory_core.base.records import parse
from memory_core.changes.runs import ChangedFile, Run, Texts
from memory_core.store import backup, legacy

_ID = re.compile(r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z")


@dataclass(frozen=True)
class Past:
    run: Run
    # Its files that a later run took back, and those that a later run tried to and left alone.
    undone: frozenset[str] = frozenset()
    left: frozenset[str] = frozenset()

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
        for run in filter(None, map(self._load, self._names())):
            past = Past(run, frozenset(undone.pop(run.id, ())), frozenset(left.pop(run.id, ())))
            if run.undoes and not (run.files and past.is_undone):
                undone[run.undoes] |= {changed.file for changed in past.standing}
                left[run.undoes] |= {notice.what for notice in run.left}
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
        return self.original(self.find(run.undoes).run) if run.undoes else run

    def texts(self, run: Run) -> Texts:
        return backup.texts(self.directory / run.id, run)

    def next_id(self, at: datetime) -> str:
        """Ids sort in the order of the commits, even when the clock has been set back."""
        latest = next((name for name in self._names() if _ID.fullmatch(name)), None)
        if latest:
            after = datetime.strptime(latest, "%Y-%m-%dT%H-%M-%S-%fZ").replace(tzinfo=UTC)
            at = max(at, after + timedelta(milliseconds=1))
        return f"{at:%Y-%m-%dT%H-%M-%S}-{at.microsecond // 1000:03}Z"

    def _beginning_with(self, run_id: str) -> list[str]:
        return [name for name in self._names() if name.lower().startswith(run_id.lower())]

    def _names(self) -> list[str]:
        present = os.listdir(self.directory) if self.directory.is_dir() else []
        return sorted(
            (name for name in present if name[0].isdigit()),
            key=lambda name: ("-" in name, name),
            reverse=True,
        )

    def _load(self, name: str) -> Run | None:
        path = self.directory / name / backup.RECORD
        if not path.is_file():
            return legacy.describe(path.parent)
        try:
            return parse(Run, path.read_bytes(), path).but(id=name)
        except FolderError as error:  # One damaged record must not hide the others.
            return Run(kind="dream", id=name, status="failed", note=str(error))
