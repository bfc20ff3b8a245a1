"""Removing a memory for good, and saying where it can still be found."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from memory_core.actions import Done, naming
from memory_core.base import limits, sentences
from memory_core.base.errors import DreamPassError, FolderError, UsageError
from memory_core.claude.workspace import Workspace
from memory_core.folder import resolve
from memory_core.folder.names import BACKUP
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store import archive, personal
from memory_core.store.commit import door, last_seen
from memory_core.store.erasing import memory
from memory_core.store.erasing.memory import Erased, Reach
from memory_core.store.erasing.owed import Owed
from memory_core.store.folder import Store
from memory_core.store.local import belonging


@dataclass(frozen=True)
class Forgotten:
    name: str
    done: Done
    # A sentence for each thing that went with it, and for each other place where it can still be found.
    notices: list[str]
    # False if a file of ours may still hold it.
    is_whole: bool


def target(workspace: Workspace, typed: str) -> str:
    """A memory, or one that is gone from the folder and still in the archive or the backups.

    Forgetting cannot be undone, so it takes a file's name. A part will do for one that the user has had Claude forget.
    """

    store = Store.of(workspace)
    door.look(store)
    snapshot = store.read()
    try:
        name = resolve.memory_in_file(typed, snapshot)
    except UsageError:
        if resolve.files_called(typed, [*snapshot.notes, *snapshot.others], store.folder):
            raise
        if memory.last_copy(store, typed):
            return typed
        if archived := resolve.files_called(typed, {each.file for each in archive.listed(store)}, store.folder):
            return resolve.only_one(typed, sorted(archived))
        if gone := _by_a_part_of_its_name(typed, store, snapshot):
            return gone
        raise
    if snapshot.memories[name].is_locked:
        raise UsageError(f"{name} is locked. Unlock it first.")
    return name


def _by_a_part_of_its_name(typed: str, store: Store, snapshot: Snapshot) -> str | None:
    archived = naming.gone(store, snapshot)
    labels = {note.name: resolve.labels_of(note) for note in _told_to_forget(store, snapshot, archived)}
    spoken = resolve.match(typed, labels, store.folder)
    in_archive = resolve.match(typed, naming.labels_of(archived.values()), store.folder).files
    others = [*resolve.matches(typed, snapshot), *(f"the archived {name}" for name in in_archive if name not in labels)]
    if len(spoken.files) == 1 and (spoken.is_exact or not others):
        return spoken.files[0]
    if spoken.files or in_archive:
        meant = resolve.did_you_mean([*others, *(f"the deleted {name}" for name in spoken.files)])
        raise UsageError(f"{resolve.no_such(typed, snapshot)}{meant} Give the file's name.") from None
    return None


def _told_to_forget(store: Store, snapshot: Snapshot, archived: Collection[str]) -> Iterator[Note]:
    """Their last copies. Unless the user asked for it, what a save deletes goes to the archive."""
    owed = Owed(store.folder, "spoken")
    for past in store.history:
        deleted = {each.file for each in past.standing if each.action == "removed"} - snapshot.notes.keys()
        if deleted and not owed.marks_of(past.run):
            deleted = deleted.difference(archived) if past.run.kind == "save" else set()
        if deleted:
            yield from (Note(name, text) for (_, name), text in store.history.copies(past.run, deleted).items())


def warnings(workspace: Workspace, name: str) -> list[str]:
    """A sentence for each other thing that would go or be cut. Every front end shows them before it asks."""

    store = Store.of(workspace)
    reach = memory.reach_of(store, name, store.read())
    left_by_moves = dict.fromkeys(old.folder for old, _ in _left_by_moves(store, reach))
    said = [f"Its copy in {folder}, which a move left, goes too." for folder in left_by_moves]
    return [*_from_the_archive(reach, is_done=False), *said]


def forget(workspace: Workspace, typed: str) -> Forgotten:

    name = target(workspace, typed)
    store = Store.of(workspace)
    with store.locked():
        return erase(workspace, store, memory.reach_of(store, name, store.read()))


def erase(workspace: Workspace, store: Store, reach: Reach) -> Forgotten:
    """For one who has held the store's lock since the reach was worked out."""
    from memory_core.actions import rules  # Late, since every button imports this file.

    notices = []
    # These find what is the memory's through the history, so they come before it is scrubbed.
    if reach.own:
        rules.forget(store.folder, reach.note.name)
        notices += _demote(workspace, store, reach)
    notices += _forget_where_it_was_moved_from(workspace, store, reach)
    deleted_folders = [folder for folder in _moved_from(store) if not folder.exists()]
    for folder in deleted_folders:
        last_seen.drop(folder)
    others = [*(each.folder for each in workspace.both()[1:]), *deleted_folders]
    erased = memory.forget(store, reach, workspace.session, others)

    notices += _from_the_archive(reach, is_done=True)
    notices += _about_our_files(store, erased)
    notices += _where_it_still_stands(workspace, store, reach)
    is_whole = not erased.outcome.failed and not erased.outcome.damaged
    return Forgotten(reach.note.name, Done(store.folder, erased.run), notices, is_whole)


def _from_the_archive(reach: Reach, is_done: bool) -> list[str]:
    goes, loses = ("went", "lost") if is_done else ("goes", "loses")
    name = reach.note.name
    said = []
    for each in reach.archived:
        if each.text is None:
            said.append(f"An archived index line about {each.file} {goes} with it.")
            continue
        said.append(f"The archived {each.file} {goes} with it.")
        if not is_done and any(sentence not in reach.note.body for sentence in sentences.split(each.note.body)):
            said[-1] += f" It has text that {name} does not. To keep that, run `restore {each.file}` first."
    said += [f"The archived {each.file} {loses} the sentences that repeat {name}." for each, _ in reach.trimmed]
    return list(dict.fromkeys(said))


def _demote(workspace: Workspace, store: Store, reach: Reach) -> list[str]:

    file = personal.path(workspace)
    try:
        return [f"Its line in {file} went with it."] if personal.forget(store, file, reach.names) else []
    except FolderError as error:
        return [f"If you promoted it, take it out of the personal file yourself: {error}"]


def _moved_from(store: Store) -> list[Path]:
    """The folders that `move` has copied into this one, by any number of moves, and that have not been used since."""
    moves = {folder: each.moved_to.resolve() for folder, each in belonging.every().items() if each.moved_to}
    found = [store.folder.resolve()]
    for destination in found:
        found += [old for old, new in moves.items() if new == destination and old.resolve() not in found]
    return found[1:]


def _left_by_moves(store: Store, reach: Reach) -> Iterator[tuple[Store, Note]]:

    for old in (Store(folder) for folder in _moved_from(store) if folder.is_dir()):
        present = old.read().notes
        for name in sorted(reach.own.names) if reach.own else ():
            note = present.get(name) or memory.last_copy(old, name)
            if note and not note.is_locked and memory.is_the_same_memory(reach, note):
                yield old, note


def _forget_where_it_was_moved_from(workspace: Workspace, store: Store, reach: Reach) -> list[str]:
    from memory_core.actions import rules

    notices = []
    try:
        for old, note in _left_by_moves(store, reach):
            with old.locked():
                rules.forget(old.folder, note.name)
                erased = memory.forget(old, memory.reach_of(old, note.name, old.read(), note.saved), workspace.session)
            notices += [f"Its copy in {old.folder}, which a move left, went too.", *_about_our_files(old, erased)]
    except (DreamPassError, OSError) as error:
        notices.append(f"The folder that a move left may still hold it: {error}")
    return list(dict.fromkeys(notices))


def _about_our_files(store: Store, erased: Erased) -> Iterator[str]:
    for path, why in erased.outcome.failed.items():
        yield f"{path} could not be scrubbed ({why}). Run `forget` again."
    for path in erased.deleted:
        yield f"{path} was damaged and could not be searched, so it is deleted."
    for path in erased.outcome.damaged:
        yield f"{path} is damaged and could not be searched. Delete it, unless you mean to repair it."
    for path in store.unfinished.foreign_commits:
        yield f"Another machine's unfinished change may hold a copy: {path}"


def _where_it_still_stands(workspace: Workspace, store: Store, reach: Reach) -> Iterator[str]:

    for name in sorted(reach.own.shared) if reach.own else ():
        yield f"The archive or the backups still hold a different memory that was also called {name}."
    stated_in = [*reach.fact.still_stated_in, *memory.stated_in_skipped(reach.fact, reach.snapshot)]
    stated_in += [path for path, text in _texts_elsewhere(workspace, store) if reach.fact.is_repeated_in(text)]
    if stated_in:
        more = f" and {len(stated_in) - 10:,} more" if len(stated_in) > 10 else ""
        yield f"Some of it is also stated in {', '.join(stated_in[:10])}{more}, which was left as it is."
    for past in store.history.everything() if reach.own else ():
        for name in sorted(reach.own.names) if reach.own and past.is_old_backup else ():
            if (path := store.directory / past.run.id / name).exists():
                yield f"The JavaScript mod's copy is still at {path}"


def _texts_elsewhere(workspace: Workspace, store: Store) -> Iterator[tuple[str, str]]:
    """The personal file, and the folders on either side of a move, each with its path."""

    paths = [personal.path(workspace)]
    for folder in sorted(belonging.kin([store.folder]) - {store.folder.resolve()}):
        paths += sorted(path for path in folder.rglob("*.md") if BACKUP not in path.parts)
    for path in paths:
        if path.is_file():
            with path.open("rb") as file:
                yield str(path), file.read(limits.FILE_BYTES).decode(errors="replace")
