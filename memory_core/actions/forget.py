"""Removing a memory for good."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from memory_core.actions import Done, naming
from memory_core.base.errors import FolderError, UsageError
from memory_core.claude.workspace import Workspace
from memory_core.folder.resolve import did_you_mean, files_called, match, matches, memory_in_file, no_such, only_one
from memory_core.store import archive, door
from memory_core.store.folder import Store

if TYPE_CHECKING:
    from memory_core.store.forget import Reach


@dataclass(frozen=True)
class Forgotten:
    name: str
    done: Done
    # The JavaScript mod's copies, which are not ours to delete.
    leftovers: list[Path]
    # A sentence for each thing that went from the archive, and for each other place where it can still be found.
    notices: list[str]
    # False if a file of ours could not be scrubbed.
    is_whole: bool


def target(workspace: Workspace, typed: str) -> str:
    """A memory, or one that is gone from the folder and still in the archive or the backups."""
    from memory_core.store.forget import has_copies

    store = Store.of(workspace)
    door.look(store)
    snapshot = store.read()
    try:
        name = memory_in_file(typed, snapshot)
    except UsageError:
        present = [*snapshot.notes, *snapshot.others]
        if files_called(typed, present, store.folder):
            raise
        if has_copies(store, typed):
            return typed
        if archived := files_called(typed, {each.file for each in archive.listed(store)}, store.folder):
            return only_one(typed, sorted(archived))
        if others := match(typed, naming.labels_of(naming.gone(store, snapshot).values()), store.folder).files:
            meant = did_you_mean([*matches(typed, snapshot), *(f"the archived {name}" for name in others)])
            raise UsageError(f"{no_such(typed, snapshot)}{meant} Give the file's name.") from None
        raise
    if snapshot.memories[name].is_locked:
        raise UsageError(f"{name} is locked. Unlock it first.")
    return name


def warnings(workspace: Workspace, name: str) -> list[str]:
    """A sentence for each thing in the archive that would go or be cut. Every front end shows them before it asks."""
    from memory_core.store.forget import reach_of

    store = Store.of(workspace)
    return _from_the_archive(reach_of(store, name, store.read()), is_done=False)


def _from_the_archive(reach: "Reach", is_done: bool) -> list[str]:
    from memory_core.store.fact import sentences

    goes, loses = ("went", "lost") if is_done else ("goes", "loses")
    name = reach.note.name
    said = []
    for each in reach.own.archived:
        if each.text is None:
            said.append(f"An archived index line about {each.file} {goes} with it.")
            continue
        said.append(f"The archived {each.file} {goes} with it.")
        if not is_done and any(sentence not in reach.note.body for sentence in sentences(each.note.body)):
            said[-1] += f" It has text that {name} does not. To keep that, run `restore {each.file}` first."
    said += [f"The archived {each.file} {loses} the sentences that repeat {name}." for each, _ in reach.trimmed]
    return list(dict.fromkeys(said))


def forget(workspace: Workspace, typed: str) -> Forgotten:
    # Late, since every job imports this file for its result type.
    from memory_core.rules import forgetting as rules
    from memory_core.store import forget as eraser
    from memory_core.store import personal

    name = target(workspace, typed)
    store = Store.of(workspace)
    notices = []
    with store.locked():
        names = eraser.reach_of(store, name, store.read()).fact.names | {name}
        # These two find what is the memory's through the history, so they come before it is scrubbed.
        rules.forget(store.folder, name)
        try:
            personal.forget(store, personal.path(workspace), names)
        except FolderError as error:
            notices.append(f"If you promoted it, take it out of the personal file yourself: {error}")
        erased = eraser.forget(store, name, workspace.session, [each.folder for each in workspace.both()[1:]])
        foreign = store.unfinished.foreign_commits

    notices += _from_the_archive(erased.reach, is_done=True)
    for each in sorted(erased.reach.own.shared):
        notices.append(f"The archive or the backups still hold a different memory that was also called {each}.")
    notices += [f"{path} could not be scrubbed ({why}). Run `forget` again." for path, why in erased.failures.items()]
    notices += [f"Another machine's unfinished change may hold a copy: {path}" for path in foreign]
    if erased.others:
        notices.append(f"Some of it is also stated in {', '.join(erased.others[:10])}, which was left as it is.")
    old_backups = [store.directory / past.run.id for past in store.history.everything() if past.is_old_backup]
    names_ever = sorted(erased.reach.own.names)
    leftovers = [backup / each for backup in old_backups for each in names_ever if (backup / each).exists()]
    return Forgotten(name, Done(store.folder, erased.run), leftovers, notices, is_whole=not erased.failures)
