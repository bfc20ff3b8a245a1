"""`/memory-fork on` and `off`, for one folder."""

from pathlib import Path

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored

LOST = "the file that said whether you had switched it off was damaged; `/memory-fork on` starts it again"


class Switch(Stored):
    is_on: bool | None = None
    # It is off only because we cannot tell. Claude saves by itself meanwhile, so that is the safe guess.
    is_lost: bool = False


def of(folder: Path) -> Record[Switch]:
    return Record(state.of_folder(folder, "switch.json"), Switch, lambda _: Switch(is_on=False, is_lost=True))
