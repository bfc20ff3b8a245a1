"""A dream on one subject: which memories it reads, and what it is told besides. Other dreams are told none of this."""

from collections.abc import Sequence

from dream_pass import budget
from dream_pass.related import fitting
from memory_core.base.errors import UsageError
from memory_core.base.secrets import mask
from memory_core.base.text import one_line
from memory_core.changes import own_words
from memory_core.folder.search import Query, Text
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm.prompts import Prompt, block

_BEST = 12
_BEST_FOR_A_WORD = 8
_WORDS = 8


def memories(snapshot: Snapshot, about: str, files: Sequence[str]) -> list[Note]:
    """As many as one request holds."""
    notes = [snapshot.memories[name] for name in files if name in snapshot.memories]
    if about:
        notes += _found(snapshot, about)
        if not notes:
            raise UsageError(f"No memory mentions “{one_line(mask(about), 60)}”, so there was no dream.")
    return fitting(notes, budget.room_for_memories(budget.LARGEST_BEFORE_LOOK_UPS))


def paragraphs(about: str, notes: Sequence[Note]) -> list[str]:
    told = []
    if about:
        told += [block("the subject", mask(about)), Prompt.load(__file__, "about").fixed.strip()]
    if any(map(own_words.has_an_answer, notes)):
        told.append(Prompt.load(__file__, "answered").fixed.strip())
    return told


def _found(snapshot: Snapshot, about: str) -> list[Note]:
    """Each word has its own best too, since in "the deploy notes" the rarer word is not the subject."""
    texts = [Text(note) for note in snapshot.memories.values()]
    query = Query(about)
    ranked = query.rank(texts)[:_BEST]
    for term in query.terms[:_WORDS]:
        ranked += Query(term.word).rank(texts)[:_BEST_FOR_A_WORD]
    return [texts[place].note for place, _ in ranked]
