"""Asking which memories the user's words bear on, when no memory has changed to say where to look."""

from collections.abc import Iterator

from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm.replies import Reply

_SEARCHES = 12
_HITS = 3


class Survey(Reply):
    groups: tuple[tuple[str, ...], ...] = ()
    search: tuple[str, ...] = ()

    def memories(self, snapshot: Snapshot) -> list[Note]:
        names = [name for group in self.groups for name in group]
        for search in self.search[:_SEARCHES]:
            names += _hits(search, snapshot)
        return [snapshot.memories[name] for name in dict.fromkeys(names) if name in snapshot.memories]


def _hits(search: str, snapshot: Snapshot) -> Iterator[str]:
    """The few memories that hold all its words most often."""
    words = search.casefold().split()
    scores = {}
    for name, note in snapshot.memories.items():
        text = note.text.casefold()
        if words and all(word in text for word in words):
            scores[name] = (text.count(" ".join(words)), min(map(text.count, words)))
    yield from sorted(scores, key=scores.__getitem__, reverse=True)[:_HITS]
