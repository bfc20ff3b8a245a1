"""`lock` and `unlock`: no dream or save changes a memory that has `locked: true`."""

from dream_pass.commands import Output, memory_called
from memory_core import frontmatter
from memory_core.runs import Draft, Run, Touch, Write
from memory_core.snapshot import Snapshot
from memory_core.store.folder import Store
from memory_core.workspace import Workspace


def set_lock(workspace: Workspace, typed: str, *, is_locked: bool) -> Output:
    store = Store.of(workspace)
    name = memory_called(typed, store.read())

    def decide(snapshot: Snapshot) -> Draft:
        note = snapshot.memories[memory_called(name, snapshot)]
        run = Run(kind="lock", session=workspace.session)
        if note.is_locked == is_locked:
            return Draft(run, [])
        text = frontmatter.put(note.text, "locked", "true") if is_locked else frontmatter.drop(note.text, "locked")
        return Draft(
            run,
            [Write(Touch(file=name, action="locked" if is_locked else "unlocked"), note, text, note.mtime_ns)],
        )

    already = "now" if store.commit(decide).files else "already"
    return Output(f"{name} is {already} {'locked: no dream or save will change it' if is_locked else 'unlocked'}.")
