"""Whether a person is behind a conversation, and whether Claude Code is keeping it."""

import mmap
import os
import time
from functools import cache
from pathlib import Path

from memory_core.base import failures, state
from memory_core.claude import locate, noted

# How a transcript's `entrypoint` begins in the programs that put Claude Code in front of a person.
_FOR_PEOPLE = ("claude-desktop", "claude-vscode", "claude-jetbrains", "local-agent")
_WAITING_VARIABLES = ("MEMORY_FORK_WAIT", "DREAM_PASS_SYNC")
# Claude Code writes its rows in batches, ten times a second.
_BATCH_SECONDS = 0.25


@cache
def has_inherited_waiting(started_by: str) -> bool:
    """Whether the waiting variables were set for another Claude Code, whose hook or shell then started this one.

    They vouch only for the run that they were set for. If the other one cannot be looked at, nobody can tell.
    """
    if not started_by.isdecimal():
        return False
    import psutil  # Slow to import, and few runs are started by another.

    try:
        outer = psutil.Process(int(started_by))
        environment, cwd = outer.environ(), Path(outer.cwd())
    except psutil.Error:
        return True
    sources = [environment, *(each.get("env") for each in locate.settings(cwd, environment).values())]
    handed_down = {
        (name, str(source.get(name))) for source in sources if isinstance(source, dict) for name in _WAITING_VARIABLES
    }
    ours = {(name, os.environ[name]) for name in _WAITING_VARIABLES if name in os.environ}
    return bool(ours) and ours <= handed_down


def note_person(session: str) -> None:
    with failures.going_on("A dream will take this conversation for a program's"):
        noted.of(session).set(is_a_persons=True)


def was_a_persons(session: str, entrypoint: str = "") -> bool:
    if entrypoint.startswith(_FOR_PEOPLE):
        return True
    with failures.going_on("This conversation is taken for a program's"):
        # Release 0.2.0 kept this as an empty file.
        return noted.of(session).load().is_a_persons or state.of_conversation(session, "attended").exists()
    return False


def is_kept(transcript: Path | None, row: str = "") -> bool:
    """Whether Claude Code is keeping the conversation whose latest prompt is this row.

    It names a transcript even when it writes none, and a conversation that it resumes may have an earlier one.
    """
    if transcript is None or _holds(transcript, row):
        return True
    time.sleep(_BATCH_SECONDS)
    return _holds(transcript, row)


def _holds(transcript: Path, row: str) -> bool:
    try:
        with transcript.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return data.rfind(row.encode()) >= 0
    except (OSError, ValueError):  # An empty file cannot be mapped.
        return False
