"""The relay's part in rules: which calls to pass to Python, and the answer about each one that it passes.

The rules' own modules are imported late, so that the jobs of someone who has no rule do not pay for them.
"""

from contextlib import suppress

from memory_core.base import failures
from memory_core.base.errors import DreamPassError
from memory_core.claude.workspace import Workspace
from memory_core.relay.jobs import Checked
from memory_core.relay.messages import Ruling, Watch
from memory_core.rules import places
from memory_core.screen import bands
from memory_core.screen.view import Band


def watch(workspace: Workspace) -> list[Watch | Band]:
    """If the rules cannot be read, no call is watched and the user is told."""
    if workspace.location.off or not places.may_have_rules(workspace):
        return [Watch()]
    from memory_core.rules import book, deciding, in_force, sieve

    try:
        rules = in_force.rules(workspace)
    except (DreamPassError, OSError) as error:
        return _unreadable(error)
    with suppress(DreamPassError, OSError):  # The relay's list of tools may have been lost or damaged.
        book.publish_tools()
    return [Watch(sieves=tuple(each for placed in rules for each in sieve.of(placed.rule)), mark=deciding.MARK)]


def after_turn(workspace: Workspace) -> list[Watch | Band]:
    """Note what Claude did next while the transcript is still there. Claude Code deletes it after 30 days."""
    if workspace.transcript and places.may_have_rules(workspace):
        from memory_core.rules import in_force, outcomes

        with suppress(DreamPassError, OSError):
            for placed in in_force.rules(workspace):
                outcomes.up_to_date(placed, only_in=workspace.transcript)
    return watch(workspace)


def check(workspace: Workspace, event: Checked) -> list[Ruling | Watch | Band]:
    """With no ruling, the host's own verdict stands."""
    from memory_core.rules import deciding, firings, in_force, replay
    from memory_core.rules.pattern import Call

    if workspace.location.off:
        return []
    try:
        rules = in_force.rules(workspace)
    except (DreamPassError, OSError) as error:
        return [*_unreadable(error)]
    call = Call(event.tool, event.input, replay.top_of(event.cwd, str(workspace.top or "")))
    decision = deciding.decide(rules, call, event.heard)
    if decision is None:
        return []
    firing = firings.Firing(
        action=decision.action,
        call=call.summary,
        call_id=event.id,
        transcript=str(workspace.transcript or ""),
        is_subagent=event.is_subagent,
    )
    for placed in decision.rules:
        with suppress(DreamPassError, OSError):  # The rule holds even if it cannot be counted.
            firings.note(placed.folder, placed.rule.id, firing)
    if decision.action == "remind":
        return [Ruling(decision="deny", reason=decision.text)]
    return [Ruling(decision="ask", reason=decision.text)]


def _unreadable(error: Exception) -> list[Watch | Band]:
    return [Watch(), bands.saying("notice", f"Memory: no rule is enforced. {failures.explain(error)}", "warning")]
