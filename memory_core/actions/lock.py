"""Locking and unlocking. No dream or save changes a memory that has `locked: true`."""

from dataclasses import dataclass

from memory_core.actions import naming
from memory_core.changes.runs import ChangedFile, Draft, Run, Write
from memory_core.claude.workspace import Workspace
from memory_core.folder import frontmatter
from memory_core.folder.resolve import memory_in_file
from memory_core.folder.snapshot import Snapshot
from memory_core.store.commit import door
from memory_core.store.folder import Store


@dataclass(frozen=True)
class Locked:
    name: str
    was_so_already: bool


def set_lock(workspace: Workspace, typed: str, *, is_locked: bool) -> Locked:
    store = Store.of(workspace)
    name = naming.in_folder(typed, store, store.read()).name

    def decide(snapshot: Snapshot) -> Draft:
        note = snapshot.memories[memory_in_file(name, snapshot)]
        run = Run(kind="lock", session=workspace.session)
        if note.is_locked == is_locked:
            return Draft(run, [])
        if is_locked:
            changed, text = ChangedFile(file=name, action="locked"), frontmatter.put(note.text, "locked", "true")
        else:
            changed, text = ChangedFile(file=name, action="unlocked"), frontmatter.drop(note.text, "locked")
        return Draft(run, [Write(changed, note, text, note.mtime_ns)])

    return Locked(name, was_so_already=not door.commit(store, decide).files)
