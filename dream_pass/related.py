"""Which memories belong in one request. Word overlap suggests what to read, and decides no change."""

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from dream_pass import budget
from memory_core.base.patterns import regex
from memory_core.folder.links import Links
from memory_core.folder.ranking import Corpus
from memory_core.folder.snapshot import Note, Snapshot

_LOOK_ALIKE = 0.3
_NEIGHBOURS = 6
# Ties are cosines, from 0 to 1. These two stand for ties that words alone would miss.
_SERIES_TIE = 1.0
_LINK_TIE = 0.2
_NUMBER = regex(r"\d[\d_.-]*")


class Related:
    def __init__(self, snapshot: Snapshot) -> None:
        self._memories = snapshot.memories
        self._links = Links(snapshot)

    def search(self, text: str) -> list[str]:
        return self._corpus.search(text)

    def look_alikes(self, among: Collection[str]) -> list[tuple[str, str]]:
        return self._corpus.pairs(among, _LOOK_ALIKE)

    def around(self, notes: Collection[Note]) -> list[Note]:
        """The other memories that are tied to any of these, closest first."""
        strongest: dict[str, float] = {}
        for note in notes:
            for name, tie in self._ties(note.name).items():
                strongest[name] = max(tie, strongest.get(name, 0))
        own = {note.name for note in notes}
        others = sorted(strongest.keys() - own, key=lambda name: (-strongest[name], name))
        return [self._memories[name] for name in others]

    def together(self, waiting: Sequence[Note], room: int, first: Iterable[str] = ()) -> list[Note]:
        """As many of the waiting memories as fit: those named `first`, and then whichever is closest to one taken."""
        if budget.weight(waiting) <= room:
            return list(waiting)
        return fitting(self._by_closeness(waiting, first), room)

    def _by_closeness(self, waiting: Sequence[Note], first: Iterable[str]) -> Iterator[Note]:
        left = {note.name: note for note in waiting}
        # A heap with the strongest tie on top. A memory that nothing is tied to comes in its own turn.
        ties = [(0.0, place, name) for place, name in enumerate(left)]
        ties += [(-2 * _SERIES_TIE, place, name) for place, name in enumerate(first)]
        heapq.heapify(ties)
        while ties:
            _, _, name = heapq.heappop(ties)
            if name in left:
                yield left.pop(name)
                for other, tie in self._ties(name).items():
                    heapq.heappush(ties, (-tie, 0, other))

    def _ties(self, name: str) -> dict[str, float]:
        ties = self._corpus.neighbours(name, _NEIGHBOURS)
        for other in self._links.targets(name) & self._memories.keys():
            ties[other] = ties.get(other, 0) + _LINK_TIE
        series = self._series[_NUMBER.sub("#", name)]
        place = bisect_left(series, name)
        for other in series[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]:
            ties[other] = _SERIES_TIE
        return ties

    @cached_property
    def _series(self) -> dict[str, list[str]]:
        """Names that differ only in a date or a number."""
        series = defaultdict(list)
        for name in sorted(self._memories):
            series[_NUMBER.sub("#", name)].append(name)
        return series

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus((name, f"{note.description} {note.body}") for name, note in self._memories.items())


def fitting(notes: Iterable[Note], room: int) -> list[Note]:
    """The leading memories that fit, each once. A few that are too large may be passed over."""
    taken: dict[str, Note] = {}
    passed_over = 0
    for note in notes:
        if note.name in taken:
            continue
        weight = budget.weight([note])
        if weight <= room:
            taken[note.name] = note
            room -= weight
        elif (passed_over := passed_over + 1) > _NEIGHBOURS:
            break
    return list(taken.values())
