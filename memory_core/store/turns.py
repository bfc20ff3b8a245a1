"""What the user typed since the gate last looked, and how many turns that took."""

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored
from memory_core.claude.quotes import Said


class Conversation(Stored):
    """Since the gate last looked, but for `is_dreamt`, which is since the last dream."""

    turns: int = 0
    said: tuple[Said, ...] = ()
    is_dreamt: bool = False


def conversation(session: str) -> Record[Conversation]:
    return Record(state.of_conversation(session, "turns.json"), Conversation)
