"""memory-fork inside Claude Code: what it does at the start, at a prompt, and after a turn.

`at_prompt`, `at_turn_end` and `at_taking_back` only change what is on disk, and must run before anything can
cancel the job.
"""

import time

from memory_core.actions import saving
from memory_core.claude import attendance, noted, requests
from memory_core.claude.workspace import Workspace
from memory_core.relay.jobs import Facts, Prompted, TakenBack, Turn
from memory_core.relay.wire import Wire
from memory_core.screen import bands, report
from memory_core.screen.view import Button, line
from memory_core.store import folder_secrets
from memory_core.store.folder import Store
from memory_core.store.local import learnt
from memory_core.store.waiting.queue import Queue, queued, saves_from
from memory_core.store.waiting.queue_file import Exchange
from memory_fork import backlog, repeats
from memory_fork.exchange import call_line, exchange_begun, exchange_of
from memory_fork.written import wrote_memory

_WRITE_CHARACTERS = 500
_REWOUND = "Memory keeps what was saved from the words that you have rewound."


def at_start(workspace: Workspace, facts: Facts, wire: Wire) -> str | None:
    """Save what earlier conversations left in the queue. Returns why that failed, if it did."""
    # A run that nobody waits for would exit in the middle, and use up a try.
    if workspace.location.off or not facts.is_a_persons(workspace) or not queued(workspace.folder):
        return None
    folder_secrets.know(workspace.folder)
    return backlog.work_off(workspace, facts, wire, adopts=True)


def at_prompt(workspace: Workspace, facts: Facts, prompt: Prompted) -> None:
    """Queue what may be a request, since its turn may never end."""
    if workspace.location.off or not facts.is_a_persons(workspace):
        return
    folder_secrets.know(workspace.folder)
    exchange = exchange_begun(prompt, workspace.session, was_held_back=facts.is_told)
    if not requests.may_be_request(exchange.typed):
        return
    if facts.is_told or (exchange.is_request and facts.who_saves(workspace).state.saves_requests):
        Queue(workspace).add_prompt(exchange if facts.is_kept else exchange.as_bare_request)


def at_turn_end(workspace: Workspace, facts: Facts, turn: Turn) -> None:
    """Queue a turn in which Claude was held back, so that quitting at once loses nothing of it."""
    if facts.is_kept and saving.why_off(workspace):
        learnt.note_saving(workspace, "off")
    if workspace.location.off:
        return
    if facts.is_a_persons(workspace) and not facts.is_interactive:
        attendance.note_person(workspace.session)
    if facts.is_told:
        Queue(workspace).add(_with_repeats(_exchange(workspace, facts, turn), workspace, turn), turn.prompt_ids)


def at_taking_back(workspace: Workspace, event: TakenBack) -> None:
    """From here on, no save or dream hears those words."""
    if workspace.location.off:
        return
    noted.take_back(workspace.session, event.rows)
    Queue(workspace).take_back(event.rows)


def after_taking_back(workspace: Workspace, wire: Wire, event: TakenBack) -> None:
    """A rewind leaves the files that Claude wrote, and is often only for a second try. So the user decides."""
    ids = set() if workspace.location.off else saves_from(workspace.folder, event.rows)
    if not ids:
        return
    runs = [past.run for past in Store.of(workspace).history if past.run.id in ids and past.standing]
    if runs:
        last, *earlier = runs
        _, *buttons = bands.outcome(workspace.folder, last).rows[0].cells
        more = [line(f"{report.headline(run)} (/dream undo {run.id})") for run in earlier]
        warning = bands.saying("memory", _REWOUND, "warning", *(each for each in buttons if isinstance(each, Button)))
        wire.send(warning.but(rows=[*warning.rows, *more]))


def after_turn(workspace: Workspace, facts: Facts, wire: Wire, turn: Turn) -> str | None:
    """Save this turn, and any that wait. Returns why that failed, if it did."""
    queue = Queue(workspace)
    exchange = _exchange(workspace, facts, turn)
    is_ours = _is_ours(workspace, facts, queue, exchange)
    if facts.is_kept:
        learnt.note_saving(workspace, "judged" if is_ours else "missed", has_earlier_turns=bool(turn.previous_answer))
    if is_ours and facts.is_kept:
        noted.note_judged(workspace.session, exchange.said)
    if is_ours:
        queue.add(_with_repeats(exchange, workspace, turn), turn.prompt_ids)
    elif exchange.may_be_request:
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
    while queue.has_throttled() and backlog.is_backing_off():
        with queue.waiting() as is_free:
            if not is_free:  # An earlier turn's job is waiting already.
                break
            while backlog.is_backing_off():
                time.sleep(1)  # In short steps, since cancelling a job does not end a sleep.
        backlog.work_off(workspace, facts, wire, adopts=False)
        has_tried = True
    return has_tried


def _exchange(workspace: Workspace, facts: Facts, turn: Turn) -> Exchange:
    folder_secrets.know(workspace.folder)
    exchange = exchange_of(
        turn,
        workspace.session,
        was_held_back=facts.is_told,
        is_a_persons=facts.is_a_persons(workspace),
        transcript=workspace.transcript,
    )
    writes = [call for call in turn.calls if wrote_memory([call], workspace.folder, facts.launched_in)]
    return exchange.but(
        is_kept=facts.is_kept, writes=tuple(dict.fromkeys(call_line(call, _WRITE_CHARACTERS) for call in writes))
    )


def _with_repeats(exchange: Exchange, workspace: Workspace, turn: Turn) -> Exchange:
    if not exchange.is_kept or saving.why_off(workspace):
        return exchange
    return exchange.but(repeated=repeats.tallied(workspace, turn))


def _is_ours(workspace: Workspace, facts: Facts, queue: Queue, exchange: Exchange) -> bool:
    if exchange.writes and not exchange.was_held_back:
        return False  # Claude was free to save, and did.
    now_saving = facts.who_saves(workspace)
    if now_saving.takes(is_request=exchange.is_request, was_held_back=exchange.was_held_back):
        return True
    return now_saving.is_failing and queue.is_trial_due()
