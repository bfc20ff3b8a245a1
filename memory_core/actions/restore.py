"""Bringing something back from the archive, into the folder and the index."""

from collections.abc import Sequence
from itertools import count

from memory_core.actions import Done, naming
from memory_core.base import damage
from memory_core.base.errors import FolderError, UsageError
from memory_core.base.secrets import mask
from memory_core.base.text import one_line
from memory_core.changes import listing
from memory_core.changes.archiving import Archived
from memory_core.changes.change import Change
from memory_core.changes.runs import ChangedFile, Draft, Run, Write
from memory_core.claude.workspace import Workspace
from memory_core.folder import index, names, resolve
from memory_core.folder.index import mentions, overflow
from memory_core.folder.index.mentions import Mention
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot
from memory_core.store import archive
from memory_core.store.commit import door
from memory_core.store.folder import Store


def restore(workspace: Workspace, typed: str) -> Done:
    """The newest copy of the memory or, if only index lines about it were archived, those."""
    store = Store.of(workspace)
    door.look(store)
    _called(typed, store)  # If there is none, say so before anything is created in the folder.
    run = Run(kind="restore", session=workspace.session)
    with store.locked():
        copies = _called(typed, store)
        memories = [copy for copy in copies if copy.text is not None]
        if memories:
            done = door.commit(store, lambda snapshot: Draft(run, _memory_back(memories[0], snapshot)))
            # The user wants it, so no dream is to remove it again while it stays as it is.
            removal = Change(
                kind="removed", file=done.files[0].file, bases={done.files[0].file: memories[0].note.digest}
            )
            store.vetoes.update(lambda vetoes: vetoes.declining({removal.mark("dream"): removal.label}))
        else:
            done = door.commit(store, lambda snapshot: Draft(run, _words_back(copies, snapshot)))
        archive.release(store, memories[:1] or copies)
    return Done(store.folder, done)


def _called(typed: str, store: Store) -> list[Archived]:
    snapshot = store.read()
    everything = archive.listed(store, snapshot)
    labels = naming.labels_of(everything)
    found = resolve.match(typed, labels, store.folder)
    here = resolve.match(typed, resolve.labels_in(snapshot), store.folder)
    damaged = archive.damaged(store)
    # A whole name comes before a part, or `restore data`, typed twice, would bring back data_model too.
    if found.is_exact or (found.files and not here.is_exact):
        name = resolve.only_one(typed, found.files)
        for path in damaged:
            damage.tell(f"{path} is damaged, and may have held a newer copy of {name}.")
        return [each for each in everything if each.file == name]
    shown = one_line(mask(typed), 200)
    if damaged:
        raise FolderError(f"Nothing called {shown} can be read from the archive. {damaged[0]} is damaged.")
    near = resolve.did_you_mean(resolve.nearly(typed, labels))
    if len(here.files) == 1:
        raise UsageError(f"{here.files[0]} is in the folder, not in the archive.{near}")
    raise UsageError(f"Nothing called {shown} is in the archive. `list --archived` shows what is.{near}")


def _memory_back(copy: Archived, snapshot: Snapshot) -> list[Write]:
    name = _free_name(copy.file, snapshot)
    why = "" if name == copy.file else f"{copy.file} is in use, so this has another name"
    changed = ChangedFile(file=name, action="restored", why=why, groups=(0,))
    change = Change(kind="added", file=name)
    after = snapshot.with_saved({name: copy.text})
    if name == copy.file:
        # A copy that an older version made knows only which index it was.
        after = mentions.put_back(copy.note, copy.spots or [Mention(index=copy.index, content=copy.entry)], after)
        for entry in index.entries(copy.entry):
            change = Change(kind="indexed", file=name, title=entry.title, hook=entry.hook)
    index_writes = listing.in_step(snapshot, after, [change], "save")
    return [Write(changed, None, copy.note.text, copy.mtime_ns, copy.mode, like=copy.text), *index_writes]


def _free_name(name: str, snapshot: Snapshot) -> str:
    """An archive may come from another machine, so its names are not trusted to stay in the folder."""
    parts = name.replace("\\", "/").split("/")
    is_linked = any("/".join(parts[:depth]) in snapshot.others for depth in range(1, len(parts)))
    if is_linked or parts[0].endswith(":") or any(not part or part.startswith(".") for part in parts):
        raise FolderError(f"{name} is in the archive, and is no path inside the folder.")
    if names.fold(name) not in snapshot.spellings:
        return name
    candidates = (names.restored_as(name, number) for number in count(1))
    return next(each for each in candidates if names.fold(each) not in snapshot.spellings)


def _words_back(copies: Sequence[Archived], snapshot: Snapshot) -> list[Write]:
    if INDEX in snapshot.skipped:
        raise FolderError(f"{INDEX} is left alone because {snapshot.skipped[INDEX]}.")
    after = snapshot
    for copy in reversed(copies):
        source = copy.index if copy.index in snapshot.indexes else INDEX
        if source in snapshot.notes and snapshot.notes[source].has_conflict_markers:
            raise FolderError(f"{source} has git conflict markers. Resolve them first.")
        line = index.tidied(copy.entry, source, Links(snapshot), is_worth_keeping=lambda _: True)
        after = after.with_texts({source: index.appended(after.text(source) or "", [line])})
    return listing.writes_for(snapshot, after.with_texts(overflow.fit(after)))
