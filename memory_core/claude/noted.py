"""What we note of one conversation while it runs, because its transcript will not say.

There may be no transcript at all. If there is, it shows a person at a terminal, the desktop app or an editor, but
under `-p` it cannot tell a script from someone who set a waiting variable. And it shows that a prompt was taken back
only once another has taken its place.
"""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from memory_core.base import failures, state
from memory_core.base.records import Record
from memory_core.base.values import Stored
from memory_core.claude.quotes import Said

_NAME = "turns.json"
_JUDGED_KEPT = 1_000


class Noted(Stored):
    # Since the gate last looked.
    turns: int = 0
    said: tuple[Said, ...] = ()
    # Whether no turn has ended since the last dream.
    is_dreamt: bool = False
    # Whether a person ran it under `-p`.
    is_a_persons: bool = False
    has_read_outside: bool = False
    # The ids of the messages that the user took back, and of those that were judged as their turns ended.
    taken_back: frozenset[str] = frozenset()
    judged: tuple[str, ...] = ()


def of(session: str) -> Record[Noted]:
    return _record(state.of_conversation(session, _NAME))


def take_back(session: str, rows: Collection[str]) -> None:
    def without(old: Noted) -> Noted:
        said = tuple(each for each in old.said if each.row not in rows)
        return old.but(said=said, taken_back=old.taken_back | set(rows))

    of(session).update(without)


def taken_back(session: str) -> frozenset[str]:
    with failures.going_on("What was taken back in this conversation is not known"):
        return of(session).load().taken_back
    return frozenset()


def note_judged(session: str, said: Iterable[Said]) -> None:
    rows = [each.row for each in said if each.row]
    with failures.going_on("A dream may read this turn again"):
        of(session).update(lambda old: old.but(judged=(*old.judged, *rows)[-_JUDGED_KEPT:]))


def drop_words(is_gone: Callable[[str], bool]) -> None:
    """Of each of those conversations, whichever folder it was in."""
    for record in map(_record, state.directory().glob(f"conversations/*-{_NAME}")):
        if any(is_gone(said.session) for said in record.load().said):
            record.set(said=())


def _record(path: Path) -> Record[Noted]:
    # If the record is lost, nobody can tell what the conversation has read.
    return Record(path, Noted, salvage=lambda _: Noted(has_read_outside=True))
