"""A memory folder's store: its two locks, and the one way to commit."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from memory_core.base.errors import BusyError
from memory_core.base.records import Record
from memory_core.base.values import now
from memory_core.changes.runs import Draft, Run
from memory_core.changes.vetoes import Vetoes
from memory_core.claude.workspace import Workspace
from memory_core.folder import snapshot
from memory_core.folder.links import Links
from memory_core.folder.names import BACKUP
from memory_core.folder.snapshot import Snapshot
from memory_core.store import backup, news
from memory_core.store.disk import Disk
from memory_core.store.history import History
from memory_core.store.inbox import Inbox
from memory_core.store.transaction import RaceError, Transaction

_ATTEMPTS = 3
_COMMIT_WAIT_SECONDS = 120
# Long enough to outlast another process that is only looking whether the lease is free.
_LEASE_WAIT_SECONDS = 0.3


def is_held(lock: Path) -> bool:
    """These locks are the kernel's, so one dies with its process and no PID is ever trusted."""
    if not lock.exists():
        return False
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


class Store:
    def __init__(self, folder: Path, disk: Disk | None = None, project: Path | None = None) -> None:
        self.folder = folder
        self._project = project
        self.directory = folder / BACKUP
        self.history = History(self.directory)
        self.inbox = Record(self.directory / "inbox.json", Inbox)
        self.vetoes = Record(self.directory / "vetoes.json", Vetoes)
        self._transaction = Transaction(folder, disk or Disk())
        self._commit_lock = FileLock(self.directory / "commit.lock")
        self._lease = FileLock(self.directory / "dream.lock")

    @classmethod
    def of(cls, workspace: Workspace) -> "Store":
        return cls(workspace.folder, project=workspace.top)

    @property
    def is_dreaming(self) -> bool:
        return is_held(Path(self._lease.lock_file))

    def read(self, earlier: Snapshot | None = None) -> Snapshot:
        """The folder between two commits. Reading creates nothing in a folder that has no store yet."""
        with ExitStack() as stack:
            if (self.directory / "pending").exists():
                stack.enter_context(self.locked())
            elif self.directory.is_dir():
                with suppress(OSError):  # A read-only folder can still be read.
                    stack.enter_context(self.locked())
            return self._take(earlier)

    def lease(self) -> AbstractContextManager[None]:
        """One dream at a time, held while its model thinks."""
        return self._holding(self._lease, _LEASE_WAIT_SECONDS, "Another dream is running in this folder.")

    @contextmanager
    def locked(self, wait_seconds: float = _COMMIT_WAIT_SECONDS) -> Iterator[None]:
        """One writer at a time, never held while a model thinks. It may be taken again by its holder."""
        with self._holding(self._commit_lock, wait_seconds, "Another run is holding the folder. Try again."):
            self._transaction.recover()
            yield

    def commit(self, decide: Callable[[Snapshot], Draft], earlier: Snapshot | None = None) -> Run:
        """Decide on the folder as it is now and write the outcome. If an editor gets in first, decide again."""
        with self.locked():
            for _ in range(_ATTEMPTS):
                earlier = self._take(earlier)
                draft = decide(earlier)
                if not draft.writes and not draft.run.left:
                    return draft.run
                run = draft.record.but(id=self.history.next_id(now()), status="applied", at=now())
                try:
                    self._transaction.apply(draft.writes, backup.contents(draft, run, earlier), self.directory / run.id)
                except RaceError:
                    self._transaction.recover()
                else:
                    news.publish(self.folder, run, draft.writes)
                    return run
        raise BusyError("Another program keeps saving these files, so nothing was written.")

    def _take(self, earlier: Snapshot | None) -> Snapshot:
        taken = snapshot.take(self.folder, earlier)
        known = Links(taken)
        # Owners link to their repository's files as Claude would open them: from the project, not from here.
        dead = {path for source in taken.indexes for path in known.dead(source)}
        found = frozenset(path for path in dead if self._project and os.path.exists(self._project / path))
        return replace(taken, in_project=found) if found else taken

    @contextmanager
    def _holding(self, lock: FileLock, seconds: float, busy: str) -> Iterator[None]:
        self.directory.mkdir(parents=True, exist_ok=True)
        ignore = self.directory / ".gitignore"
        if not ignore.exists() or not ignore.stat().st_size:
            ignore.write_bytes(b"*\n")
        try:
            lock.acquire(timeout=seconds)
        except Timeout:
            raise BusyError(busy) from None
        try:
            yield
        finally:
            lock.release()
