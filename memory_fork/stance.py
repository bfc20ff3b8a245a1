"""Whether we save, and so whether Claude is held back from saving."""

import os
from pathlib import Path

from memory_core import snapshot, spending, state
from memory_core.errors import FolderError
from memory_core.names import INDEX
from memory_core.prompts import Prompt
from memory_core.relay.jobs import Facts
from memory_core.store.folder import Store
from memory_core.store.records import Record
from memory_core.values import Stored
from memory_core.workspace import Workspace

SECTION = Prompt.load(__file__, "section").text.strip()
RELEASE = Prompt.load(__file__, "release").text.strip()
REFUSAL = Prompt.load(__file__, "refusal").text.strip()


class Switch(Stored):
    """`/memory-fork on` and `off`, for one folder."""

    is_on: bool | None = None


def switch(folder: Path) -> Record[Switch]:
    return Record(state.of_folder(folder, "switch.json"), Switch)


def why_off(workspace: Workspace) -> str | None:
    """Why no turn is saved, not even on request."""
    if workspace.location.off:
        return f"auto-memory is switched off ({workspace.location.off})"
    if os.environ.get("MEMORY_FORK", "").strip():
        return None if workspace.options.memory_fork else "MEMORY_FORK switches it off"
    is_on = switch(workspace.folder).load().is_on
    if is_on is None:
        return None if workspace.options.memory_fork else "the memoryFork option is off"
    return None if is_on else "`/memory-fork off` was typed for this folder"


def why_paused(workspace: Workspace, facts: Facts) -> str | None:
    """Why only a plain request is saved."""
    return spending.pause(workspace.options.daily_tokens, facts.plan_usage)


def why_unable(folder: Path) -> str | None:
    store = Store(folder)
    try:
        if os.path.lexists(folder / INDEX):
            snapshot.read_note(INDEX, folder / INDEX)
    except (FolderError, OSError) as error:
        return f"{INDEX} is left alone because {error}"
    try:
        store.inbox.load()
        store.vetoes.load()
    except FolderError as error:
        return str(error).rstrip(".")
    nearest = next(path for path in [folder, *folder.parents] if path.exists())
    return None if os.access(nearest, os.W_OK) else "the memory folder is read-only"


def obstacle(workspace: Workspace, facts: Facts) -> str | None:
    return why_off(workspace) or why_unable(workspace.folder) or why_paused(workspace, facts)


def holds_claude_back(workspace: Workspace, facts: Facts) -> bool:
    """Only while we can really save. A headless host may exit before a save lands, unless it waits."""
    return (facts.is_interactive or workspace.options.wait) and obstacle(workspace, facts) is None
