"""The first use in a project: what we found there, said once."""

from dataclasses import dataclass, replace

from memory_core.base.text import size
from memory_core.claude.workspace import Workspace
from memory_core.folder import loading
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.store.folder import Store
from memory_core.store.local import activity


@dataclass(frozen=True)
class Found:
    memories: int
    bytes: int
    is_index_cut: bool = False
    out_of_reach: int = 0


def first_look(workspace: Workspace, *, has_recall: bool = False) -> Found | None:
    """None if the user has been told before, or has used the plugin here already."""
    store = Store.of(workspace)
    if activity.is_welcomed(workspace.folder) or next(iter(store.history), None):
        return None
    snapshot = store.read()
    activity.of(workspace.folder).set(is_welcomed=True)
    found = Found(len(snapshot.memories), sum(size(note.saved) for note in snapshot.memories.values()))
    if has_recall:  # Claude Code then loads no index, so its faults hide nothing.
        return found
    return replace(
        found,
        is_index_cut=not loading.measure(snapshot.saved(INDEX) or "").fits(),
        out_of_reach=len(snapshot.memories.keys() - Links(snapshot).reachable()),
    )
