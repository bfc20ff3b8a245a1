"""The question about what we still hold for a project whose directory has gone, and its button."""

from pathlib import Path

from memory_core.actions import retention
from memory_core.actions.retention import LeftOver
from memory_core.base.text import count, one_line
from memory_core.claude.workspace import Workspace
from memory_core.screen.buttons import Outcome
from memory_core.screen.view import Band, Button, Press, line, row


def question_band(workspace: Workspace, left: LeftOver) -> Band:
    parts = [
        count(left.archived, "archived memory", "archived memories") if left.archived else "",
        count(left.rules, "rule") if left.rules else "",
        count(left.requests, "waiting request") if left.requests else "",
    ]
    project = one_line(str(left.project or left.folder.parent))
    press = Press(folder=str(workspace.folder), verb="delete-left-over", file=str(left.folder), slot="purged")
    return Band(
        slot="purged",
        rows=[
            line(f"Claude Code's directory for {project} has been purged or renamed.", "suggestion"),
            line(f"dream-pass still holds this of it: {', '.join(filter(None, parts))}."),
            row(Button(key="purged-hide", label="Keep"), Button(key="purged-delete", label="Delete", press=press)),
        ],
    )


def delete(workspace: Workspace, press: Press) -> Outcome:
    retention.delete_left_over(Path(press.file))
    return Outcome(notices=["What dream-pass still held of that project has been deleted."])
