"""The archive: the text that has left the folder. It is the user's, like the memories, and nothing prunes it.

Each thing is a small zip of its own, so that Claude's Grep finds no stale fact there, adding one rewrites nothing,
and a damaged one costs no other. Every zip is kept twice. Its home is in our state, where no `git clean` reaches.
The copy in `.dream-backup/archive/` goes wherever the folder is moved or synced.

A zip is on disk before the commit that takes the text out of the folder, and goes only after the commit that brings
it back. So a crash can leave a spare one, and never none. `listed` leaves spare ones out.
"""

from collections.abc import Iterable
from pathlib import Path

from memory_core.base import files, log, state
from memory_core.base.errors import FolderError
from memory_core.changes.archiving import Archived
from memory_core.folder.snapshot import Snapshot
from memory_core.store.commit.disk import Disk
from memory_core.store.folder import Store
from memory_core.store.runs import backup

_ABOUT = "about.json"
_TEXT = "memory.md"


def home(store: Store) -> Path:
    return state.of_folder(store.folder, "archive")


def directories(store: Store) -> tuple[Path, Path]:
    return store.directory / "archive", home(store)


def paths(store: Store) -> list[Path]:
    """One zip for each thing."""
    return [copies[0] for copies in _copies(store).values()]


def read(path: Path) -> Archived:
    try:
        with backup.opened(path) as zipped:
            about = Archived.model_validate_json(zipped.read(_ABOUT))
            if _TEXT in zipped.namelist():
                return about.but(text=zipped.read(_TEXT).decode())
            return about
    except (FolderError, KeyError, OSError):
        raise FolderError(f"{path} is damaged, or comes from a newer dream-pass.") from None


def listed(store: Store, snapshot: Snapshot | None = None) -> list[Archived]:
    """Newest first, without what is damaged. Given the folder, also without what is back in it."""
    found = [each for copies in _copies(store).values() if (each := _first_whole(copies))]
    if snapshot:
        found = [each for each in found if not each.is_back_in(snapshot)]
    return sorted(found, key=lambda each: each.at, reverse=True)


def damaged(store: Store) -> list[Path]:
    """The things of which no copy can be read."""
    return [copies[0] for copies in _copies(store).values() if _first_whole(copies) is None]


def add(store: Store, some: Iterable[Archived]) -> list[Archived]:
    """Returns those that were not there before."""
    by_name = {_name(each): each for each in some}
    if not by_name:
        return []
    with store.locked():
        there = _copies(store)
        zips = {name: _zipped(each) for name, each in by_name.items()}
        _write(directories(store)[0], zips)
        _write_at_home(store, zips)
    return [each for name, each in by_name.items() if name not in there]


def release(store: Store, some: Iterable[Archived]) -> None:
    """Delete every copy of these."""
    for each in some:
        for directory in directories(store):
            (directory / _name(each)).unlink(missing_ok=True)


def take_home(store: Store) -> None:
    """Give a second copy to what an earlier release archived, and to what a sync tool has brought."""
    for name, copies in _copies(store).items():
        if len(copies) == 1 and copies[0].is_relative_to(store.directory) and _first_whole(copies):
            _write_at_home(store, {name: copies[0].read_bytes()})


def _name(archived: Archived) -> str:
    return f"{archived.id}.zip"


def _zipped(archived: Archived) -> bytes:
    members = {_ABOUT: archived.model_dump_json(indent=1, exclude={"text"}).encode()}
    if archived.text is not None:
        members[_TEXT] = archived.text.encode()
    return backup.zipped(members.items())


def _write(directory: Path, zips: dict[str, bytes]) -> None:
    files.make_private_directory(directory)
    for name, data in zips.items():
        files.replace_file(directory / name, data)
    Disk().sync(directory)
    Disk().sync(directory.parent)


def _write_at_home(store: Store, zips: dict[str, bytes]) -> None:
    try:
        _write(home(store), zips)
        if not (ignore := home(store) / ".gitignore").exists():  # Some people keep their whole home in git.
            files.replace_file(ignore, b"*\n")
    except OSError as error:  # A home that cannot be written in must not stop work on a folder elsewhere.
        log.error("The archive has only its copy in the folder", error)


def _copies(store: Store) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for directory in directories(store):
        for path in directory.glob("*.zip"):
            found.setdefault(path.name, []).append(path)
    return dict(sorted(found.items()))


def _first_whole(copies: Iterable[Path]) -> Archived | None:
    for path in copies:
        try:
            return read(path)
        except FolderError:
            continue
    return None
