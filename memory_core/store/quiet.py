"""Runs that wrote nothing: a SKIP, a NO, a failure, a preview. The folder's own history does not list them."""

from contextlib import suppress
from pathlib import Path

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored
from memory_core.changes.runs import Run

_KEPT = 200


class QuietRuns(Stored):
    runs: tuple[Run, ...] = ()


def of(folder: Path) -> Record[QuietRuns]:
    return Record(state.of_folder(folder, "quiet.json"), QuietRuns)


def note(folder: Path, run: Run) -> Run:
    """Keep the run unless the history has it. A full disk must not hide the run's outcome."""
    if run.status != "applied":
        with suppress(OSError):
            of(folder).update(lambda quiet: QuietRuns(runs=(*quiet.runs, run)[-_KEPT:]))
    return run
