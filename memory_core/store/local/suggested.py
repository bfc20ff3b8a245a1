"""Which suggestions to promote the band has told of, so that it tells of each once. It holds only digests."""

from datetime import date
from pathlib import Path

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored


class Suggested(Stored):
    looked_on: date | None = None
    marks: frozenset[str] = frozenset()


def of(folder: Path) -> Record[Suggested]:
    return Record(state.of_folder(folder, "suggested.json"), Suggested)
