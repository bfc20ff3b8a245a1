"""Asking which memories the user's words bear on, when no memory has changed to say where to look."""

from memory_core.folder.search import QUERY_CHARACTERS, Query, Text
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm.replies import Reply

_SEARCHES = 12
_HITS = 3


class Survey(Reply):
    groups: tuple[tuple[str, ...], ...] = ()
    search: tuple[str, ...] = ()

    def memories(self, snapshot: Snapshot) -> list[Note]:
        names = [name for group in self.groups for name in group]
        texts = [Text(note) for note in snapshot.memories.values()]
        for search in filter(None, (each.strip()[:QUERY_CHARACTERS] for each in self.search[:_SEARCHES])):
            names += [texts[place].note.name for place, _ in Query(search).rank(texts)[:_HITS]]
        return [snapshot.memories[name] for name in dict.fromkeys(names) if name in snapshot.memories]
