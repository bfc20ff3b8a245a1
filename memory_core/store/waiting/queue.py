"""Turns that wait to be saved. They are on disk, so that a save that is interrupted is not lost."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from memory_core.base import sentences, state
from memory_core.base.locks import Lock, if_free, is_held
from memory_core.base.values import now
from memory_core.changes.forgotten import Forgotten, Tombstone
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.store.waiting.queue_file import Exchange, Queued, QueueFile, Trouble

ATTEMPTS = 3
_BATCH = 10
_IDS_KEPT = 40
_CONVERSATIONS_KEPT = 30
# After this, a turn that its conversation is not at work on is taken over, although that Claude Code still runs.
_IDLE_AFTER = timedelta(minutes=5)
# The process may be another that has the same number, so even a turn that seems to run is not waited for for ever.
_LONGEST_TURN = timedelta(hours=6)
_FAILURES_TO_PAUSE = 2
_LONGEST_WAIT = timedelta(hours=1)


class Queue:
    def __init__(self, workspace: Workspace) -> None:
        self._session = workspace.session
        self._file = QueueFile(workspace.folder)
        self._host = _host()

    def turn(self) -> Lock:
        """Held while a conversation's turns are being saved, which keeps them one at a time and in order."""
        return Lock(state.of_conversation(self._session, "saving.lock"))

    def waiting(self) -> AbstractContextManager[bool]:
        """Held by the one job of a conversation that sits out a rate limit."""
        return if_free(state.of_conversation(self._session, "waiting.lock"))

    def has_throttled(self) -> bool:
        """Whether a turn of this conversation's waits for a rate limit to pass."""
        return any(each.is_throttled and each.session == self._session for each in self._file.load().exchanges)

    def add_prompt(self, exchange: Exchange) -> None:
        """A request whose turn has only begun."""

        def add(old: Queued) -> Queued:
            if exchange.prompt_id in old.ended:
                return old
            return old.but(exchanges=(*old.exchanges, exchange.but(host=self._host)))

        self._file.update(add)

    def add(self, exchange: Exchange, prompt_ids: Collection[str] = ()) -> None:
        """A turn that has ended. It takes the place of its prompts. Adding it a second time does nothing."""

        def add(old: Queued) -> Queued:
            if exchange.id in old.ended:
                return old
            ends = dict(old.turn_ends)
            turn = exchange.but(host=self._host, began=ends.pop(self._session, None))
            ends[self._session] = exchange.at
            rest = _without_prompts(old, [*prompt_ids, exchange.id])
            latest = dict(list(ends.items())[-_CONVERSATIONS_KEPT:])
            return rest.but(exchanges=(*rest.exchanges, turn), turn_ends=latest)

        self._file.update(add)

    def drop_prompts(self, prompt_ids: Collection[str]) -> None:
        """Their turn is not ours to save after all."""
        if prompt_ids:
            self._file.update(lambda old: _without_prompts(old, prompt_ids))

    def take_back(self, rows: Collection[str]) -> None:
        """What Claude did about those words goes with them. An earlier prompt of the same turn stays."""

        def without(old: Queued) -> Queued:
            rest = _without_prompts(old, rows)
            kept = []
            for each in rest.exchanges:
                said = tuple(said for said in each.said if said.row not in rows)
                if said == each.said:
                    kept.append(each)
                elif said:
                    kept.append(each.but(said=said, answer="", work="", is_late=True))
            return rest.but(exchanges=tuple(kept))

        self._file.update(without)

    def take(self, wanted: Callable[[Exchange], bool] = lambda _: True, *, adopts: bool = True) -> list[Exchange]:
        """The oldest turns that are this conversation's, or that were left behind, less those that Claude saw to."""
        batch: list[Exchange] = []

        def claim(old: Queued) -> Queued:
            kept = []
            for each in sorted(old.exchanges, key=lambda each: each.at):
                is_own = self._is_own(each, old)
                is_left = not is_own and self._is_left_behind(each)
                if is_left and each.session != self._session and not (each.was_held_back or each.is_request):
                    continue  # Claude was free to save this one itself.
                may_adopt = adopts or each.session == self._session
                if (is_own or (is_left and may_adopt)) and len(batch) < _BATCH and wanted(each):
                    is_late = each.is_late or is_left or bool(each.prompt_id) or now() - each.at > _IDLE_AFTER
                    each = each.but(session=self._session, host=self._host, prompt_id="", is_late=is_late)
                    batch.append(each)
                kept.append(each)
            return old.but(exchanges=tuple(kept))

        if self._file.path.exists():
            self._file.update(claim)
        return batch

    def put_back(self, changed: Sequence[Exchange]) -> None:
        """The same turns, with what has become of them."""
        by_key = {each.key: each for each in changed}
        self._file.update(lambda old: old.but(exchanges=tuple(by_key.get(each.key, each) for each in old.exchanges)))

    def remove(self, done: Sequence[Exchange]) -> None:
        keys = {each.key for each in done}
        self._file.update(lambda old: old.but(exchanges=tuple(each for each in old.exchanges if each.key not in keys)))

    def note_failure(self, reason: str, *, is_writers: bool) -> None:
        def count(old: Queued) -> Queued:
            times = old.trouble.times + 1 if old.trouble else 1
            return old.but(trouble=Trouble(times=times, reason=reason, at=now(), is_writers=is_writers))

        self._file.update(count)

    def note_success(self, *, has_written: bool) -> None:
        """A judge that answers says nothing of a writer that failed, so that trouble takes an hour to pass."""
        trouble = self._file.load().trouble
        if trouble and (has_written or not trouble.is_writers or now() - trouble.at > _LONGEST_WAIT):
            self._file.update(lambda old: old.but(trouble=None))

    def is_trial_due(self) -> bool:
        """While saving keeps failing, a turn is tried now and then, which is the way back. The waits double."""
        trouble = self._file.load().trouble
        if trouble is None or trouble.times <= ATTEMPTS:
            return True
        wait = timedelta(minutes=2 ** min(trouble.times - ATTEMPTS - 1, 10))
        return now() - trouble.at >= min(wait, _LONGEST_WAIT)

    def _is_own(self, exchange: Exchange, everything: Queued) -> bool:
        if exchange.session != self._session or exchange.host != self._host:
            return False
        # A prompt's turn is still running, unless one has ended since.
        last_end = everything.turn_ends.get(self._session)
        return not exchange.prompt_id or (last_end is not None and exchange.at < last_end)

    def _is_left_behind(self, exchange: Exchange) -> bool:
        if exchange.is_salvaged:
            return True
        if exchange.session == self._session:
            # It was queued before this conversation was resumed, or it is our own running turn's.
            return exchange.host != self._host
        if is_held(state.of_conversation(exchange.session, "saving.lock")):
            return False
        if exchange.host and not _is_running(exchange.host):
            return True
        patience = _LONGEST_TURN if exchange.prompt_id else _IDLE_AFTER
        return now() - exchange.at > patience


def queued(folder: Path) -> list[Exchange]:
    """What waits to be saved, oldest first."""
    return sorted(QueueFile(folder).load().exchanges, key=lambda each: each.at)


def keep_only_requests(folder: Path, among: Callable[[Exchange], bool]) -> None:
    """Of these turns, the words that ask us to remember or forget stay, and all else goes."""

    def without(old: Queued) -> Queued:
        kept = [
            each.as_bare_request if among(each) else each for each in old.exchanges if each.is_owed or not among(each)
        ]
        return old.but(exchanges=tuple(kept))

    if any(map(among, queued(folder))):
        QueueFile(folder).update(without)


def drop_turns(folder: Path, until: datetime) -> None:
    if queued(folder):
        QueueFile(folder).update(
            lambda old: old.but(exchanges=tuple(each for each in old.exchanges if each.at > until))
        )


def is_abandoned(exchange: Exchange) -> bool:
    """Whether the Claude Code that was to save it has ended."""
    return not exchange.host or not _is_running(exchange.host) or now() - exchange.at > _LONGEST_TURN


def note_saved(folder: Path, run_id: str, exchanges: Sequence[Exchange]) -> None:
    at = max(each.at for each in exchanges)
    rows = tuple(said.row for each in exchanges for said in each.said if said.row)

    def add(old: Queued) -> Queued:
        return old.but(
            said_at=dict([*old.said_at.items(), (run_id, at)][-_IDS_KEPT:]),
            said_in=dict([*old.said_in.items(), (run_id, rows)][-_IDS_KEPT:]),
        )

    with suppress(OSError):  # The run has landed, and must not be made a second time.
        QueueFile(folder).update(add)


def when_said(folder: Path) -> dict[str, datetime]:
    """By the id of a save's run."""
    return QueueFile(folder).load().said_at


def saves_from(folder: Path, rows: Collection[str]) -> set[str]:
    """The ids of the latest runs that saved words of those rows."""
    return {run_id for run_id, own in QueueFile(folder).load().said_in.items() if set(own).intersection(rows)}


def right_of_way(folder: Path) -> Lock:
    """Held by a save while it commits, and by one that was overtaken while it drafts again."""
    return Lock(state.of_folder(folder, "writers.lock"))


def why_failing(folder: Path) -> str | None:
    """Why saving keeps failing, if it does. It stands until a turn has been seen through again."""
    trouble = QueueFile(folder).load().trouble
    if trouble is None or trouble.times < _FAILURES_TO_PAUSE:
        return None
    return f"saves keep failing ({trouble.reason.rstrip('.')})"


def scrub(folder: Path, stones: Sequence[Tombstone]) -> None:
    """Take each sentence that states something forgotten out of the queue, so that no late save brings it back."""
    forgotten = Forgotten(stones)

    def clean(text: str) -> str:
        return sentences.without(text, lambda sentence: bool(forgotten.echoed_in(sentence))).strip()

    def cleaned(exchange: Exchange) -> Exchange:
        said = [
            Said(text=clean(each.text), at=each.at, session=each.session, proposal=clean(each.proposal), row=each.row)
            for each in exchange.said
        ]
        return exchange.but(
            said=tuple(each for each in said if each.text.strip()),
            answer=clean(exchange.answer),
            previous_answer=clean(exchange.previous_answer),
            work=clean(exchange.work),
            writes=tuple(map(clean, exchange.writes)),
        )

    def without(old: Queued) -> Queued:
        pairs = [(each, cleaned(each)) for each in old.exchanges]
        return old.but(exchanges=tuple(after for before, after in pairs if after.said or not before.said))

    file = QueueFile(folder)
    if file.path.exists():
        file.update(without)


def _without_prompts(old: Queued, prompt_ids: Collection[str]) -> Queued:
    return old.but(
        exchanges=tuple(each for each in old.exchanges if each.prompt_id not in prompt_ids),
        ended=(*old.ended, *prompt_ids)[-_IDS_KEPT:],
    )


def _host() -> int:
    """The process of the Claude Code that started this job."""
    stated = os.environ.get("CLAUDE_PID", "")
    return int(stated) if stated.isdecimal() else os.getppid()


def _is_running(host: int) -> bool:
    """A wrong answer only makes a save early or late, since the lock says who is at work."""
    import psutil  # Slow to import, and the queue seldom holds another conversation's turn.

    try:
        return psutil.Process(host).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except psutil.Error:
        return True
