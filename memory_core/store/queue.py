"""Turns that wait to be saved. They are on disk, so that a save that is interrupted is not lost."""

from collections.abc import Sequence
from datetime import timedelta

from filelock import FileLock
from pydantic import AwareDatetime

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored, Value, now
from memory_core.claude import requests
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.store.folder import is_held

ATTEMPTS = 3
_BATCH = 10
# After this, a turn whose conversation is not at work on it is taken over by the next one to save.
_ORPHANED_AFTER = timedelta(minutes=5)


class Exchange(Value):
    """One turn: what the user typed, and what Claude answered."""

    session: str
    at: AwareDatetime
    said: tuple[Said, ...]
    answer: str
    has_read_outside: bool = False
    # Whether Claude had been told to leave the saving to us.
    was_held_back: bool = False
    attempts: int = 0

    @property
    def key(self) -> tuple[str, str, AwareDatetime]:
        return self.session, self.typed, self.at

    @property
    def typed(self) -> str:
        return "\n".join(said.text for said in self.said)

    @property
    def asks_to_forget(self) -> bool:
        return requests.asks_to_forget(self.typed)

    @property
    def is_request(self) -> bool:
        return self.asks_to_forget or requests.asks_to_remember(self.typed)


class _Waiting(Stored):
    exchanges: tuple[Exchange, ...] = ()


class Queue:
    def __init__(self, workspace: Workspace) -> None:
        self._session = workspace.session
        self._record = Record(state.of_folder(workspace.folder, "queue.json"), _Waiting)

    def turn(self) -> FileLock:
        """Held while a conversation's turns are being saved, which keeps them one at a time and in order."""
        return FileLock(state.of_conversation(self._session, "saving.lock"))

    def add(self, exchange: Exchange) -> None:
        self._record.update(lambda old: _Waiting(exchanges=(*old.exchanges, exchange)))

    def take(self, *, only_requests: bool) -> list[Exchange]:
        """The oldest turns. Each try is counted now, so that one that is killed counts too."""
        batch: list[Exchange] = []

        def count_try(old: _Waiting) -> _Waiting:
            kept = []
            for each in sorted(old.exchanges, key=lambda each: each.at):
                is_orphan = each.session != self._session and _is_orphan(each)
                if is_orphan and not (each.was_held_back or each.is_request):
                    continue  # Claude was free to save this one itself.
                is_ours = is_orphan or each.session == self._session
                if is_ours and len(batch) < _BATCH and (each.is_request or not only_requests):
                    each = each.model_copy(update={"session": self._session, "attempts": each.attempts + 1})
                    batch.append(each)
                kept.append(each)
            return _Waiting(exchanges=tuple(kept))

        self._record.update(count_try)
        return batch

    def remove(self, done: Sequence[Exchange]) -> None:
        keys = {each.key for each in done}
        self._record.update(
            lambda old: _Waiting(exchanges=tuple(each for each in old.exchanges if each.key not in keys))
        )


def _is_orphan(exchange: Exchange) -> bool:
    return now() - exchange.at > _ORPHANED_AFTER and not is_held(state.of_conversation(exchange.session, "saving.lock"))
