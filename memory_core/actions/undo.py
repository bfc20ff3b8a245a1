"""Taking a run back, and taking that back."""

from memory_core.actions import Done, naming
from memory_core.base.text import count
from memory_core.claude.workspace import Workspace
from memory_core.folder import resolve
from memory_core.store.commit import door
from memory_core.store.folder import Store
from memory_core.store.runs import undo as reversing


def undo(workspace: Workspace, run_id: str = "", file: str = "") -> Done:
    """The named run, or else the last dream that stands: all of it, or the change to one file."""
    stores = [Store.of(each) for each in workspace.both()]
    for store in stores:
        door.look(store)
    store = next((store for store in stores if run_id and store.history.has(run_id)), stores[0])
    if file:
        file = _file_called(file, store, run_id)
    return Done(store.folder, reversing.undo(store, run_id, file, workspace.session))


def passed_over(workspace: Workspace, done: Done) -> list[str]:
    """A sentence, if a plain undo reached past later runs."""
    later = reversing.passed_over(Store.of(workspace), done.run) if done.run.id else []
    if not later:
        return []
    return [
        f"This undo passed over {count(len(later), 'later run')}. "
        f"The latest is {reversing.described(later[0])}, which `undo --id {later[0].id}` takes back."
    ]


def undo_save(workspace: Workspace) -> Done:
    """This conversation's last save or, if it has made none, the folder's."""
    return Done(workspace.folder, reversing.undo_save(Store.of(workspace), workspace.session))


def redo(workspace: Workspace) -> Done:
    return Done(workspace.folder, reversing.redo(Store.of(workspace), workspace.session))


def _file_called(typed: str, store: Store, run_id: str) -> str:
    """The file that a title or a part means, in the folder or taken out of it by the run, or by any run."""
    snapshot = store.read()
    runs = [store.history.find(run_id)] if run_id else store.history
    touched = dict.fromkeys(changed.file for past in runs for changed in past.run.files)
    if resolve.files_called(typed, [*touched, *snapshot.notes], store.folder):
        return typed
    memories = [name for name in touched if name not in snapshot.indexes]
    fitting = resolve.match(typed, naming.labels_for([*memories, *snapshot.memories], store, snapshot), store.folder)
    return resolve.only_one(typed, fitting.files) if fitting.files else typed
