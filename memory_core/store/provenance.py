"""Following a memory back through the history."""

from collections.abc import Iterator

from memory_core.changes.runs import ChangedFile
from memory_core.store.history import History, Past


def lineage(history: History, name: str) -> Iterator[tuple[Past, ChangedFile]]:
    """Each change to a memory, newest first, under its earlier names and those of its parts too."""
    known = {name}
    for past in history:
        own = [changed for changed in past.run.files if changed.file in known]
        yield from ((past, changed) for changed in own)
        known.update(source for changed in own if changed.file not in past.undone for source in changed.sources)
