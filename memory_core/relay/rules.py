"""The relay's part in rules: which calls to pass to Python, and the answer about each one that it passes.

The rules' own modules are imported late, so that the jobs of someone who has no rule do not pay for them.
"""

from pathlib import Path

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
    if workspace.location.off:
        return [Watch()]
    files = places.files_for(workspace)
    # Before the rules are read, so that a change in between is not missed.
    nothing = Watch(files=tuple(map(str, files)), as_of_ms=max(map(_modified_ms, files)))
    if not places.may_have_rules(workspace):
        return [nothing]
    from memory_core.relay import sieves
    from memory_core.rules import enforcing

    try:
        found = tuple(each for placed in enforcing.in_force(workspace) for each in sieves.of(placed.rule))
    except (DreamPassError, OSError) as error:
        return [nothing, _unreadable(error)]
    return [nothing.but(sieves=found, top=str(workspace.top or ""))]


def after_turn(workspace: Workspace) -> list[Watch | Band]:
    """Note what Claude did next while the transcript is still there. Claude Code deletes it after 30 days."""
    if workspace.transcript and places.may_have_rules(workspace):
        from memory_core.rules import enforcing, outcomes

        with failures.going_on("What came of the rules could not be noted"):
            for placed in enforcing.in_force(workspace):
                outcomes.up_to_date(placed, only_in=workspace.transcript)
    return watch(workspace)


def check(workspace: Workspace, event: Checked) -> list[Ruling | Watch | Band]:
    """With no ruling, the host's own verdict stands."""
    from memory_core.relay import checking

    if workspace.location.off:
        return []
    try:
        ruling = checking.ruling(workspace, event)
    except (DreamPassError, OSError):
        return [*watch(workspace)]  # It says why the rules cannot be read.
    return [*filter(None, [ruling]), *watch(workspace)]


def news(workspace: Workspace) -> list[Watch | Band]:
    """Tell of each rule that no longer holds, or holds again. One that is suspended waits in the band."""
    if workspace.location.off or not places.may_have_rules(workspace):
        return []
    from memory_core.actions import rules

    if not rules.tell_of_changes(workspace):
        return []
    return [*watch(workspace), *bands.standing(workspace)]


def _modified_ms(path: Path) -> int:
    """Rounded up, since the relay's is not whole."""
    try:
        return path.stat().st_mtime_ns // 1_000_000 + 1
    except OSError:
        return 0


def _unreadable(error: Exception) -> Band:
    return bands.saying("notice", f"Memory: no rule is enforced. {failures.explain(error)}", "warning")
