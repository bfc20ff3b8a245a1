"""`forget`: remove a memory for good."""

from dream_pass.commands import Output, memory_called
from memory_core.errors import UsageError
from memory_core.store import forget as eraser
from memory_core.store.folder import Store
from memory_core.workspace import Workspace


def target(workspace: Workspace, typed: str) -> str:
    """A memory, or one that is gone from the folder and still in the backups."""
    store = Store.of(workspace)
    snapshot = store.read()
    try:
        name = memory_called(typed, snapshot)
    except UsageError:
        if typed not in snapshot.notes and typed not in snapshot.others and eraser.has_copies(store, typed):
            return typed
        raise
    if snapshot.memories[name].is_locked:
        raise UsageError(f"{name} is locked. Unlock it first.")
    return name


def question(name: str) -> str:
    return f"Forget {name} for good, with its index entry and its copies in our backups? This cannot be undone."


def forget(workspace: Workspace, name: str) -> Output:
    store = Store.of(workspace)
    eraser.forget(store, name, workspace.session)
    rows = [f"{name} is forgotten: the memory, its entry and its copies in our backups."]
    others = (store.directory / past.run.id / name for past in store.history if past.run.kind == "legacy")
    rows += [f"The JavaScript mod's copy is still at {path}" for path in others if path.exists()]
    return Output("\n".join(rows))
