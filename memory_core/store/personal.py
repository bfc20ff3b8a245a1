"""The personal file, `<config dir>/rules/dream-pass.md`, which Claude Code loads in every project.

The file says what is promoted. The history of each folder says which memory an item came from, so the file names no
project and a memory keeps its bytes. It is changed through the same door as the folder.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from memory_core.base import failures, limits, secrets, state
from memory_core.base.errors import FolderError
from memory_core.base.records import lock_of
from memory_core.changes import personal_file
from memory_core.changes.personal_file import Item
from memory_core.changes.runs import ChangedFile, Draft, PersonalItem, PersonalWrite, Run, Texts
from memory_core.claude import locate
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import decoded
from memory_core.store.folder import Store
from memory_core.store.runs.history import Past
from memory_core.store.runs.trail import Memory, Trail


def path(workspace: Workspace | None = None) -> Path:
    config = workspace.config if workspace else None
    return (config or locate.config_directory(os.environ)) / "rules" / "dream-pass.md"


def read(file: Path) -> str:
    try:
        if file.stat().st_size > limits.FILE_BYTES:
            raise FolderError(f"{file} is over 1 MB, so it is left alone.")
        data = file.read_bytes()
    except FileNotFoundError:
        return ""
    try:
        return decoded(file.name, data).saved
    except FolderError as error:
        raise FolderError(f"{file} is left alone because {error}.") from None


def by_memory(store: Store, text: str) -> dict[str, list[Item]]:
    """The items of the file that came from this folder, by their memories' present names or last ones."""
    present = {item.id: item for item in personal_file.items(text)}
    if not present:  # For most people, and then the history need not be read.
        return {}
    promotions = {
        changed.personal.id: (past.run.id, changed.file)
        for past in reversed(list(store.history))
        for changed in past.run.files
        if changed.personal and changed.action == "promoted" and changed.personal.id in present
    }
    if not promotions:
        return {}
    trail = Trail(store, since=min(run_id for run_id, _ in promotions.values()))
    found: dict[str, list[Item]] = {}
    for item_id, (run_id, name) in promotions.items():
        item = present[item_id]
        memory, _ = trail.follow(Memory(name, is_in_folder=True), run_id, about=item.words)
        found.setdefault(memory.name, []).append(item)
    return found


def promoted(workspace: Workspace) -> dict[str, list[Item]]:
    """For showing. A file that cannot be read is `promote`'s to complain of."""
    with failures.going_on("What is promoted is not known", is_told=True):
        return by_memory(Store.of(workspace), read(path(workspace)))
    return {}


def words_now(words: str) -> str | None:
    """What the item that was promoted in these words says today. None if it has gone."""
    with failures.going_on("Promoted rules are not enforced", is_told=True):
        if item := personal_file.find(read(path()), personal_file.id_of(words)):
            return item.words
    return None


def require_room(file: Path, text: str) -> None:
    if not personal_file.fits(text):
        raise FolderError(
            f"{file} is full: it holds at most {personal_file.MAX_ITEMS} preferences and "
            f"{personal_file.MAX_CHARACTERS:,} characters. Demote one, or shorten the file."
        )


def add(store: Store, file: Path, run: Run, name: str, item: PersonalItem) -> Run:
    with _locked(store):
        before = read(file)
        if personal_file.find(before, item.id):
            raise FolderError(f"That is in {file} already.")
        after = personal_file.with_item(before, item.source, item.place)
        require_room(file, after)
        words = personal_file.items(item.source)[0].words
        why = f'into {file}: "{secrets.mask(words)}"'
        changed = ChangedFile(file=name, action="promoted", why=why, added=1, personal=item)
        return _commit(store, file, before, after, run.but(files=(changed,)))


def remove(store: Store, file: Path, run: Run, name: str, item_id: str) -> Run:
    """The record keeps the item as it stands, so that an undo brings back the user's edits too."""
    with _locked(store):
        before = read(file)
        item = personal_file.find(before, item_id)
        if item is None:
            raise FolderError(f"That is no longer in {file}.")
        kept = PersonalItem(id=item.id, source=item.source, place=item.place, file=str(file))
        why = f'out of {file}: "{secrets.mask(item.words)}"'
        changed = ChangedFile(file=name, action="demoted", why=why, removed=1, personal=kept)
        return _commit(store, file, before, personal_file.without_item(before, item), run.but(files=(changed,)))


def is_about_it(run: Run) -> bool:
    return any(changed.personal for changed in run.files)


def texts(run: Run) -> Texts:
    """For showing such a run as a diff: the item before and after, under its memory's name."""
    found = {}
    for changed in run.files:
        if changed.personal and changed.action == "promoted":
            found[changed.file] = ("", changed.personal.source)
        elif changed.personal:
            found[changed.file] = (changed.personal.source, "")
    return found


def reverse(store: Store, past: Past, run: Run) -> Run:
    """Take back a promotion, a demotion, or the undo of either. `run` is the new undo or redo."""
    (changed,) = past.run.files
    item = changed.personal
    assert item is not None
    file = path()
    if past.is_undone:
        raise FolderError(f"That has been taken back already ({past.run.id}).")
    # A history can be synced or cloned from elsewhere, and consent given there does not hold here.
    if item.file != str(file):
        raise FolderError(f"That change was made to {item.file}, and the personal file here is {file}.")
    if changed.action == "demoted":
        return add(store, file, run, changed.file, item)
    return remove(store, file, run, changed.file, item.id)


def forget(store: Store, file: Path, names: Collection[str]) -> list[Item]:
    """Take out what came from these memories, keeping no words. Call it while the history still names them."""
    if not any(is_about_it(past.run) for past in store.history):
        return []
    with _locked(store):
        before = after = read(file)
        doomed = [item for name, own in by_memory(store, before).items() if name in names for item in own]
        for each in doomed:
            while item := personal_file.find(after, each.id):
                after = personal_file.without_item(after, item)
        if doomed:
            _commit(store, file, before, after, Run(kind="demote", note="it went with a memory that you had forgotten"))
    return doomed


@contextmanager
def _locked(store: Store) -> Iterator[None]:
    """Every project writes the one file. It has the lock of the machine's state, to leave nothing among the rules."""
    with store.locked(), lock_of(state.directory() / "personal"):
        yield


def _commit(store: Store, file: Path, before: str, after: str, run: Run) -> Run:
    if file.exists() and not file.stat().st_mode & 0o200:
        raise FolderError(f"{file} is read-only, so nothing was changed.")
    from memory_core.store.commit import door  # Late, since `list` only reads the file.

    return door.commit(store, lambda _: Draft(run, [], personal=PersonalWrite(file, before, after)))
