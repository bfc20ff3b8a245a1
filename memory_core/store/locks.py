"""The store's locks. They are the kernel's, so one dies with its process, no PID is trusted, and a synced copy of
one holds nothing.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from memory_core.base import files, state
from memory_core.base.errors import BusyError
from memory_core.base.text import digest


def is_held(lock: Path) -> bool:
    if not lock.exists():
        return False
    try:
        with files.lock_at(lock, timeout=0):
            return False
    except Timeout:
        return True


class FolderLock:
    """Two files. The one in the store is seen by everything that shares the disk, earlier releases included.

    A sync tool may replace that one while it is held, which would let a second process in. It never sees the other.
    """

    def __init__(self, directory: Path, name: str) -> None:
        self._directory = directory
        self._name = name
        self._in_store = files.lock_at(directory / name)

    @property
    def is_ours(self) -> bool:
        return self._in_store.is_locked

    @property
    def is_taken(self) -> bool:
        """By any process."""
        with suppress(OSError):
            if is_held(Path(self._in_state.lock_file)):
                return True
        return is_held(self._directory / self._name)

    @contextmanager
    def held(self, seconds: float, busy: str) -> Iterator[None]:
        _make_store(self._directory)
        with ExitStack() as stack:
            try:
                stack.enter_context(self._in_store.acquire(timeout=seconds))
                self._take_in_state(stack, seconds)
            except Timeout:
                raise BusyError(busy) from None
            yield

    @cached_property
    def _in_state(self) -> FileLock:
        return files.lock_at(state.directory() / "locks" / f"{digest(str(self._directory.resolve()))}-{self._name}")

    def _take_in_state(self, stack: ExitStack, seconds: float) -> None:
        try:
            files.make_private_directory(Path(self._in_state.lock_file).parent)
            stack.enter_context(self._in_state.acquire(timeout=seconds))
        except Timeout:
            raise
        except OSError:  # A home that cannot be written in must not stop work on a folder elsewhere.
            return


def _make_store(directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    ignore = directory / ".gitignore"
    if not ignore.exists() or not ignore.stat().st_size:
        ignore.write_bytes(b"*\n")
    # It is new, or the first release made it, or a sync tool did.
    if files.is_shared(directory):
        files.make_private(directory, skip=_keeps_its_modes)


def _keeps_its_modes(directory: Path) -> bool:
    """A commit's copies are the memories themselves, under a second name."""
    return directory.name.startswith("pending")
