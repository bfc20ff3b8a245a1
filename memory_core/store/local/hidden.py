"""What the user has hidden from the band, so that a new conversation does not say it again. It holds only digests."""

from collections.abc import Collection
from pathlib import Path

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored

_KEPT = 2_000


class Hidden(Stored):
    marks: tuple[str, ...] = ()


def of(folder: Path) -> Record[Hidden]:
    return Record(state.of_folder(folder, "hidden.json"), Hidden)


def has_all(folder: Path, marks: Collection[str]) -> bool:
    return not marks or set(marks) <= set(of(folder).load().marks)


def add(folder: Path, marks: Collection[str]) -> None:
    of(folder).update(lambda old: Hidden(marks=tuple(dict.fromkeys([*old.marks, *marks]))[-_KEPT:]))
