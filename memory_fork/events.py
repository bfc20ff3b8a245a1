"""memory-fork inside Claude Code: what follows each turn."""

from datetime import timedelta

from memory_core.base.text import count, one_line
from memory_core.base.values import now
from memory_core.changes.runs import Run
from memory_core.claude.who_saves import State
from memory_core.claude.workspace import Workspace
from memory_core.llm.model import Model
from memory_core.relay.jobs import Facts, Turn
from memory_core.relay.models import HostModels
from memory_core.relay.wire import Wire
from memory_core.screen import bands
from memory_core.screen.view import Band, line
from memory_core.store import quiet
from memory_core.store.folder import Store
from memory_core.store.queue import ATTEMPTS, Exchange, Queue
from memory_fork import saving
from memory_fork.exchange import exchange_of
from memory_fork.guard import wrote_memory


def after_turn(workspace: Workspace, facts: Facts, wire: Wire, turn: Turn) -> None:
    now_saving = facts.who_saves(workspace)
    if not (now_saving.state.saves_requests or facts.is_told):
        return
    queue = Queue(workspace)
    exchange = exchange_of(turn, workspace.session, was_held_back=facts.is_told)
    is_ours = now_saving.takes(is_request=exchange.is_request, was_held_back=exchange.was_held_back)
    # Whatever a subagent wrote, a request that Claude left to us is ours to see through.
    is_owed = exchange.was_held_back and exchange.is_request
    if is_owed or (is_ours and not wrote_memory(turn.calls, workspace.folder, facts.launched_in)):
        queue.add(exchange)
    with queue.turn():
        batch = queue.take(only_requests=facts.who_saves(workspace).state is State.PAUSED)
        if batch:
            _save(workspace, facts, wire, queue, batch)


def _save(workspace: Workspace, facts: Facts, wire: Wire, queue: Queue, batch: list[Exchange]) -> None:
    shown = []

    def on_update(lesson: str) -> None:
        shown.append(lesson)
        wire.send(bands.working("memory", f"Memory: updating … {lesson}"))

    # Past the last attempt are those whose every try was killed.
    live = [exchange for exchange in batch if exchange.attempts <= ATTEMPTS]
    run = Run(kind="save", status="failed", session=workspace.session, note="interrupted")
    if live:
        run = saving.save(workspace, Model(HostModels(wire, facts.model)), live, on_update)
        quiet.note(workspace.folder, run)
    is_failed = run.status == "failed"
    lost = [exchange for exchange in batch if exchange.attempts >= ATTEMPTS + (not is_failed)]
    queue.remove(lost if is_failed else batch)
    band = Band(slot="memory") if run.note == saving.NOTHING else bands.outcome(workspace.folder, run)
    if not (band.rows or lost or shown or any(each.attempts > 1 for each in batch)) and _is_fresh(workspace):
        return  # A SKIP clears the last save from the band, but not before the user could see it.
    if lost:
        words = one_line(lost[0].typed, 80)
        note = f'gave up on {count(len(lost), "turn")} after {ATTEMPTS} tries, so nothing is saved from "{words}"'
        quiet.note(workspace.folder, Run(kind="save", status="failed", session=workspace.session, note=note))
        told = f"Memory: {note}"
        band = (
            Band(slot="memory", rows=[*band.rows, line(told, "error")])
            if band.rows
            else bands.saying("memory", told, "error")
        )
    wire.send(band, *([bands.inbox(workspace.for_dreams())] if run.held else []))


def _is_fresh(workspace: Workspace) -> bool:
    last = next(iter(Store.of(workspace).history), None)
    return last is not None and now() - last.run.at < timedelta(minutes=1)
