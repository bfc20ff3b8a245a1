"""This machine's number. It tells our runs from those that a sync tool brings from another."""

import platform
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from memory_core.base import state
from memory_core.base.errors import FolderError
from memory_core.base.records import Record
from memory_core.base.text import digest
from memory_core.base.values import Stored


class Machine(Stored):
    number: str = Field(default="", pattern=r"^(\d{6})?$")


def record() -> Record[Machine]:
    return Record(state.directory() / "machine.json", Machine)


def number() -> str:
    """Six digits. They are kept, since a laptop's host name can change with its network."""
    with suppress(OSError, FolderError):
        known = record().load().number
        return known or record().update(lambda old: Machine(number=old.number or _worked_out())).number
    return _worked_out()


def _worked_out() -> str:
    """Not at random, so that a machine whose state was deleted still knows its runs."""
    try:
        hardware = Path("/etc/machine-id").read_text("ascii", errors="replace")
    except OSError:
        import uuid

        hardware = str(uuid.getnode())
    return f"{int(digest(f'{hardware} {platform.node()} {Path.home()}'), 16) % 1_000_000:06}"
