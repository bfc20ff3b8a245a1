"""What must hold before a dream's changes are made, whether they are fresh or come from a preview."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from memory_core.base.errors import BusyError
from memory_core.claude import auto_dream
from memory_core.claude.workspace import Workspace
from memory_core.folder.names import INDEX, fold
from memory_core.folder.snapshot import Snapshot, require_index
from memory_core.store import folder_secrets
from memory_core.store.folder import Store


@contextmanager
def opened_for_dream(
    workspace: Workspace, *, is_preview: bool = False, may_start_one: Callable[[], bool] = lambda: False
) -> Iterator[tuple[Store, Snapshot]]:
    """Memory is on, there is an index, and no other dream is at work. A preview writes nothing, so it shares.

    If there is no index, it is asked whether the dream `may_start_one`, having something to put there.
    """
    workspace.require_memory_on()
    store = Store.of(workspace)
    is_new = False
    if not (workspace.folder / INDEX).is_file():  # Either there is none, or a commit has it aside.
        snapshot = store.read()
        folder_secrets.know(store.folder, snapshot)
        is_new = fold(INDEX) not in snapshot.spellings and INDEX not in snapshot.skipped and may_start_one()
        if not is_new:
            require_index(snapshot)
    with ExitStack() as stack:
        if not is_preview:
            if auto_dream.is_dreaming(store.folder):
                raise BusyError("Claude Code's own auto-dream is at work in this folder, so this dream was skipped.")
            stack.enter_context(store.lease())
        snapshot = store.read()
        if not is_new:
            require_index(snapshot)
        folder_secrets.know(store.folder, snapshot)
        yield store, snapshot
