"""memory-fork inside Claude Code: each turn, and `/memory-fork`."""

from datetime import timedelta
from itertools import islice

from memory_core import state
from memory_core.model import Model
from memory_core.relay.jobs import Facts, Turn
from memory_core.relay.messages import Result
from memory_core.relay.wire import Wire
from memory_core.runs import Run
from memory_core.screen import bands, panes, report
from memory_core.screen.view import Band, Press, line
from memory_core.store import undo
from memory_core.store.folder import Store
from memory_core.store.timeline import saves_of
from memory_core.text import count, one_line
from memory_core.values import now
from memory_core.workspace import Workspace
from memory_fork import saving, stance
from memory_fork.exchange import Exchange
from memory_fork.guard import wrote_memory
from memory_fork.queue import ATTEMPTS, Queue

HELP = """\
/memory-fork        this conversation's saves
/memory-fork undo   take back the last save
/memory-fork off    stop saving in this project; Claude saves memory by itself
/memory-fork on     start again"""


def after_turn(workspace: Workspace, facts: Facts, wire: Wire, turn: Turn) -> None:
    # Saving may have been switched off in another conversation, after Claude was told to leave this turn to us.
    if stance.why_off(workspace) and not facts.is_told:
        return
    queue = Queue(workspace)
    exchange = Exchange.of(turn, workspace.session, was_held_back=facts.is_told)
    is_ours = exchange.was_held_back or exchange.is_request or not stance.obstacle(workspace, facts)
    # Whatever a subagent wrote, a request that Claude left to us is ours to see through.
    is_owed = exchange.was_held_back and exchange.is_request
    if is_owed or (is_ours and not wrote_memory(turn.calls, workspace.folder, facts.launched_in)):
        queue.add(exchange)
    with queue.turn():
        batch = queue.take(only_requests=stance.why_paused(workspace, facts) is not None)
        if batch:
            _save(workspace, wire, queue, batch)


def status(workspace: Workspace, facts: Facts) -> tuple[bool, str]:
    """Whether saving is as the user set it, and a sentence about it."""
    if reason := stance.why_off(workspace):
        return True, f"Saving is off: {reason}."
    if reason := stance.obstacle(workspace, facts):
        return False, f"Saving is paused: {reason}. Claude saves memory by itself."
    return True, "Saving is on."


def command(workspace: Workspace, facts: Facts, wire: Wire, typed: str) -> Result:
    store = Store.of(workspace)
    match typed.strip().lower():
        case "" if facts.is_interactive:
            at = Press(folder=str(store.folder), slot="memory")
            wire.send(panes.saves_page(store, at, workspace.session, status(workspace, facts)[1]))
            return Result()
        case "":
            saves = islice(saves_of(store, workspace.session), panes.RUNS_LISTED)
            return Result(text="\n".join([status(workspace, facts)[1], *(report.details(past.run) for past in saves)]))
        case "undo":
            run = undo.undo_save(store, workspace.session)
            wire.send(bands.outcome(store.folder, run))
            return Result(text=report.details(run))
        case "on" | "off" as word:
            stance.switch(store.folder).set(is_on=word == "on")
            return Result(text=status(workspace, facts)[1])
        case word:
            return Result(text=HELP, exit_code=0 if word == "help" else 2)


def _save(workspace: Workspace, wire: Wire, queue: Queue, batch: list[Exchange]) -> None:
    shown = []

    def on_update(lesson: str) -> None:
        shown.append(lesson)
        wire.send(bands.working("memory", f"Memory: updating … {lesson}"))

    # Past the last attempt are those whose every try was killed.
    live = [exchange for exchange in batch if exchange.attempts <= ATTEMPTS]
    run = Run(kind="save", status="failed", session=workspace.session, note="interrupted")
    if live:
        run = saving.save(workspace, Model(wire), live, on_update)
        state.note(workspace.folder, run)
    is_failed = run.status == "failed"
    lost = [exchange for exchange in batch if exchange.attempts >= ATTEMPTS + (not is_failed)]
    queue.remove(lost if is_failed else batch)
    band = Band(slot="memory") if run.note == saving.NOTHING else bands.outcome(workspace.folder, run)
    if not (band.rows or lost or shown or any(each.attempts > 1 for each in batch)) and _is_fresh(workspace):
        return  # A SKIP clears the last save from the band, but not before the user could see it.
    if lost:
        words = one_line(lost[0].typed, 80)
        note = f'gave up on {count(len(lost), "turn")} after {ATTEMPTS} tries, so nothing is saved from "{words}"'
        state.note(workspace.folder, Run(kind="save", status="failed", session=workspace.session, note=note))
        told = f"Memory: {note}"
        band = (
            Band(slot="memory", rows=[*band.rows, line(told, "error")])
            if band.rows
            else bands.saying("memory", told, "error")
        )
    wire.send(band, *([bands.inbox(workspace.folder)] if run.held else []))


def _is_fresh(workspace: Workspace) -> bool:
    last = next(iter(Store.of(workspace).history), None)
    return last is not None and now() - last.run.at < timedelta(minutes=1)
