"""Copying what a merge does not carry from a project's old folder: its history, its records, and its other files.

Nothing at the destination is replaced, and the old folder is only read. So a move that is cut short can be run again.
"""

import filecmp
import os
import shutil
from collections.abc import Collection, Iterator
from pathlib import Path

from memory_core.base import damage
from memory_core.base.files import flush_to_disk
from memory_core.changes.change import Change
from memory_core.changes.forgotten import Forgotten
from memory_core.changes.runs import Notice
from memory_core.changes.vetoes import Vetoes
from memory_core.folder import names
from memory_core.folder.snapshot import Snapshot
from memory_core.store import archive, stored
from memory_core.store.commit.disk import Disk
from memory_core.store.folder import Store
from memory_core.store.local import activity, seen, switch
from memory_core.store.waiting import queue, review
from memory_core.store.waiting.inbox import Waiting
from memory_core.store.waiting.queue_file import Queued, QueueFile

# These say something of one place, and hold nothing of the user's.
_OF_THE_PLACE = {names.BACKUP, ".consolidate-lock", ".DS_Store", ".stfolder", ".dropbox"}


def copy_history(old: Store, new: Store) -> int:
    """Returns how many runs were new."""
    runs = [past.run.id for past in old.history.everything() if not (new.directory / past.run.id).exists()]
    for run_id in runs:
        _copy_whole(old.directory / run_id, new.directory / run_id, new)
    return len(runs)


def copy_records(old: Store, new: Store, refused: Collection[str]) -> None:
    """`refused` are the files that the merge would not take."""
    forgotten = Forgotten(new.vetoes.load().forgotten, new.read())
    theirs = old.vetoes.load()

    def join(own: Vetoes) -> Vetoes:
        return own.declining(theirs.declined).forgetting(each for each in theirs.forgotten if each not in own.forgotten)

    def may_come(item: Waiting) -> bool:
        text = item.subject.new_text if isinstance(item.subject, Change) else item.subject.label
        return set(refused).isdisjoint(item.subject.files) and forgotten.in_text(text) != "same"

    declined = new.vetoes.update(join).declined
    waiting = list(filter(may_come, old.inbox.load().items))
    review.put(new, waiting)
    review.drop(new, {item.mark for item in waiting} & declined.keys())
    # So that no dream pays to read it all again, and saves stay off if the user switched them off.
    if seen.of(new.folder).load().dreamt_at is None:
        seen.of(new.folder).update(lambda _: seen.of(old.folder).load())
    if switch.of(new.folder).load().is_on is None:
        switch.of(new.folder).update(lambda _: switch.of(old.folder).load())
    activity.of(new.folder).update(lambda own: own.with_reads_of(activity.so_far(old.folder)))


def hand_over_queue(old: Store, new: Store) -> int:
    """The turns that wait to be saved, and how many they are. They leave the old queue, so that none is saved twice."""
    turns = {each.key: each for each in queue.queued(old.folder)}

    def without(queued: Queued) -> Queued:
        return queued.but(exchanges=tuple(each for each in queued.exchanges if each.key not in turns))

    if turns:
        QueueFile(new.folder).update(lambda own: own.but(exchanges=(*without(own).exchanges, *turns.values())))
        QueueFile(old.folder).update(without)
        # What was asked for after a `forget` is the user's word again, so only a later one counts.
        earliest = min(each.at for each in turns.values())
        queue.scrub(new.folder, [stone for stone in new.vetoes.load().forgotten if stone.at > earliest])
    return len(turns)


def copy_other_files(old: Snapshot, new: Store) -> list[Notice]:
    """Attachments, Markdown that we cannot read, `.git` and other dot-folders. Returns those that had to stay."""
    here = new.read()
    left = []
    for name in sorted([*old.others, *_hidden(old.folder)]):
        try:
            why = _copy_other(old.folder / name, name, old.folder, here, new)
        except OSError as error:
            why = error.strerror or "it could not be copied"
        if why:
            left.append(Notice(what=name, why=why))
    return left


def unreadable(old: Store) -> list[Notice]:
    """Files of ours that may hold the user's words, and that a merge cannot read."""
    set_aside = [each.path for each in stored.of_folder(old.folder) if damage.is_set_aside(each.path)]
    in_store = [path for path in set_aside if path.parent == old.directory]
    left = [Notice(what=str(path), why="it is damaged") for path in [*archive.damaged(old), *in_store]]
    return left + [
        Notice(what=str(path), why="it is another machine's unfinished change")
        for path in old.unfinished.foreign_commits
    ]


def _hidden(folder: Path) -> Iterator[str]:
    """What a snapshot leaves out. A dot-folder is one thing, since half of a `.git` is of no use."""
    for directory, subfolders, files in os.walk(folder):
        for name in [*subfolders, *files]:
            if name.startswith(".") and name not in _OF_THE_PLACE:
                yield Path(directory, name).relative_to(folder).as_posix()
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]


def _copy_other(source: Path, name: str, old_folder: Path, here: Snapshot, new: Store) -> str | None:
    """Returns why it stays behind, if it does."""
    target = new.folder / name
    if any(parent.as_posix() in here.others for parent in Path(name).parents):
        return "its folder is a file or a symbolic link here"
    if os.path.lexists(target) or names.fold(name) in here.spellings:
        return None if _is_same(source, target) else "its name is taken here"
    if source.name == ".git" and source.is_file():
        return "it ties the old folder to a repository elsewhere"
    if _is_special(source):
        return "it is no plain file"
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink():
        _copy_link(source, target, old_folder)
    else:
        _copy_whole(source, target, new)
    return None


def _copy_whole(source: Path, target: Path, new: Store) -> None:
    """In pieces, with its mode and time, and by way of another name, so that no half of it is ever in its place."""
    part = new.directory / "arriving.part"
    if part.exists():
        Disk().remove_directory(part)
    part.mkdir(mode=0o700)
    try:
        if source.is_dir():
            shutil.copytree(source, part / source.name, symlinks=True, ignore=_special_in, copy_function=_copy_file)
        else:
            _copy_file(str(source), str(part / source.name))
        os.rename(part / source.name, target)
    finally:
        Disk().remove_directory(part)


def _copy_file(source: str, target: str) -> None:
    """The user is told that they may delete the original, so the copy must outlast a power cut."""
    shutil.copyfile(source, target)
    with open(target, "r+b") as file:
        flush_to_disk(file.fileno())
    status = os.stat(source)
    Disk().set_attributes(Path(target), status.st_mode & 0o777, status.st_mtime_ns)


def _special_in(directory: str, entries: list[str]) -> list[str]:
    return [name for name in entries if _is_special(Path(directory, name))]


def _is_special(path: Path) -> bool:
    """Such as the socket of git's file watcher."""
    return not (path.is_symlink() or path.is_file() or path.is_dir())


def _copy_link(source: Path, target: Path, old_folder: Path) -> None:
    """A link within the folder stays relative. One that leads out of it must still lead to the same place."""
    real = source.resolve()
    destination = real
    if real.is_relative_to(old_folder.resolve()):
        destination = Path(os.path.relpath(real, source.parent.resolve()))
    target.symlink_to(destination, target_is_directory=real.is_dir())


def _is_same(source: Path, target: Path) -> bool:
    """As it is when a move is run again."""
    if source.is_symlink():
        return target.is_symlink() and source.resolve().name == target.resolve().name
    if source.is_dir():
        return target.is_dir() and all(_is_same(child, target / child.name) for child in source.iterdir())
    return _is_special(source) or (target.is_file() and filecmp.cmp(source, target, shallow=False))
