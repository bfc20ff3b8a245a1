"""`/memory-fork on` and `off`, for one folder."""

from pathlib import Path

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored


class Switch(Stored):
    is_on: bool | None = None


def of(folder: Path) -> Record[Switch]:
    return Record(state.of_folder(folder, "switch.json"), Switch)
