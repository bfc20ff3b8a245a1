"""Runs that wrote nothing: a SKIP, a NO, a failure, a preview. The folder's own history does not list them."""

from collections.abc import Callable
from pathlib import Path

from memory_core.base import failures, state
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
        with failures.going_on("The log will lack this run"):
            of(folder).update(lambda quiet: QuietRuns(runs=(*quiet.runs, run)[-_KEPT:]))
    return run


def drop_words(folder: Path, is_gone: Callable[[str], bool]) -> None:
    """Of those conversations' saves, what each cost stays, and whether it failed."""

    def cleaned(run: Run) -> Run:
        if run.kind != "save" or not is_gone(run.session):
            return run
        note = "the details went with their conversation" if run.status == "failed" else run.note
        return run.but(note=note, held=(), refused=(), left=(), by_claude=None)

    if any(cleaned(run) != run for run in of(folder).load().runs):
        of(folder).update(lambda quiet: QuietRuns(runs=tuple(map(cleaned, quiet.runs))))
