"""Where rules are kept. Most people have none, and their jobs find that out here, without importing the rest."""

from pathlib import Path

from memory_core.base import state
from memory_core.claude.workspace import Workspace

BOOK = "rules.json"


def book(folder: Path) -> Path:
    return state.of_folder(folder, BOOK)


def everywhere() -> Path:
    return state.directory() / "rules-everywhere.json"


def files_for(workspace: Workspace) -> list[Path]:
    """A rule that begins to hold here changes one of these."""
    return [*(book(each.folder) for each in workspace.both()), everywhere()]


def may_have_rules(workspace: Workspace) -> bool:
    return any(path.exists() for path in files_for(workspace))
