"""Noticing that a turn has met an error which another conversation met, and asking for its memory."""

from collections.abc import Sequence
from functools import partial

from memory_core.base import failures
from memory_core.base.text import one_line
from memory_core.changes.change import Change
from memory_core.changes.proof import Printed
from memory_core.claude import error_lines
from memory_core.claude.error_lines import Call, Failure
from memory_core.claude.workspace import Workspace
from memory_core.llm.prompts import Prompt, block
from memory_core.relay.jobs import Turn
from memory_core.store.folder import Store
from memory_core.store.local import learnt
from memory_core.store.local.learnt import Learnt, Reading
from memory_core.store.waiting.queue_file import Exchange

_MOST_IN_A_TURN = 3


def tallied(workspace: Workspace, turn: Turn) -> tuple[Failure, ...]:
    """Count the turn's error lines, and return the failures that want a memory. To do it twice changes nothing."""
    calls = [call.outcome for call in turn.calls]
    if not any(call.errors or call.harmless for call in calls):
        return ()
    reading = Reading.of_calls(calls, workspace.session)
    wanted: dict[str, Failure] = {}
    with failures.going_on("This turn's errors were not counted"):
        tally = learnt.of(workspace).update(lambda old: old.with_reading(reading))
        # A later time takes the place of an earlier, since it is nearer to the fix.
        for failure in error_lines.failures_among([(turn.at, call) for call in calls], workspace.session):
            lines = [
                line for line in failure.call.errors if tally.wants_memory(error_lines.key(line), workspace.session)
            ]
            if lines:
                call = failure.call.but(errors=tuple(lines))
                wanted[error_lines.key(lines[0])] = failure.but(call=call)
        if wanted:
            texts = [note.text for note in Store.of(workspace).read().notes.values()]
            quoted = [each for text in texts for each in error_lines.quoted_in(text)]
            wanted = {key: each for key, each in wanted.items() if not _is_among(each.call, quoted)}
    return tuple(each.for_showing() for each in list(wanted.values())[:_MOST_IN_A_TURN])


def of(exchanges: Sequence[Exchange]) -> list[Failure]:
    return [failure for exchange in exchanges for failure in exchange.repeated]


def lesson(exchanges: Sequence[Exchange]) -> str:
    lines = "; ".join(dict.fromkeys(one_line(failure.call.errors[0], 160) for failure in of(exchanges)))
    return f"an error that has come up in two conversations: {lines}" if lines else ""


def paragraph(exchanges: Sequence[Exchange]) -> str:
    """For the writer."""
    shown = block("errors that another conversation met too", [row for each in of(exchanges) for row in each.rows])
    return shown and f"{shown}\n{Prompt.load(__file__, 'repeated').fixed.strip()}"


def weighed(changes: Sequence[Change], exchanges: Sequence[Exchange], workspace: Workspace) -> list[Change]:
    """A finding that is written after such an error is held against the calls, as a dream's is."""
    met = of(exchanges)
    if not met:
        return list(changes)
    from memory_core.changes.traps import Witness  # Most turns have no such error.

    worked = {call.command for failure in met for call in failure.then if call.is_a_command_that_worked}
    witness = Witness(met, worked, workspace.instructions, learnt.of(workspace).load().conversations_with)
    found = []
    for change in changes:
        quoted = error_lines.quoted_in(change.new_text)
        about = [each for each in met if _is_among(each.call, quoted)]
        if not about and change.kind == "added" and not change.quotes and len(changes) == 1:
            about = met
        errors = tuple(Printed(text=each.call.errors[0]) for each in about)
        found.append(witness.weighed(change.but(errors=errors)) if change.has_text else change)
    return found


def note_asked(workspace: Workspace, exchanges: Sequence[Exchange]) -> None:
    for failure in of(exchanges):
        keys = set(map(error_lines.key, failure.call.errors))
        has_fix = any(call.is_a_command_that_worked for call in failure.then)
        with failures.going_on("This error's memory may be asked for again"):
            ask = partial(Learnt.having_asked, keys=keys, conversation=failure.conversation, has_fix=has_fix)
            learnt.of(workspace).update(ask)


def _is_among(call: Call, quoted: Sequence[str]) -> bool:
    return any(error_lines.is_part_of(each, call.output) for each in quoted)
