"""What must hold before a dream's changes are made, whether they are fresh or come from a preview."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from memory_core.base.errors import BusyError
from memory_core.claude import auto_dream
from memory_core.claude.workspace import Workspace
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot, require_index
from memory_core.store import folder_secrets
from memory_core.store.folder import Store


@contextmanager
def opened_for_dream(workspace: Workspace, *, is_preview: bool = False) -> Iterator[tuple[Store, Snapshot]]:
    """Memory is on, there is an index, and no other dream is at work. A preview writes nothing, so it shares."""
    workspace.require_memory_on()
    store = Store.of(workspace)
    folder_secrets.know(store.folder)
    if not (workspace.folder / INDEX).is_file():  # Either there is none, or a commit has it aside.
        require_index(store.read())
    with ExitStack() as stack:
        if not is_preview:
            if auto_dream.is_dreaming(store.folder):
                raise BusyError("Claude Code's own auto-dream is at work in this folder, so this dream was skipped.")
            stack.enter_context(store.lease())
        snapshot = store.read()
        require_index(snapshot)
        yield store, snapshot
