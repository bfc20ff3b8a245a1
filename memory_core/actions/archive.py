"""Taking a memory out of the folder and the index, into the archive."""

from memory_core.actions import Done, naming
from memory_core.changes import listing
from memory_core.changes.change import Change
from memory_core.changes.runs import ChangedFile, Draft, Run, Write
from memory_core.claude.workspace import Workspace
from memory_core.folder.resolve import memory_called
from memory_core.folder.snapshot import Snapshot
from memory_core.store.commit import door
from memory_core.store.folder import Store


def archive(workspace: Workspace, typed: str) -> Done:
    store = Store.of(workspace)
    name = naming.in_folder(typed, store, store.read()).name

    def decide(snapshot: Snapshot) -> Draft:
        note = snapshot.memories[memory_called(name, snapshot)]
        removal = Write(ChangedFile(file=name, action="archived", why="you archived it", groups=(0,)), note, None)
        after = snapshot.with_texts({name: None})
        index_writes = listing.in_step(snapshot, after, [Change(kind="removed", file=name)], "save")
        return Draft(Run(kind="archive", session=workspace.session), [removal, *index_writes])

    return Done(store.folder, door.commit(store, decide))
