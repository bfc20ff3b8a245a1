"""Locks between processes. They are the kernel's, so one dies with its process, no PID is trusted, and a synced copy
of one holds nothing.

Earlier releases take the same locks through the `filelock` package, and each excludes the other. That package is slow
to import, and every job takes a lock.
"""

import errno
import math
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from memory_core.base import files
from memory_core.base.errors import BusyError

# A directory has one lock for all the files in it that are replaced. In the store, a commit holds that one.
OF_DIRECTORY = "commit.lock"
_POLL_SECONDS = 0.02
# Each lock that this process holds, with the thread that holds it.
_ours: set[tuple[int, Path]] = set()


class Lock:
    """For `with`, which raises `BusyError` unless the lock is free in time. Its holder may enter it again."""

    def __init__(self, path: Path, seconds: float = math.inf, busy: str = "Another run is at work. Try again.") -> None:
        self._path, self._seconds, self._busy = path, seconds, busy
        self._depth = 0

    def __enter__(self) -> None:
        if not self._depth:
            self._descriptor = self._wait_and_take()
            _ours.add((threading.get_ident(), self._path))
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            _ours.discard((threading.get_ident(), self._path))
            _let_go(self._descriptor)

    def _wait_and_take(self) -> int:
        files.make_private_directory(self._path.parent)
        deadline = time.monotonic() + self._seconds
        while (descriptor := _take(self._path)) is None:
            if time.monotonic() >= deadline:
                raise BusyError(self._busy)
            time.sleep(_POLL_SECONDS)
        return descriptor


@contextmanager
def if_free(path: Path) -> Iterator[bool]:
    """Whether it was free, in which case it is held meanwhile."""
    with ExitStack() as stack:
        try:
            stack.enter_context(Lock(path, seconds=0))
            is_free = True
        except BusyError:
            is_free = False
        yield is_free


def is_ours(path: Path) -> bool:
    return (threading.get_ident(), path) in _ours


def is_held(path: Path) -> bool:
    """By any process."""
    if not path.exists():
        return False
    descriptor = _take(path)
    if descriptor is not None:
        _let_go(descriptor)
    return descriptor is None


if sys.platform == "win32":
    import msvcrt

    def _take(path: Path) -> int | None:
        descriptor = files.patiently(lambda: os.open(path, os.O_RDWR | os.O_CREAT))
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError as error:
            os.close(descriptor)
            if error.errno == errno.EACCES:
                return None
            raise
        return descriptor

    def _let_go(descriptor: int) -> None:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)  # Closing alone lets go only some time later.
        finally:
            os.close(descriptor)

else:
    import fcntl

    def _take(path: Path) -> int | None:
        descriptor = files.open_private(str(path), os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            # Some network disks have no locks. A folder on one is still guarded by its lock in the state directory.
            if error.errno in {errno.ENOSYS, errno.ENOTSUP}:
                return descriptor
            os.close(descriptor)
            if isinstance(error, BlockingIOError):
                return None
            raise
        return descriptor

    def _let_go(descriptor: int) -> None:
        os.close(descriptor)
