"""What we must find out while a conversation runs, because its transcript will not say.

There may be no transcript at all. If there is, it shows a person at a terminal, the desktop app or an editor, but
under `-p` it cannot tell a script from someone who set a waiting variable. And it shows that a prompt was taken back
only once another has taken its place.
"""

import mmap
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from memory_core.base import state
from memory_core.claude import locate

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
    """The mark is an empty file. Each turn renews it, so it lasts as long as the transcript does."""
    with suppress(OSError):
        mark = state.of_conversation(session, "attended")
        mark.parent.mkdir(mode=0o700, exist_ok=True)
        mark.touch(mode=0o600)


def was_a_persons(session: str, entrypoint: str = "") -> bool:
    if entrypoint.startswith(_FOR_PEOPLE):
        return True
    try:
        return state.of_conversation(session, "attended").exists()
    except OSError:
        return False


def note_taken_back(session: str, rows: Iterable[str]) -> None:
    """The file holds the ids of the rows, one to a line, and none of their words."""
    path = state.of_conversation(session, "taken-back")
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.touch(mode=0o600)
    with path.open("a", encoding="utf-8") as file:
        file.write("".join(f"{row}\n" for row in rows))


def taken_back(session: str) -> set[str]:
    try:
        return set(state.of_conversation(session, "taken-back").read_text("utf-8", errors="replace").split())
    except OSError:
        return set()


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
