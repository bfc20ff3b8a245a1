"""How many bytes a dream may send, and what reading a folder would cost."""

import math
from collections.abc import Collection, Iterable

from memory_core.base import limits
from memory_core.base.text import count, size
from memory_core.folder.snapshot import Note
from memory_core.llm.model import BYTES_PER_TOKEN

# All the requests of one dream, unless it is deep.
DREAM_BYTES = limits.REQUEST_BYTES
# The first of them, which leaves some room for a second look.
LARGEST_REQUEST = 225_000
# The same, where the results of look-ups must fit after it.
LARGEST_BEFORE_LOOK_UPS = 185_000
# What a few changed memories may cost. A large folder gets more, since more in it can bear on them.
SMALLEST_REQUEST = 24_500
_SMALL_REQUEST_IN_A_LARGE_FOLDER = 39_000
_FEW_MEMORIES = 4
# Every model takes the smallest request, but a low limit on output can cut the reply even to that.
SMALLEST_AFTER_A_CUT = 16_000

# Upper bounds on the fixed part of the prompt, and on what goes around each memory.
INSTRUCTION_BYTES = 7_000
# What a request says on top of that when it has memories to check: how to, and where the code has changed.
CHECKING_BYTES = 8_000
_WRAPPING_BYTES = 100
_LEAST_CONTEXT = 3_000


def weight(notes: Iterable[Note]) -> int:
    return sum(size(note.text) + size(note.name) + _WRAPPING_BYTES for note in notes)


def for_changes(due: Collection[Note], memories: int) -> int:
    """The size of a request, which follows the number of memories that are due and hardly that of the folder."""
    for_a_few = min(SMALLEST_REQUEST + 16 * max(0, memories - 100), _SMALL_REQUEST_IN_A_LARGE_FOLDER)
    limit = for_a_few * max(len(due), _FEW_MEMORIES) // _FEW_MEMORIES
    return min(max(limit, to_hold(weight(due))), LARGEST_REQUEST)


def room_for_memories(limit: int) -> int:
    """The rest is for the instructions, the index, the user's words and passages of other memories."""
    spare = limit - INSTRUCTION_BYTES - _LEAST_CONTEXT
    return max(spare * 3 // 4, min(spare, SMALLEST_REQUEST // 2))


def to_hold(memory_bytes: int) -> int:
    """The smallest request that has room for so much."""
    if memory_bytes > SMALLEST_REQUEST // 2:
        memory_bytes = math.ceil(memory_bytes * 4 / 3) + 1
    return memory_bytes + INSTRUCTION_BYTES + _LEAST_CONTEXT


def holds_everything(limit: int, memory_bytes: int, index_bytes: int) -> bool:
    """A whole folder needs no passages, so it can fill more of a request than a part of one can."""
    return INSTRUCTION_BYTES + memory_bytes + index_bytes + max(_LEAST_CONTEXT, limit // 20) <= limit


def is_readable(note: Note, limit: int = LARGEST_REQUEST) -> bool:
    return len(note.text) < SMALLEST_REQUEST // 10 or weight([note]) <= room_for_memories(limit)


def cost_of_reading(notes: Collection[Note], index_bytes: int) -> str:
    """Of a deep dream, in words."""
    memory_bytes = weight(notes)
    if holds_everything(LARGEST_REQUEST, memory_bytes, index_bytes):
        requests = 1
        sent = INSTRUCTION_BYTES + memory_bytes + index_bytes + _LEAST_CONTEXT
    else:
        room = room_for_memories(LARGEST_REQUEST)
        requests = max(1, math.ceil(memory_bytes / room))
        sent = memory_bytes + requests * (LARGEST_REQUEST - room)
    tokens = round(sent / BYTES_PER_TOKEN, -3)
    return f"{count(len(notes), 'memory', 'memories')} in {count(requests, 'request')}, about {tokens:,.0f} tokens"
