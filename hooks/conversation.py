"""What happens, and in which order, when a conversation starts and when a turn ends.

Most turns save nothing and show nothing, so what only a start or a change needs is imported there.
"""

from datetime import UTC, datetime
from itertools import takewhile

from orders import orders

from dream_pass import counting
from memory_core.actions import move_offer, retention
from memory_core.base import failures
from memory_core.base.errors import DreamPassError
from memory_core.base.values import now
from memory_core.changes.runs import Tokens
from memory_core.claude import shell_calls
from memory_core.claude.shell_calls import ShellCall
from memory_core.claude.workspace import Workspace
from memory_core.llm import spending
from memory_core.relay import rules, showing
from memory_core.relay.jobs import Facts, Turn
from memory_core.relay.wire import Wire
from memory_core.screen import bands
from memory_core.screen.view import Row
from memory_core.store.commit.last_seen import LastSeen
from memory_core.store.folder import Store
from memory_core.store.local import activity
from memory_fork import events as saves

_CUT_SHORT = "Dream: the last one was cut short by a reload or a quit, and wrote nothing. /dream starts it again."


def start(workspace: Workspace, facts: Facts, wire: Wire) -> None:
    """What Claude Code no longer keeps goes even if memory is off here. For a program's run, it has gone by now."""
    is_a_persons = facts.is_a_persons(workspace)
    if is_a_persons:
        retention.drop_gone_projects(workspace)
    try:
        if not workspace.location.off:
            _open(workspace, facts, wire)
    finally:
        if is_a_persons:  # After the queue has had its chance.
            retention.drop_gone_conversations(workspace)
    with failures.going_on("Waiting turns are left to the next job"):
        _save_after_a_rate_limit(workspace, facts, wire)


def end_turn(workspace: Workspace, facts: Facts, wire: Wire, event: Turn) -> None:
    """A save or a dream may reach the cap or fail, so the relay gets new orders after each."""
    if workspace.location.off:
        return
    began = now()
    if facts.is_kept:
        retention.note_transcript(workspace)
    for_dreams = workspace.for_dreams()
    counting.note_turn(for_dreams, facts, event)
    _note_reads(for_dreams, facts, event)
    spending.record_turn(sum((each.tokens for each in event.usage), Tokens()))
    wire.send(*rules.after_turn(for_dreams))

    _look(for_dreams, wire, event)
    saves.after_turn(workspace, facts, wire, event)
    wire.send(orders(workspace, facts))
    move_offer.remember_if_new(workspace)
    # The user hears of a pause once: after the last turn in which Claude was held back.
    if facts.is_told:
        _tell_of_a_pause(workspace, facts, wire)

    if counting.may_dream(for_dreams, facts) and not wire.is_writing_denied(for_dreams.folder):
        from dream_pass import events as dreams

        dreams.after_turn(for_dreams, facts, wire)
        wire.send(orders(workspace, facts))
    wire.send(*showing.table(workspace, facts.anchored_basis))
    _demote_what_was_forgotten(workspace, wire, since=began)
    _save_after_a_rate_limit(workspace, facts, wire)


def _open(workspace: Workspace, facts: Facts, wire: Wire) -> None:
    offer = None
    with failures.going_on("No move could be offered"):
        move_offer.remember(workspace)
        if facts.is_attended and (offer := move_offer.offer(workspace)):
            from memory_core.screen import moving

            wire.send(moving.offer_band(workspace, offer))
    if facts.is_attended:
        # Whatever is wrong with the folder, a command will say it better than a greeting can.
        with failures.going_on("There is no greeting"):
            _greet(workspace, facts, wire, has_moved=offer is not None)
        _tell_of_a_pause(workspace, facts, wire)
    _look(workspace.for_dreams(), wire)
    wire.send(*showing.table(workspace, facts.anchored_basis))
    # A queue that cannot be worked off now is tried again after the first turn, which reports it.
    with failures.going_on("Waiting turns are left to the next job"):
        if saves.at_start(workspace, facts, wire):
            wire.send(orders(workspace, facts))


def _greet(workspace: Workspace, facts: Facts, wire: Wire, *, has_moved: bool) -> None:
    from memory_core.actions import welcome
    from memory_core.screen.welcome import greeting

    for_dreams = workspace.for_dreams()
    wire.send(*bands.standing(for_dreams))
    if activity.of(for_dreams.folder).load().is_running and not Store.of(for_dreams).is_dreaming:
        activity.mark_dream(for_dreams.folder, is_running=False)
        wire.send(bands.saying("dream", _CUT_SHORT, "warning"))
    if not has_moved and (found := welcome.first_look(for_dreams, has_recall=facts.has_recall(for_dreams))):
        is_saving = facts.who_saves(workspace).state.judges_turns
        offer = None if found.memories else _history_offer(for_dreams)
        wire.send(greeting(found, workspace.options, is_saving=is_saving, offer=offer))
    wire.send(bands.harm(for_dreams))
    if left := retention.question():
        from memory_core.screen import purged

        wire.send(purged.question_band(workspace, left))


def _history_offer(workspace: Workspace) -> Row | None:
    if all(path.stem == workspace.session for path in workspace.conversations()):
        return None
    from dream_pass.learning import Learning
    from memory_core.screen.welcome import history_offer

    learning = Learning(workspace, Store.of(workspace).read())
    return history_offer(len(learning.history.places), learning.tokens) if learning.history.can_teach else None


def _tell_of_a_pause(workspace: Workspace, facts: Facts, wire: Wire) -> None:
    saving = facts.who_saves(workspace)
    if not saving.state.is_well:
        band = bands.saying("notice", f"Memory: {saving.sentence}", "warning")
        wire.send(bands.unless_hidden(workspace.folder, band, [f"{workspace.today} {saving.sentence}"]))


def _look(workspace: Workspace, wire: Wire, turn: Turn | None = None) -> None:
    """Record what others have changed in the folder, and show what Claude's shell did."""
    unlogged = []
    if turn and not workspace.conversation(workspace.session):
        commands = [call.command for call in turn.calls if call.tool in shell_calls.TOOLS]
        unlogged = [
            ShellCall(workspace.session, command, datetime.fromtimestamp(0, UTC), now()) for command in commands
        ]
    for each in workspace.both():
        if turn and LastSeen(each.folder).finds_no_change():
            continue
        from memory_core.store.commit import door

        try:
            runs = door.look(Store.of(each), unlogged)
        except DreamPassError:  # The folder is past its limits, or busy. A save or a command says so.
            continue
        wire.send(*(bands.outcome(each.folder, run) for run in runs if run.by_claude))
        if turn and runs:
            wire.send(bands.harm(each))


def _note_reads(workspace: Workspace, facts: Facts, event: Turn) -> None:
    paths = [call.path for call in event.calls if call.tool == "Read" and not call.has_failed]
    for each in workspace.both():
        activity.note_read(each.folder, paths, facts.launched_in, event.at)


def _demote_what_was_forgotten(workspace: Workspace, wire: Wire, since: datetime) -> None:
    landed = [past.run for past in takewhile(lambda past: past.run.at >= since, Store.of(workspace).history)]
    if landed:
        from memory_core.screen import promotion

        wire.send(*promotion.after_runs(workspace, landed))


def _save_after_a_rate_limit(workspace: Workspace, facts: Facts, wire: Wire) -> None:
    if saves.after_the_wait(workspace, facts, wire):
        wire.send(orders(workspace, facts))
