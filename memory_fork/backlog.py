"""Working off the queue: which turns are tried now, and what becomes of one that fails.

A try that              The turn
ends in a verdict       leaves the queue. A request of which nothing came waits in review
meets a rate limit      stays, and is not charged the try. It goes on when the wait is over
finds words taken back  loses those words. What is left of it is tried afresh
fails, or is killed     stays for the next turn or start, three tries in all. Then a request waits
                        in review, and any other turn is reported as given up
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from memory_core.base import failures
from memory_core.base.errors import DreamPassError, ThrottledError
from memory_core.base.text import count, one_line
from memory_core.base.values import now
from memory_core.changes.runs import Run
from memory_core.claude.who_saves import State, WhoSaves
from memory_core.claude.workspace import Workspace
from memory_core.llm import spending
from memory_core.llm.model import Model
from memory_core.relay.jobs import Facts
from memory_core.relay.models import HostModels
from memory_core.relay.wire import Wire
from memory_core.store.waiting.queue import ATTEMPTS, Queue
from memory_core.store.waiting.queue_file import Exchange
from memory_fork import saving
from memory_fork.exchange import TakenBackError
from memory_fork.judge import Lesson
from memory_fork.progress import Progress

# A rate limit that outlasts this is a failure like any other.
_LONGEST_THROTTLE = timedelta(days=1)


def is_backing_off() -> bool:
    resume_at = spending.ledger().load().resume_at
    return resume_at is not None and now() < resume_at


def work_off(workspace: Workspace, facts: Facts, wire: Wire, *, adopts: bool) -> str | None:
    """Give each turn that is due one try. Returns the last failure, if there was one."""
    return _Backlog(workspace, facts, wire).work_off(adopts=adopts)


class _Backlog:
    def __init__(self, workspace: Workspace, facts: Facts, wire: Wire) -> None:
        self._workspace = workspace
        self._facts = facts
        self._backend = HostModels(wire, facts.model)
        self._queue = Queue(workspace)
        self._progress = Progress(workspace, wire)
        self._tried: set[object] = set()

    def work_off(self, *, adopts: bool) -> str | None:
        with self._queue.turn():
            while batch := self._take(adopts):
                self._tried |= {each.key for each in batch}
                for group in _groups(batch):
                    self._see_to(group)
        return self._progress.finish()

    def _take(self, adopts: bool) -> list[Exchange]:
        now_saving = self._facts.who_saves(self._workspace)
        is_waiting = is_backing_off()

        def is_due(exchange: Exchange) -> bool:
            if exchange.key in self._tried:
                return False
            if is_waiting and (exchange.is_throttled or not exchange.is_request):
                return False
            return self._may_save(exchange, now_saving)

        return self._queue.take(is_due, adopts=adopts and now_saving.state.saves_requests)

    def _may_save(self, exchange: Exchange, now_saving: WhoSaves) -> bool:
        if now_saving.state is State.OFF and not self._facts.is_told:
            return False
        if now_saving.is_failing:  # Trying is the way back.
            return True
        return now_saving.takes(is_request=exchange.is_request, was_held_back=exchange.was_held_back)

    def _see_to(self, group: list[Exchange]) -> None:
        # A turn that is out of tries already had its last one killed, or could not be put in review.
        spent = [each for each in group if each.attempts >= ATTEMPTS or each.is_salvaged]
        live = [each for each in group if each not in spent]
        if live:
            failed = self._try(live)
            spent += [each for each in failed if each.attempts >= ATTEMPTS]
        if spent:
            self._give_up(spent)

    def _try(self, group: Sequence[Exchange]) -> list[Exchange]:
        """Returns those that stay in the queue."""
        # The try is counted first, so that one that is killed counts too.
        trying = [each.but(attempts=each.attempts + 1, failure="interrupted", is_throttled=False) for each in group]
        self._queue.put_back(trying)
        try:
            outcome = saving.attempt(self._workspace, Model(self._backend), group, self._progress.updating)
        except TakenBackError as error:
            self._queue.put_back(group)
            self._queue.take_back(error.rows)
            self._tried -= {each.key for each in group}
            return []
        self._progress.add(outcome)
        if outcome.error is None:
            self._queue.remove(group)
            self._queue.note_success(has_written=outcome.lesson is not None)
            return []
        is_throttled = isinstance(outcome.error, ThrottledError)
        if not is_throttled:
            self._queue.note_failure(outcome.run.note, is_writers=outcome.lesson is not None)
        failed = [_failed(each, outcome.run.note, outcome.lesson, is_throttled) for each in group]
        self._queue.put_back(failed)
        return failed

    def _give_up(self, spent: Sequence[Exchange]) -> None:
        owed = [each for each in spent if each.is_owed]
        lost = [each for each in spent if not each.is_owed]
        for each in owed:
            reason = f"it could not be saved ({each.failure or 'interrupted'})"
            try:
                held = saving.hold(self._workspace, [each], reason, is_to_forget=each.is_to_forget)
            except (DreamPassError, OSError) as error:  # It stays in the queue, where `doctor` shows it.
                self._note_failure(failures.explain(error))
                continue
            self._queue.remove([each])
            self._progress.add(saving.in_review(Run(kind="save", session=self._workspace.session), held))
        self._queue.remove(lost)
        if lost and not lost[0].is_salvaged:
            words = one_line(lost[0].typed or lost[0].answer, 80)
            turns = count(len(lost), "turn")
            self._note_failure(f'gave up on {turns} after {ATTEMPTS} tries, so nothing is saved from "{words}"')

    def _note_failure(self, note: str) -> None:
        run = Run(kind="save", status="failed", session=self._workspace.session, note=note)
        self._progress.add(saving.Outcome(run))


def _groups(batch: Sequence[Exchange]) -> Iterator[list[Exchange]]:
    """Ordinary turns share a call. What may be a request goes alone, so that it is known what came of it."""
    ordinary: list[Exchange] = []
    for each in batch:
        if each.may_be_request:
            if ordinary:
                yield ordinary
            ordinary = []
            yield [each]
        else:
            ordinary.append(each)
    if ordinary:
        yield ordinary


def _failed(exchange: Exchange, reason: str, lesson: Lesson | None, is_throttled: bool) -> Exchange:
    is_free = is_throttled and now() - exchange.at < _LONGEST_THROTTLE
    failed = exchange.but(failure=reason, is_late=True, is_throttled=is_throttled)
    if not is_free:
        failed = failed.but(attempts=exchange.attempts + 1)
    if lesson is not None:
        failed = failed.but(judged=lesson.kind)
    return failed
