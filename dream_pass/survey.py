"""Choosing what a dream reads in full, when the folder is too large to send."""

from collections.abc import Iterable, Iterator, Sequence

from memory_core.base.text import size
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm.prompts import catalogue_line, memory_block
from memory_core.llm.replies import Reply

WHOLE_FOLDER_BYTES = 52_000
READING_BYTES = 72_000
_PART_BYTES = 90_000
_PARTS = 2
_SEARCHES = 12
_HITS = 3


class Survey(Reply):
    groups: tuple[tuple[str, ...], ...] = ()
    search: tuple[str, ...] = ()


def is_small(snapshot: Snapshot) -> bool:
    notes = snapshot.memories.values()
    return sum(len(note.text) for note in notes) <= WHOLE_FOLDER_BYTES and _weight(notes) <= WHOLE_FOLDER_BYTES


def parts(by_need: Iterable[Note]) -> list[list[Note]]:
    """As much of the catalogue as one dream surveys. The next dream goes on from there."""
    found: list[list[Note]] = []
    room = 0
    for note in by_need:
        cost = size(catalogue_line(note)) + 1
        if cost > room:
            if len(found) == _PARTS:
                break
            found.append([])
            room = _PART_BYTES
        found[-1].append(note)
        room -= cost
    return [sorted(part, key=lambda note: note.name) for part in found]


def hits(searches: Sequence[str], snapshot: Snapshot) -> Iterator[list[str]]:
    """For each search, the few memories that hold all its words most often."""
    for words in filter(None, (search.casefold().split() for search in searches[:_SEARCHES])):
        scores = {}
        for name, note in snapshot.memories.items():
            text = note.text.casefold()
            if all(word in text for word in words):
                scores[name] = (text.count(" ".join(words)), min(map(text.count, words)))
        yield from ([name] for name in sorted(scores, key=scores.__getitem__, reverse=True)[:_HITS])


def batches(groups: Iterable[Sequence[str]], snapshot: Snapshot) -> Iterator[list[Note]]:
    """The groups' memories, a request's worth at a time. A group stays together if it can."""
    batch: list[Note] = []
    room = READING_BYTES
    placed: set[str] = set()
    for group in groups:
        notes = [
            snapshot.memories[name] for name in dict.fromkeys(group) if name in snapshot.memories and name not in placed
        ]
        placed.update(note.name for note in notes)
        for unit in [notes] if _weight(notes) <= READING_BYTES else [[note] for note in notes if is_readable(note)]:
            weight = _weight(unit)
            if weight > room:
                yield batch
                batch, room = [], READING_BYTES
            batch += unit
            room -= weight
    yield batch


def is_readable(note: Note) -> bool:
    return len(note.text) < READING_BYTES // 8 or _weight([note]) <= READING_BYTES


def _weight(notes: Iterable[Note]) -> int:
    return sum(size(memory_block(note)) + 2 for note in notes)
