"""A memory folder's store: its history, its records and its two locks. Only `door.py` changes the folder."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from memory_core.base import damage
from memory_core.base.locks import OF_DIRECTORY
from memory_core.base.records import Record
from memory_core.changes.forgotten import Tombstone
from memory_core.changes.vetoes import Vetoes
from memory_core.claude.workspace import Workspace
from memory_core.folder import snapshot
from memory_core.folder.links import Links
from memory_core.folder.names import BACKUP
from memory_core.folder.snapshot import Snapshot
from memory_core.store.commit import syncing
from memory_core.store.commit.disk import Disk
from memory_core.store.commit.locks import FolderLock
from memory_core.store.runs.history import History
from memory_core.store.waiting.inbox import Inbox, Waiting

if TYPE_CHECKING:
    from memory_core.store.commit.transaction import Transaction

_COMMIT_WAIT_SECONDS = 120
# Long enough to outlast another process that is only looking whether the lease is free.
_LEASE_WAIT_SECONDS = 0.3
_WITHOUT_VETOES = "What you rejected or had forgotten could come back, so dreams and saves wait."


class Store:
    def __init__(self, folder: Path, disk: Disk | None = None, project: Path | None = None) -> None:
        self.folder = folder
        self._project = project
        # Its conversations tell Claude's shell from the user's hand.
        self.workspace: Workspace | None = None
        self._disk = disk or Disk()
        self.directory = folder / BACKUP
        self.history = History(self.directory)
        self.inbox = Record(self.directory / "inbox.json", Inbox, _salvaged_inbox)
        self.vetoes = Record(self.directory / "vetoes.json", Vetoes, _salvaged_vetoes, _WITHOUT_VETOES)
        self._commit_lock = FolderLock(self.directory, OF_DIRECTORY)
        self._lease = FolderLock(self.directory, "dream.lock")
        # As they were when the lock was taken.
        self.unfinished = syncing.Unfinished()

    @classmethod
    def of(cls, workspace: Workspace) -> "Store":
        store = cls(workspace.folder, project=workspace.top)
        store.workspace = workspace
        return store

    @property
    def is_dreaming(self) -> bool:
        return self._lease.is_taken

    def read(self, earlier: Snapshot | None = None) -> Snapshot:
        with self.between_commits():
            return self.take(earlier)

    @contextmanager
    def between_commits(self) -> Iterator[None]:
        """For reading. It creates nothing in a folder that has no store yet."""
        with ExitStack() as stack:
            if self.directory.is_dir():
                try:
                    stack.enter_context(self.locked())
                except OSError:  # A read-only folder can still be read, unless a commit stands half made.
                    if syncing.Unfinished.of(self.directory).own_commits:
                        raise
            yield

    def lease(self) -> AbstractContextManager[None]:
        """One dream at a time, held while its model thinks."""
        return self._lease.held(_LEASE_WAIT_SECONDS, "Another dream is running in this folder.")

    @contextmanager
    def locked(self, wait_seconds: float = _COMMIT_WAIT_SECONDS) -> Iterator[None]:
        """One writer at a time, never held while a model thinks. It may be taken again by its holder."""
        is_first = not self._commit_lock.is_ours
        with self._commit_lock.held(wait_seconds, "Another run is holding the folder. Try again."):
            if is_first:
                self.unfinished = syncing.Unfinished.of(self.directory)
                for pending in self.unfinished.own_commits:
                    self.transaction(pending).recover()
                if self.unfinished.has_open_files:
                    self.transaction().keep_late_writes()
                syncing.join_conflicted_copies(self.unfinished, self.inbox, self.vetoes)
            yield

    def transaction(self, pending: Path | None = None) -> "Transaction":
        from memory_core.store.commit.transaction import Transaction  # Late, since most jobs only read.

        return Transaction(self.folder, self._disk, pending or syncing.pending_of_ours(self.directory))

    def take(self, earlier: Snapshot | None = None) -> Snapshot:
        """For one who holds the lock."""
        taken = snapshot.take(self.folder, earlier)
        known = Links(taken)
        # Owners link to their repository's files as Claude would open them: from the project, not from here.
        dead = {path for source in taken.indexes for path in known.dead(source)}
        found = frozenset(path for path in dead if self._project and os.path.exists(self._project / path))
        return replace(taken, in_project=found) if found else taken


def _salvaged_inbox(text: str) -> Inbox:
    return Inbox().adding(damage.whole_parts(Waiting, text))


def _salvaged_vetoes(text: str) -> Vetoes:
    declined = dict(re.findall(r'"([0-9a-f]{16})": "([^"\\\n]*)"', text))
    return Vetoes(declined=declined, forgotten=tuple(damage.whole_parts(Tombstone, text)))
