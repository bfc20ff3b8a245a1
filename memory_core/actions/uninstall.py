"""Leaving: write out the text that only we hold, then remove all that we keep. Memories and the personal file stay."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from memory_core.actions import everywhere
from memory_core.base import files, state
from memory_core.base.errors import BusyError, FolderError
from memory_core.base.text import encode
from memory_core.changes.change import Change, Unsaved
from memory_core.claude.workspace import Workspace
from memory_core.folder import names
from memory_core.store import archive, stored
from memory_core.store.commit import last_seen
from memory_core.store.folder import Store
from memory_core.store.waiting.inbox import Waiting
from memory_core.store.waiting.queue_file import QueueFile

_OUT = "dream-pass-saved"


@dataclass(frozen=True)
class Kept:
    """All that dream-pass keeps on this machine."""

    # Each `.dream-backup/`, and then our state and our log.
    stores: list[Path]
    own: list[Path]
    # What will be written out, by its path in the directory that is made for it.
    texts: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Uninstalled:
    kept: Kept
    written_to: Path | None
    # What could not be removed, each with the reason.
    failures: dict[Path, str]


def survey(workspace: Workspace) -> Kept:
    """Nothing is removed."""
    known = [*(place.folder for place in everywhere.places(workspace)), workspace.folder, *last_seen.every_folder()]
    stores = [Store(folder) for folder in dict.fromkeys(folder.resolve() for folder in known)]
    own = [path for path in dict.fromkeys([state.log_file().parent, state.directory()]) if path.is_dir()]
    kept = Kept([store.directory for store in stores if store.directory.is_dir()], own)
    for store in stores:
        if store.is_dreaming:
            raise BusyError(f"A dream is at work in {store.folder}. Try again when it has ended.")
        for name, data in _only_ours(store):
            _add(kept.texts, f"{_plain(f'{store.folder.parent.name}-{store.folder.name}')}/{name}", data)
    # An archive outlives its folder, of which we may no longer know the name.
    homes = {archive.home(store) for store in stores}
    for home in sorted(set(state.directory().glob("folders/*/archive")) - homes):
        for path in sorted(home.glob("*.zip")):
            _add(kept.texts, *_archived(path, f"{home.parent.name}/"))
    return kept


def uninstall(workspace: Workspace) -> Uninstalled:
    """If anything cannot be written out, nothing is removed."""
    kept = survey(workspace)
    written_to = _write_out(kept.texts) if kept.texts else None
    failures: dict[Path, str] = {}
    for directory in [*kept.stores, *kept.own]:
        try:
            if directory.is_symlink():
                directory.unlink()
            elif directory.exists():
                shutil.rmtree(directory)
        except OSError as error:
            failures[directory] = error.strerror or str(error)
    return Uninstalled(kept, written_to, failures)


def _only_ours(store: Store) -> Iterator[tuple[str, bytes]]:
    """A commit that a crash left half made is rolled back first, since it has memories aside."""
    with store.between_commits():
        if store.unfinished.foreign_commits:
            raise BusyError(f"Another machine is changing {store.folder}. Let it sync, and try again.")
        damaged = archive.damaged(store)
        for each in archive.listed(store, store.take()):
            yield f"archive/{_plain(each.file)}", encode(each.words)
        for item in store.inbox.load().items:
            yield f"waiting/{_plain(next(iter(item.subject.files), 'request.md'))}", encode(_words(item))
        for exchange in QueueFile(store.folder).load().exchanges:
            yield "waiting/unsaved-turn.md", encode(f"{exchange.typed}\n")
        damaged += [found.path for found in stored.of_folder(store.folder) if found.is_set_aside]
        yield from ((f"damaged/{path.name}", path.read_bytes()) for path in damaged)
        for past in store.history.everything():
            for path in sorted((store.directory / past.run.id).glob("*.md")) if past.is_old_backup else ():
                yield f"old-backups/{_plain(past.run.id)}/{path.name}", path.read_bytes()


def _archived(path: Path, prefix: str) -> tuple[str, bytes]:
    try:
        each = archive.read(path)
    except FolderError:
        return f"{prefix}damaged/{path.name}", path.read_bytes()
    return f"{prefix}archive/{_plain(each.file)}", encode(each.words)


def _words(item: Waiting) -> str:
    subject = item.subject
    if isinstance(subject, Unsaved):
        return f"{subject.words}\n"
    if isinstance(subject, Change) and subject.content is not None:
        return subject.content
    parts = [f"{subject.label}: {item.reason}"]
    if isinstance(subject, Change):
        parts += [f"Replace:\n{edit.old}\nwith:\n{edit.new}" for edit in subject.edits]
        parts += [*(piece.content for piece in subject.pieces), subject.hook]
    return "\n\n".join(filter(None, parts)) + "\n"


def _plain(name: str) -> str:
    """An archive may come from another machine, so its names are not trusted to stay in one directory."""
    return "".join(each if each.isalnum() or each in "._-" else "-" for each in name).strip(".-")[-80:] or "unnamed"


def _add(texts: dict[str, bytes], name: str, data: bytes) -> None:
    stem, dot, suffix = name.rpartition(".")
    taken = {names.fold(each) for each in texts}
    for number in count(1):
        free = name if number == 1 else f"{stem}-{number}{dot}{suffix}"
        if names.fold(free) not in taken:
            texts[free] = data
            return


def _write_out(texts: dict[str, bytes]) -> Path:
    spellings = (Path.home() / (_OUT if number == 1 else f"{_OUT}-{number}") for number in count(1))
    directory = next(path for path in spellings if not path.exists())
    for name, data in texts.items():
        files.make_private_directory((directory / name).parent)
        files.replace_file(directory / name, data)
    return directory
