"""Following a memory back through the history."""

from collections.abc import Iterator

from memory_core.runs import Touch
from memory_core.store.history import History, Past


def lineage(history: History, name: str) -> Iterator[tuple[Past, Touch]]:
    """Each change to a memory, newest first, under its earlier names and those of its parts too."""
    known = {name}
    for past in history:
        own = [touch for touch in past.run.files if touch.file in known]
        yield from ((past, touch) for touch in own)
        known.update(source for touch in own if touch.file not in past.undone for source in touch.sources)
