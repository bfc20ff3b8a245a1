"""Another machine's promoted preferences, which wait here for a yes. They are for the machine, not for one folder."""

from pathlib import Path

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored, Value


class Offered(Value):
    # That of its words as they arrived. If `forget` has since erased any of them, it no longer fits.
    id: str
    words: str
    # The memory that it was promoted from, if that has a folder on this machine.
    folder: Path | None = None
    memory: str = ""


class ImportedPreferences(Stored):
    waiting: tuple[Offered, ...] = ()
    # The ids of those that have been answered. One that was accepted and then demoted is not offered again either.
    answered: frozenset[str] = frozenset()


def record() -> Record[ImportedPreferences]:
    return Record(state.directory() / "imported-preferences.json", ImportedPreferences)
