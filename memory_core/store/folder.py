"""A memory folder's store: its two locks, and the one way to commit."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from memory_core.base import damage
from memory_core.base.errors import BusyError
from memory_core.base.records import Record
from memory_core.base.values import now
from memory_core.changes.runs import Draft, Run
from memory_core.changes.vetoes import Tombstone, Vetoes
from memory_core.claude.workspace import Workspace
from memory_core.folder import snapshot
from memory_core.folder.links import Links
from memory_core.folder.names import BACKUP
from memory_core.folder.snapshot import Snapshot
from memory_core.store import backup, news, syncing
from memory_core.store.disk import Disk
from memory_core.store.history import History
from memory_core.store.inbox import Inbox, Waiting
from memory_core.store.locks import FolderLock, is_held
from memory_core.store.stuck import StuckFiles
from memory_core.store.transaction import RaceError, StuckError, Transaction

__all__ = ["Store", "is_held"]

_ATTEMPTS = 3
_COMMIT_WAIT_SECONDS = 120
# Long enough to outlast another process that is only looking whether the lease is free.
_LEASE_WAIT_SECONDS = 0.3
_WITHOUT_VETOES = "What you rejected or had forgotten could come back, so dreams and saves wait."


class Store:
    def __init__(self, folder: Path, disk: Disk | None = None, project: Path | None = None) -> None:
        self.folder = folder
        self._project = project
        self._disk = disk or Disk()
        self.directory = folder / BACKUP
        self.history = History(self.directory)
        self.inbox = Record(self.directory / "inbox.json", Inbox, _salvaged_inbox)
        self.vetoes = Record(self.directory / "vetoes.json", Vetoes, _salvaged_vetoes, _WITHOUT_VETOES)
        self._commit_lock = FolderLock(self.directory, "commit.lock")
        self._lease = FolderLock(self.directory, "dream.lock")
        self._strays = syncing.Strays()

    @classmethod
    def of(cls, workspace: Workspace) -> "Store":
        return cls(workspace.folder, project=workspace.top)

    @property
    def is_dreaming(self) -> bool:
        return self._lease.is_taken

    def read(self, earlier: Snapshot | None = None) -> Snapshot:
        """The folder between two commits. Reading creates nothing in a folder that has no store yet."""
        with ExitStack() as stack:
            if self.directory.is_dir():
                try:
                    stack.enter_context(self.locked())
                except OSError:  # A read-only folder can still be read, unless a commit stands half made.
                    if syncing.Strays.of(self.directory).own_pending:
                        raise
            return self._take(earlier)

    def lease(self) -> AbstractContextManager[None]:
        """One dream at a time, held while its model thinks."""
        return self._lease.held(_LEASE_WAIT_SECONDS, "Another dream is running in this folder.")

    @contextmanager
    def locked(self, wait_seconds: float = _COMMIT_WAIT_SECONDS) -> Iterator[None]:
        """One writer at a time, never held while a model thinks. It may be taken again by its holder."""
        is_first = not self._commit_lock.is_ours
        with self._commit_lock.held(wait_seconds, "Another run is holding the folder. Try again."):
            if is_first:
                self._strays = syncing.Strays.of(self.directory)
                for pending in self._strays.own_pending:
                    Transaction(self.folder, self._disk, pending).recover()
                syncing.join_conflicted_copies(self._strays, self.inbox, self.vetoes)
            yield

    def commit(self, decide: Callable[[Snapshot], Draft], earlier: Snapshot | None = None) -> Run:
        """Decide on the folder as it is now and write the outcome.

        If an editor gets in first, decide again. If a file cannot be moved, decide again without it.
        """
        with self.locked():
            syncing.require_whole(self.folder, self._strays)
            transaction = Transaction(self.folder, self._disk, syncing.pending_of_ours(self.directory))
            stuck = StuckFiles()
            races = 0
            while races < _ATTEMPTS:
                transaction.recover()
                earlier = self._take(earlier)
                draft = stuck.explained(decide(stuck.left_out_of(earlier)))
                if not draft.writes and not draft.run.left:
                    return draft.run
                run = draft.record.but(id=self.history.next_id(now()), status="applied", at=now())
                try:
                    transaction.apply(draft.writes, backup.contents(draft, run, earlier), self.directory / run.id)
                except RaceError:
                    races += 1
                except StuckError as error:
                    stuck.add(error, draft)
                else:
                    news.publish(self.folder, run, draft.writes)
                    return run
            transaction.recover()
        raise BusyError("Another program keeps saving these files, so nothing was written.")

    def _take(self, earlier: Snapshot | None) -> Snapshot:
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
