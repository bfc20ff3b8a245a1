"""What we keep outside the memory folder, so that a run that changes nothing touches nothing in it."""

import time
from contextlib import suppress
from pathlib import Path

import platformdirs
from pydantic import Field

from memory_core.changes import Proposal
from memory_core.runs import Quote, Run
from memory_core.store.records import Record
from memory_core.text import digest
from memory_core.values import Stored

_APP = "dream-pass"
_QUIET_RUNS_KEPT = 200
_CONVERSATION_SECONDS = 30 * 24 * 3600


class QuietRuns(Stored):
    """Runs that wrote nothing: a SKIP, a NO, a failure, a preview."""

    runs: tuple[Run, ...] = ()


class Preview(Stored):
    run: Run | None = None
    proposal: Proposal = Field(default_factory=Proposal)
    quotes: tuple[Quote, ...] = ()


def directory() -> Path:
    path = platformdirs.user_state_path(_APP, appauthor=False)
    path.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds what the user typed.
    return path


def log_file() -> Path:
    return platformdirs.user_log_path(_APP, appauthor=False) / "dream-pass.log"


def of_folder(folder: Path, name: str) -> Path:
    return directory() / "folders" / digest(str(folder.resolve())) / name


def of_conversation(session: str, name: str) -> Path:
    return directory() / "conversations" / f"{digest(session)}-{name}"


def quiet_runs(folder: Path) -> Record[QuietRuns]:
    return Record(of_folder(folder, "quiet.json"), QuietRuns)


def preview(folder: Path) -> Record[Preview]:
    return Record(of_folder(folder, "preview.json"), Preview)


def note(folder: Path, run: Run) -> Run:
    """Keep a run that the folder's own history does not. A full disk must not hide the run's outcome."""
    if run.status != "applied":
        with suppress(OSError):
            quiet_runs(folder).update(lambda quiet: QuietRuns(runs=(*quiet.runs, run)[-_QUIET_RUNS_KEPT:]))
    return run


def drop_old_conversations() -> None:
    for path in directory().glob("conversations/*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _CONVERSATION_SECONDS:
                path.unlink()
