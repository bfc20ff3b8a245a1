"""What a sync tool brings into the store from another machine: its commits in progress, and conflicted copies."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memory_core.base import damage, machine
from memory_core.base.damage import DamagedError, NewerError
from memory_core.base.errors import BusyError
from memory_core.base.patterns import regex
from memory_core.base.records import Record, parse
from memory_core.changes.vetoes import Vetoes
from memory_core.folder.names import INDEX
from memory_core.store.commit import journal
from memory_core.store.waiting.inbox import Inbox

# The first release's name for it, which is also how a user hands us the commit of a machine that is gone.
_PLAIN_PENDING = "pending"
# With a machine's number: the files that its commits replaced while another program had them open.
STILL_OPEN = "still-open"
# Syncthing's `vetoes.sync-conflict-….json`, Dropbox's `vetoes (… conflicted copy …).json`, iCloud's `vetoes 2.json`.
_CONFLICTED = regex(r"(inbox|vetoes)[ ._-].+\.json")


class Unfinished(NamedTuple):
    """What in the store needs seeing to: commits that are half made, and records that two machines changed."""

    own_commits: tuple[Path, ...] = ()
    foreign_commits: tuple[Path, ...] = ()
    conflicted: tuple[Path, ...] = ()
    has_open_files: bool = False

    @classmethod
    def of(cls, directory: Path) -> "Unfinished":
        names = [name for name in os.listdir(directory) if not name[0].isdigit()]
        pending = [directory / name for name in names if name.startswith(_PLAIN_PENDING)]
        own = tuple(filter(_is_ours, pending))
        return cls(
            own_commits=own,
            foreign_commits=tuple(path for path in pending if path not in own),
            conflicted=tuple(directory / name for name in sorted(names) if _CONFLICTED.fullmatch(name)),
            has_open_files=any(name.startswith(STILL_OPEN) for name in names),
        )


def pending_of_ours(directory: Path) -> Path:
    return directory / f"{_PLAIN_PENDING}-{machine.number()}"


def about_foreign(pending: Path) -> str:
    return (
        f"Another machine is changing this folder, or was stopped while it did ({pending}). Let it sync, or use "
        f"dream-pass there. If that machine is gone, rename that directory to `{_PLAIN_PENDING}`."
    )


def require_whole(folder: Path, unfinished: Unfinished) -> None:
    """A file that another machine has aside looks deleted. We would write a new index, or drop the file's entry."""
    for pending in unfinished.foreign_commits:
        if has_files_aside(folder, pending):
            raise BusyError(about_foreign(pending))


def is_half_changed(folder: Path, unfinished: Unfinished) -> bool:
    return any(has_files_aside(folder, pending) for pending in unfinished.foreign_commits)


def has_files_aside(folder: Path, pending: Path) -> bool:
    known = journal.read(pending)
    if known is None:
        return not (folder / INDEX).exists()
    return any(step.before and step.after and not (folder / step.name).exists() for step in known.steps)


def join_conflicted_copies(unfinished: Unfinished, inbox: Record[Inbox], vetoes: Record[Vetoes]) -> None:
    """When both machines changed a record, the tool keeps one version and renames the other. We need both."""
    # Vetoes first, so that a change that either machine rejected stays out of the inbox.
    for path in reversed(unfinished.conflicted):
        try:
            if path.name.startswith("vetoes"):
                _join_vetoes(vetoes, parse(Vetoes, path.read_bytes(), path))
            else:
                _join_inbox(inbox, parse(Inbox, path.read_bytes(), path), vetoes)
            path.unlink()
        except DamagedError:
            damage.set_aside(path)
        except (NewerError, FileNotFoundError):
            continue


def _join_vetoes(record: Record[Vetoes], other: Vetoes) -> None:
    def join(own: Vetoes) -> Vetoes:
        known = set(own.forgotten)
        return own.declining(other.declined).forgetting(stone for stone in other.forgotten if stone not in known)

    record.update(join)


def _join_inbox(record: Record[Inbox], other: Inbox, vetoes: Record[Vetoes]) -> None:
    declined = vetoes.update(lambda same: same).declined
    record.update(lambda own: other.adding(own.items).without(declined))


def _is_ours(pending: Path) -> bool:
    if pending.name in {_PLAIN_PENDING, pending_of_ours(pending.parent).name}:
        return True
    # A container or a second home that shares the very disk also shares our lock, so its commit is not running.
    with suppress(OSError):
        known = journal.read(pending)
        return bool(known and known.inode and known.inode == pending.stat().st_ino)
    return False
