"""Copying what a merge does not carry from a project's old folder: history, archive, vetoes, inbox, other files.

Nothing at the destination is replaced, and the old folder is only read. So a move that is cut short can be run again.
"""

import os
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from memory_core.changes.runs import Notice
from memory_core.changes.vetoes import Vetoes
from memory_core.folder import names
from memory_core.folder.snapshot import Snapshot
from memory_core.store import archive, reads, seen, switch
from memory_core.store.disk import Disk
from memory_core.store.folder import Store


def copy_store(old: Store, new: Store) -> int:
    """The history and the archive. Returns how many runs were new."""
    runs = [old.directory / past.run.id for past in old.history.everything()]
    copied = sum(_copy_whole(run, new.directory / run.name, new) for run in runs)
    for path in archive.paths(old):
        in_store, _ = archive.directories(new)
        in_store.mkdir(mode=0o700, exist_ok=True)
        _copy_whole(path, in_store / path.name, new)
    archive.take_home(new)
    return copied


def copy_records(old: Store, new: Store, refused: Collection[str]) -> None:
    theirs = old.vetoes.load()

    def join(own: Vetoes) -> Vetoes:
        return own.declining(theirs.declined).forgetting(each for each in theirs.forgotten if each not in own.forgotten)

    declined = new.vetoes.update(join).declined
    waiting = [item for item in old.inbox.load().items if set(refused).isdisjoint(item.subject.files)]
    new.inbox.update(lambda inbox: inbox.adding(item for item in waiting if item.mark not in declined))
    # So that no dream pays to read it all again, and saves stay off if the user switched them off.
    if seen.of(new.folder).load().dreamt_at is None:
        seen.of(new.folder).update(lambda _: seen.of(old.folder).load())
    if switch.of(new.folder).load().is_on is None:
        switch.of(new.folder).update(lambda _: switch.of(old.folder).load())
    if last_read := reads.last(old.folder):
        reads.of(new.folder).update(lambda own: reads.Reads(last=last_read | own.last))


def copy_other_files(old: Snapshot, new: Store) -> list[Notice]:
    """Attachments, and Markdown that we cannot read. Returns those that had to stay behind."""
    here = new.read()
    left = []
    for name in sorted(old.others):
        source, target = old.folder / name, new.folder / name
        try:
            if any(name.startswith(f"{other}/") for other in here.others):
                left.append(Notice(what=name, why="its folder is a symbolic link here"))
            elif source.is_symlink() and not os.path.lexists(target):
                _copy_link(source, target, old.folder)
            elif names.fold(name) not in here.spellings and source.is_file():
                target.parent.mkdir(parents=True, exist_ok=True)
                status = source.stat()
                Disk().create(target, source.read_bytes(), status.st_mode & 0o777, status.st_mtime_ns)
            elif not _is_there_already(source, target):
                left.append(Notice(what=name, why="its name is taken here, or it is no plain file"))
        except OSError as error:
            left.append(Notice(what=name, why=error.strerror or "it could not be copied"))
    return left


def _copy_whole(source: Path, target: Path, new: Store) -> bool:
    """By way of another name, so that half a run is never in the history."""
    if target.exists():
        return False
    part = new.directory / "arriving.part"
    shutil.rmtree(part, ignore_errors=True)
    part.mkdir(mode=0o700)
    if source.is_dir():
        shutil.copytree(source, part / source.name, symlinks=True)
    else:
        shutil.copy2(source, part / source.name)
    os.rename(part / source.name, target)
    part.rmdir()
    return True


def _copy_link(source: Path, target: Path, old_folder: Path) -> None:
    """A link within the folder stays relative. One that leads out of it must still lead to the same place."""
    destination = Path(os.readlink(source))
    real = source.resolve()
    if not real.is_relative_to(old_folder.resolve()):
        destination = real
    target.parent.mkdir(parents=True, exist_ok=True)
    target.symlink_to(destination, target_is_directory=real.is_dir())


def _is_there_already(source: Path, target: Path) -> bool:
    if source.is_symlink():
        return target.is_symlink()
    with suppress(OSError):
        return source.is_file() and target.is_file() and source.read_bytes() == target.read_bytes()
    return False
