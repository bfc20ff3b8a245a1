"""When Claude last read each memory.

The relay lists a turn's tool calls as the turn ends, so a Read itself starts no process and costs nothing.
"""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from pydantic import AwareDatetime, Field

from memory_core.base import failures, state
from memory_core.base.errors import FolderError
from memory_core.base.records import Record
from memory_core.base.values import Stored


class Reads(Stored):
    last: dict[str, AwareDatetime] = Field(default_factory=dict)


def of(folder: Path) -> Record[Reads]:
    return Record(state.of_folder(folder, "reads.json"), Reads)


def last(folder: Path) -> dict[str, datetime]:
    try:
        return of(folder).load().last
    except (FolderError, OSError):  # Not worth failing a listing for. `doctor` names the file.
        return {}


def note(folder: Path, paths: Iterable[str], cwd: Path, at: datetime) -> None:
    """Record those of the paths that are in the folder."""
    inside = folder.resolve()
    read = {}
    for typed in {path for path in paths if path.lower().endswith(".md")}:
        with suppress(OSError, ValueError, RuntimeError):  # Elsewhere, or no path at all.
            read[(cwd / Path(typed).expanduser()).resolve().relative_to(inside).as_posix()] = at
    if read:
        with failures.going_on("What Claude read could not be noted"):
            of(folder).update(lambda old: Reads(last=old.last | read))
