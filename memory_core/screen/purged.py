"""The question about what we still hold for a project whose directory has gone, and its button."""

from pathlib import Path

from memory_core.actions import retention
from memory_core.actions.retention import LeftOver
from memory_core.base.text import count, one_line
from memory_core.claude.workspace import Workspace
from memory_core.screen import bands
from memory_core.screen.buttons import Outcome
from memory_core.screen.view import Band, Button, Press


def question_band(workspace: Workspace, left: LeftOver) -> Band:
    parts = [
        count(left.archived, "archived memory", "archived memories") if left.archived else "",
        count(left.rules, "rule") if left.rules else "",
        count(left.requests, "waiting request") if left.requests else "",
    ]
    project = one_line(str(left.project or left.folder.parent))
    press = Press(folder=str(workspace.folder), verb="delete-left-over", file=str(left.folder), slot="purged")
    kept = ", ".join(filter(None, parts))
    return bands.asking(
        "purged",
        f"{Path(project).name} was purged or renamed. Delete its {kept}?",
        Button(key="purged-delete", label="Delete", press=press),
        more=[f"Claude Code's directory for {project} has gone. dream-pass keeps these unless you delete them."],
    )


def delete(workspace: Workspace, press: Press) -> Outcome:
    retention.delete_left_over(Path(press.file))
    return Outcome(notices=["What dream-pass still had of that project has been deleted."])
