"""Switching saving on and off, and finding out who saves now."""

import os
from collections.abc import Sequence
from pathlib import Path

from memory_core.base.errors import FolderError
from memory_core.claude.who_saves import WhoSaves, decide
from memory_core.claude.workspace import Workspace
from memory_core.folder import snapshot
from memory_core.folder.names import INDEX
from memory_core.llm import spending
from memory_core.store.folder import Store
from memory_core.store.local import switch
from memory_core.store.waiting import queue


def switch_saving(workspace: Workspace, *, is_on: bool) -> None:
    switch.of(workspace.folder).set(is_on=is_on, is_lost=False)


def who_saves(
    workspace: Workspace, *, is_attended: bool = True, plan_usage: Sequence[float] = (), is_denied: bool = False
) -> WhoSaves:
    off = why_off(workspace)
    obstacle = failure = None
    if not off:
        obstacle = why_unable(workspace.folder) or spending.pause(workspace.options.daily_tokens, plan_usage)
        failure = queue.why_failing(workspace.folder)
    may_exit_first = not (is_attended or workspace.options.waits)
    return decide(off=off, is_denied=is_denied, obstacle=obstacle, failure=failure, may_exit_first=may_exit_first)


def why_off(workspace: Workspace) -> str | None:
    """Why no turn is saved, not even on request."""
    if workspace.location.off:
        return f"auto-memory is switched off ({workspace.location.off})"
    if "memoryFork" in workspace.options.from_variables:
        return None if workspace.options.memory_fork else "MEMORY_FORK switches it off"
    switched = switch.of(workspace.folder).load()
    if switched.is_lost:
        return switch.LOST
    is_on = switched.is_on
    if is_on is None:
        return None if workspace.options.memory_fork else "the memoryFork option is off"
    return None if is_on else "`/memory-fork off` was typed for this folder"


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
