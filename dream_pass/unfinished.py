"""Automatic dreams that began and never ended.

A dream dies with its conversation. One that falls due on the last turn of a short conversation gets a second try on
the folder's next turn, which is the first of another. It gets no third, since each try is paid for.
"""

from pathlib import Path

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored


class _Unfinished(Stored):
    # Whether the dream that last began was a first try, and has not ended.
    is_owed: bool = False


def is_owed(folder: Path) -> bool:
    return _record(folder).load().is_owed


def owe(folder: Path) -> None:
    _record(folder).set(is_owed=True)


def settle(folder: Path) -> None:
    if is_owed(folder):
        _record(folder).set(is_owed=False)


def _record(folder: Path) -> Record[_Unfinished]:
    return Record(state.of_folder(folder, "unfinished.json"), _Unfinished)
