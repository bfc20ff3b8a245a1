"""The archive: what dreams and `archive` took out of the folder. Nothing prunes it.

Each thing is a small zip of its own in `.dream-backup/archive/`, so that Claude's Grep finds no stale
fact there, adding one rewrites nothing, and a damaged one costs no other.

A copy is on disk before the commit that takes the text out of the folder, and goes only after the commit
that brings it back. So a crash can leave a spare copy, and never none. `listed` leaves spare ones out.
"""

import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from memory_core.base.errors import FolderError
from memory_core.base.files import replace_file
from memory_core.changes.archiving import Archived, taken_out
from memory_core.changes.runs import Draft, Run
from memory_core.folder.snapshot import Snapshot
from memory_core.store import backup
from memory_core.store.disk import Disk
from memory_core.store.folder import Store

__all__ = ["Archived", "add", "commit", "damaged", "directory", "listed", "paths", "purge", "read", "release", "size"]

_ABOUT = "about.json"
_TEXT = "memory.md"


def directory(store: Store) -> Path:
    return store.directory / "archive"


def paths(store: Store) -> list[Path]:
    return sorted(directory(store).glob("*.zip"))


def size(store: Store) -> int:
    """In bytes on disk."""
    return sum(path.stat().st_size for path in paths(store))


def read(path: Path) -> Archived:
    try:
        with zipfile.ZipFile(path) as zipped:
            about = Archived.model_validate_json(zipped.read(_ABOUT))
            if _TEXT in zipped.namelist():
                return about.model_copy(update={"text": zipped.read(_TEXT).decode()})
            return about
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError, OSError):
        raise FolderError(f"{path} is damaged, or comes from a newer dream-pass.") from None


def listed(store: Store, snapshot: Snapshot | None = None) -> list[Archived]:
    """Newest first, without what is damaged. Given the folder, also without what is back in it."""
    found = [each for each in _read_all(store).values() if each]
    if snapshot:
        found = [each for each in found if not each.is_back_in(snapshot)]
    return sorted(found, key=lambda each: each.at, reverse=True)


def damaged(store: Store) -> list[Path]:
    return [path for path, each in _read_all(store).items() if each is None]


def add(store: Store, some: Iterable[Archived]) -> list[Path]:
    """Returns the files that were not there before."""
    new = []
    with store.locked():
        for each in some:
            path = _path(store, each)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            members = {_ABOUT: each.model_dump_json(indent=1, exclude={"text"}).encode()}
            if each.text is not None:
                members[_TEXT] = each.text.encode()
            if not path.exists():
                new.append(path)
            replace_file(path, backup.zipped(members.items()))
        if new:
            Disk().sync(directory(store))
            Disk().sync(store.directory)
    return new


def purge(store: Store, names: Collection[str]) -> int:
    """Delete every copy of these memories, and of their entries. Returns how many there were."""
    with store.locked():
        doomed = [path for path, each in _read_all(store).items() if each and each.file in names]
        for path in [*doomed, *directory(store).glob("*.part")]:
            path.unlink()
    return len(doomed)


def release(store: Store, some: Iterable[Archived]) -> None:
    """Delete the copies of what is back in the folder."""
    for each in some:
        with suppress(OSError):  # A spare copy does no harm.
            _path(store, each).unlink()


def commit(store: Store, decide: Callable[[Snapshot], Draft], earlier: Snapshot | None = None) -> Run:
    """As `Store.commit`, and what the run takes out of the folder is archived first."""
    added: list[Path] = []

    def archive_and_decide(snapshot: Snapshot) -> Draft:
        draft = decide(snapshot)
        going = taken_out(snapshot, draft.writes)
        # An earlier attempt, which an editor got ahead of, was rolled back.
        while added:
            added.pop().unlink(missing_ok=True)
        if going:
            added.extend(add(store, going))
        return draft

    with store.locked():
        return store.commit(archive_and_decide, earlier)


def _path(store: Store, archived: Archived) -> Path:
    return directory(store) / f"{archived.id}.zip"


def _read_all(store: Store) -> dict[Path, Archived | None]:
    found: dict[Path, Archived | None] = {}
    for path in paths(store):
        try:
            found[path] = read(path)
        except FolderError:
            found[path] = None
    return found
