"""memory-fork inside Claude Code: what it does at the start, at a prompt, and after a turn.

`at_prompt` and `at_turn_end` only put words on disk, and must run before anything can cancel the job.
"""

import time

from filelock import Timeout

from memory_core.claude import attendance, requests
from memory_core.claude.who_saves import State
from memory_core.claude.workspace import Workspace
from memory_core.relay.jobs import Facts, Prompted, Turn
from memory_core.relay.wire import Wire
from memory_core.store import folder_secrets
from memory_core.store.queue import Queue, queued, why_failing
from memory_core.store.queue_file import Exchange
from memory_fork import backlog
from memory_fork.exchange import call_line, exchange_begun, exchange_of
from memory_fork.guard import wrote_memory

_WRITE_CHARACTERS = 500


def is_a_persons(workspace: Workspace, facts: Facts) -> bool:
    """Whether the prompts are the user's word: someone attends the run, or set a waiting variable for it."""
    return facts.is_attended or workspace.options.waits


def at_start(workspace: Workspace, facts: Facts, wire: Wire) -> str | None:
    """Save what earlier conversations left in the queue. Returns why that failed, if it did."""
    # A run that nobody waits for would exit in the middle, and use up a try.
    if workspace.location.off or not is_a_persons(workspace, facts) or not queued(workspace.folder):
        return None
    folder_secrets.know(workspace.folder)
    return backlog.work_off(workspace, facts, wire, adopts=True)


def at_prompt(workspace: Workspace, facts: Facts, prompt: Prompted) -> None:
    """Queue what may be a request, since its turn may never end."""
    if workspace.location.off or not is_a_persons(workspace, facts):
        return
    folder_secrets.know(workspace.folder)
    exchange = exchange_begun(prompt, workspace.session, was_held_back=facts.is_told)
    if not requests.may_be_request(exchange.typed):
        return
    if facts.is_told or (exchange.is_request and facts.who_saves(workspace).state.saves_requests):
        Queue(workspace).add_prompt(exchange)


def at_turn_end(workspace: Workspace, facts: Facts, turn: Turn) -> None:
    """Queue a turn in which Claude was held back, so that quitting at once loses nothing of it."""
    if workspace.location.off:
        return
    if is_a_persons(workspace, facts) and not facts.is_interactive:
        attendance.note_person(workspace.session)
    if facts.is_told:
        Queue(workspace).add(_exchange(workspace, facts, turn), turn.prompt_ids)


def after_turn(workspace: Workspace, facts: Facts, wire: Wire, turn: Turn) -> str | None:
    """Save this turn, and any that wait. Returns why that failed, if it did."""
    queue = Queue(workspace)
    exchange = _exchange(workspace, facts, turn)
    if _is_ours(workspace, facts, queue, exchange):
        queue.add(exchange, turn.prompt_ids)
    else:
        queue.drop_prompts(turn.prompt_ids)
    if not queued(workspace.folder):
        return None
    return backlog.work_off(workspace, facts, wire, adopts=exchange.is_a_persons)


def after_the_wait(workspace: Workspace, facts: Facts, wire: Wire) -> bool:
    """Sit out a rate limit and try again, for as long as turns wait for that. Returns whether it tried."""
    if workspace.location.off or not facts.is_attended:
        return False
    queue = Queue(workspace)
    has_tried = False
    try:
        while queue.has_throttled() and backlog.is_backing_off():
            with queue.waiting():
                while backlog.is_backing_off():
                    time.sleep(1)  # In short steps, since cancelling a job does not end a sleep.
            backlog.work_off(workspace, facts, wire, adopts=False)
            has_tried = True
    except Timeout:  # An earlier turn's job is waiting already.
        pass
    return has_tried


def _exchange(workspace: Workspace, facts: Facts, turn: Turn) -> Exchange:
    folder_secrets.know(workspace.folder)
    exchange = exchange_of(
        turn, workspace.session, was_held_back=facts.is_told, is_a_persons=is_a_persons(workspace, facts)
    )
    writes = [call for call in turn.calls if wrote_memory([call], workspace.folder, facts.launched_in)]
    return exchange.but(writes=tuple(dict.fromkeys(call_line(call, _WRITE_CHARACTERS) for call in writes)))


def _is_ours(workspace: Workspace, facts: Facts, queue: Queue, exchange: Exchange) -> bool:
    if exchange.writes and not exchange.was_held_back:
        return False  # Claude was free to save, and did.
    now_saving = facts.who_saves(workspace)
    if now_saving.takes(is_request=exchange.is_request, was_held_back=exchange.was_held_back):
        return True
    is_failing = now_saving.state is State.PAUSED and now_saving.reason == why_failing(workspace.folder)
    return is_failing and queue.is_trial_due()
