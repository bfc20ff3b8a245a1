"""Removing a memory for good."""

from dataclasses import dataclass
from pathlib import Path

from memory_core.actions import Done
from memory_core.base.errors import UsageError
from memory_core.claude.workspace import Workspace
from memory_core.folder.resolve import memory_in_file
from memory_core.store import forget as eraser
from memory_core.store.folder import Store


@dataclass(frozen=True)
class Forgotten:
    name: str
    done: Done
    # The JavaScript mod's copies, which are not ours to delete.
    leftovers: list[Path]


def target(workspace: Workspace, typed: str) -> str:
    """A memory, or one that is gone from the folder and still in the backups."""
    store = Store.of(workspace)
    snapshot = store.read()
    try:
        name = memory_in_file(typed, snapshot)
    except UsageError:
        if typed not in snapshot.notes and typed not in snapshot.others and eraser.has_copies(store, typed):
            return typed
        raise
    if snapshot.memories[name].is_locked:
        raise UsageError(f"{name} is locked. Unlock it first.")
    return name


def forget(workspace: Workspace, typed: str) -> Forgotten:
    name = target(workspace, typed)
    store = Store.of(workspace)
    run = eraser.forget(store, name, workspace.session)
    copies = [store.directory / past.run.id / name for past in store.history if past.run.kind == "legacy"]
    return Forgotten(name, Done(store.folder, run), [path for path in copies if path.exists()])
