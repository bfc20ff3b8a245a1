"""What the user typed since the gate last looked, and how many turns that took."""

from collections.abc import Callable, Collection
from pathlib import Path

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored
from memory_core.claude.quotes import Said


class Conversation(Stored):
    """Since the gate last looked, but for `is_dreamt`, which is since the last dream."""

    turns: int = 0
    said: tuple[Said, ...] = ()
    is_dreamt: bool = False


class Turns(Stored):
    """The turns of all a folder's conversations since the gate last looked."""

    turns: int = 0
    # The conversations whose words it has yet to see.
    sessions: tuple[str, ...] = ()


def conversation(session: str) -> Record[Conversation]:
    return Record(state.of_conversation(session, "turns.json"), Conversation)


def of(folder: Path) -> Record[Turns]:
    return Record(state.of_folder(folder, "turns.json"), Turns)


def take_back(session: str, rows: Collection[str]) -> None:
    def without(old: Conversation) -> Conversation:
        return old.model_copy(update={"said": tuple(said for said in old.said if said.row not in rows)})

    conversation(session).update(without)


def drop_words(is_gone: Callable[[str], bool]) -> None:
    """Of each of those conversations, whichever folder it was in."""
    for path in state.directory().glob("conversations/*-turns.json"):
        record = Record(path, Conversation)
        if any(is_gone(said.session) for said in record.load().said):
            record.set(said=())
