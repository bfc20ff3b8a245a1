"""How near the next automatic dream is: the turns since the gate last looked, and a dream that never ended."""

from collections.abc import Callable, Collection
from pathlib import Path

from memory_core.base import failures, state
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
    # For as long as a dream runs in Claude Code, so that one which was killed can be owned up to later.
    is_running: bool = False
    # A dream dies with its conversation. An automatic one gets a second try on the folder's next turn, which is the
    # first of another conversation. It gets no third, since each try is paid for.
    is_owed: bool = False


def conversation(session: str) -> Record[Conversation]:
    return Record(state.of_conversation(session, "turns.json"), Conversation)


def of(folder: Path) -> Record[Turns]:
    return Record(state.of_folder(folder, "turns.json"), Turns)


def mark(folder: Path, **flags: bool) -> None:
    """Nothing is written if they stand so already, and a state that cannot be written stops no dream."""
    with failures.going_on("A dream's progress could not be noted"):
        known = of(folder).load()
        if any(getattr(known, name) != value for name, value in flags.items()):
            of(folder).set(**flags)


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
