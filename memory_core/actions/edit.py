"""Recording what the user made of a memory in an editor."""

from memory_core.actions import Done, naming
from memory_core.base import secrets
from memory_core.base.errors import FolderError
from memory_core.base.text import lines, one_line
from memory_core.changes import listing
from memory_core.changes.change import Change
from memory_core.changes.runs import ChangedFile, Draft, Run, Write
from memory_core.claude.workspace import Workspace
from memory_core.folder import index, resolve
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store.commit import door
from memory_core.store.folder import Store


def to_edit(workspace: Workspace, typed: str) -> Note:
    """A memory or, by its file's name, an index. A lock keeps out dreams and saves, not the user."""
    store = Store.of(workspace)
    snapshot = store.read()
    if found := resolve.files_called(typed, snapshot.indexes, snapshot.folder):
        return snapshot.notes[resolve.only_one(typed, found)]
    return naming.in_folder(typed, store, snapshot)


def edit(workspace: Workspace, opened: Note, saved: str) -> Done:
    """`opened` is the note as the editor was given it. No lock was held meanwhile, so it may have changed."""
    text = Note(opened.name, saved).text
    if not text.strip():
        raise FolderError("The text is empty, so nothing was changed. To remove a memory, use `archive` or `forget`.")
    if kind := _new_secret(opened.text, text):
        raise FolderError(f"The new text holds what looks like {kind}, so nothing was changed.")

    def decide(snapshot: Snapshot) -> Draft:
        run = Run(kind="edit", session=workspace.session)
        name = opened.name
        if saved in {opened.saved, snapshot.saved(name)}:
            return Draft(run, [])
        if snapshot.saved(name) != opened.saved:
            raise FolderError(
                f"{name} was changed by something else while you were editing, and stays as that left it."
            )
        if opened.is_index:
            changed = ChangedFile(file=name, action="index", why="you edited it")
            return Draft(run, [Write(changed, snapshot.notes[name], text, like=saved)], is_wanted_gone=True)
        changed = ChangedFile(file=name, action="rewritten", why="you edited it", groups=(0,))
        after = snapshot.with_texts({name: text})
        index_writes = listing.in_step(snapshot, after, _for_the_index(snapshot.notes[name], snapshot), "save")
        return Draft(run, [Write(changed, snapshot.notes[name], text, like=saved), *index_writes], is_wanted_gone=True)

    return Done(workspace.folder, door.commit(Store.of(workspace), decide))


def _for_the_index(old: Note, snapshot: Snapshot) -> list[Change]:
    """A hook follows the description only if it was the description. Any other is the user's own wording."""
    known = Links(snapshot)
    listed = [index.listed(note.text, source, known) for source, note in snapshot.indexes.items()]
    hooks = {entries[old.name].hook for entries in listed if old.name in entries}
    description = one_line(secrets.mask(old.description))
    if all(hook == description or (hook.endswith("…") and description.startswith(hook[:-1])) for hook in hooks):
        return [Change(kind="rewritten", file=old.name)]
    if len(hooks) == 1 and all(hooks):
        return [Change(kind="rewritten", file=old.name, hook=hooks.pop())]
    return []


def _new_secret(before: str, after: str) -> str | None:
    """A secret that was there already must not stand in the way of an edit, which may be taking out another."""
    if not secrets.kind_in(before):
        return secrets.kind_in(after)
    known = set(lines(before))
    return secrets.kind_in("".join(line for line in lines(after) if line not in known))
