"""Where we keep things outside the memory folder, so that a run that changes nothing touches nothing in it."""

import os
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from memory_core.base import files
from memory_core.base.text import digest

_APP = "dream-pass"
_DECIDED_BY = ("HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
_CONVERSATION_SECONDS = 30 * 24 * 3600


def directory() -> Path:
    path = _directory_given(*map(os.environ.get, _DECIDED_BY))
    if not path.is_dir():
        path.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds what the user typed.
    return path


@cache
def _directory_given(*_variables: str | None) -> Path:
    """One commit asks for it twenty times."""
    return platformdirs.user_state_path(_APP, appauthor=False)


def log_file() -> Path:
    return platformdirs.user_log_path(_APP, appauthor=False) / "dream-pass.log"


def of_folder(folder: Path, name: str) -> Path:
    return directory().joinpath("folders", digest(os.path.realpath(folder)), name)


def of_conversation(session: str, name: str) -> Path:
    return directory() / "conversations" / f"{digest(session)}-{name}"


def close_to_others() -> None:
    """The first release left its state and its log as the umask made them."""
    with suppress(OSError):  # The job that needs the state says why there can be none.
        if any(path.is_dir() and files.is_shared(path) for path in (directory(), log_file().parent)):
            files.make_private(directory())
            files.make_private(log_file().parent)


def drop_old_conversations() -> None:
    for path in directory().glob("conversations/*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _CONVERSATION_SECONDS:
                path.unlink()
