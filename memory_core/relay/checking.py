"""One call that holds a rule's words: what becomes of it, and what is noted of that."""

from collections.abc import Callable
from functools import partial

from memory_core.base import failures
from memory_core.claude import attendance
from memory_core.claude.workspace import Workspace
from memory_core.relay.jobs import Checked
from memory_core.relay.messages import Ruling
from memory_core.rules import book, enforcing
from memory_core.rules.book import Firing, Rule
from memory_core.rules.enforcing import Placed
from memory_core.rules.pattern import Call


def ruling(workspace: Workspace, event: Checked) -> Ruling | None:
    conversation = book.conversation_of(workspace.session, event.agent)
    here = {workspace.session, conversation}
    armed = [placed for placed in enforcing.in_force(workspace) if here.isdisjoint(placed.rule.quiet_in)]
    inputs = [event.input]
    if event.as_written not in (None, event.input):
        inputs.insert(0, event.as_written or {})
    calls = [Call(event.tool, given, str(workspace.top or ""), event.cwd, is_live=True) for given in inputs]

    standing = []
    for placed in enforcing.broken_by(armed, calls):
        if stopped := _insisted_on(placed, calls[0], event):
            _note(placed, partial(_giving_way, stopped, conversation))
        else:
            standing.append(placed)

    decision = enforcing.decide(standing)
    if decision is None:
        return None
    firing = Firing(
        action=decision.action,
        call=calls[0].summary if attendance.is_kept(workspace.transcript) else "",
        call_id=event.id,
        transcript=str(workspace.transcript or ""),
        is_subagent=bool(event.agent),
    )
    for placed in decision.rules:
        _note(placed, lambda rule: rule.firing(firing))
    return Ruling(decision="deny" if decision.action == "remind" else "ask", reason=decision.text)


def _insisted_on(placed: Placed, call: Call, event: Checked) -> str | None:
    """The id of the call that this one repeats, if the rule has just stopped that, in this turn or the last."""
    for failed in event.just_failed if event.turns_since <= 1 else ():
        if enforcing.was_reminded_of(placed, failed.error) and call.repeats(Call(failed.tool, failed.input)):
            return failed.id
    return None


def _giving_way(stopped: str, conversation: str, rule: Rule) -> Rule:
    return rule.quieted(conversation).concluding(stopped, "went ahead")


def _note(placed: Placed, change: Callable[[Rule], Rule]) -> None:
    """The ruling stands even if the disk takes no note of it."""
    with failures.going_on("A rule's firing was not noted"):
        book.change_rule(placed.folder, placed.rule.id, change)
