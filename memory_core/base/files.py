"""Writing our own files: whole, for their owner alone, and with patience for a program that has one open."""

import errno
import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

PRIVATE_FILE = 0o600
PRIVATE_DIRECTORY = 0o700
# About a second in all, which is longer than an indexer or a virus scanner keeps a small file.
_PAUSES_SECONDS = (0.02, 0.05, 0.1, 0.3, 0.5)
# What a network file system says on macOS when it cannot flush the drive.
_NO_FULL_FLUSH = {errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL, errno.ENOTTY}


def may_be_in_use(error: OSError) -> bool:
    """Windows reports a file that another program has open as it reports a lack of permission."""
    return isinstance(error, PermissionError) or error.errno in {errno.EBUSY, errno.ETXTBSY}


def patiently(operation: Callable[[], T]) -> T:
    for pause in _PAUSES_SECONDS:
        try:
            return operation()
        except OSError as error:
            if not may_be_in_use(error):
                raise
        time.sleep(pause)
    return operation()


def flush_to_disk(descriptor: int) -> None:
    """Make what was written to a file or a directory outlast a power cut."""
    if sys.platform == "darwin":  # There, fsync leaves it in the drive's own cache.
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in _NO_FULL_FLUSH:
                raise
    os.fsync(descriptor)


def replace_file(path: Path, data: bytes) -> None:
    """For our own files, under a lock: readers see the old bytes or the new."""
    part = path.with_name(f"{path.name}.part")
    with open(part, "wb", opener=open_private) as file:
        file.write(data)
        file.flush()
        flush_to_disk(file.fileno())
    patiently(lambda: part.replace(path))


def usual_mode() -> int:
    """The one that the system gives to a new file. The mask can be read only by setting it."""
    mask = os.umask(0o077)
    os.umask(mask)
    return 0o666 & ~mask


def open_private(path: str, flags: int) -> int:
    return os.open(path, flags, PRIVATE_FILE)


def make_private_directory(path: Path) -> None:
    """Unlike `mkdir`, this gives the mode to each parent that it makes too."""
    if not path.is_dir():
        if path.parent != path:
            make_private_directory(path.parent)
        path.mkdir(mode=PRIVATE_DIRECTORY, exist_ok=True)


def is_shared(path: Path) -> bool:
    """Whether other users may use it. Windows has no such modes, and keeps a user's profile to that user."""
    return os.name == "posix" and bool(path.stat().st_mode & 0o077)


def make_private(path: Path, skip: Callable[[Path], bool] = lambda _: False) -> None:
    """Close it, and all that is in it, to other users. A directory comes last, so its mode shows that all is done."""
    with suppress(OSError):  # It may have gone, or be another user's, or be on a file system without modes.
        status = path.lstat()
        if stat.S_ISDIR(status.st_mode) and not skip(path):
            for child in path.iterdir():
                make_private(child, skip)
        if not stat.S_ISLNK(status.st_mode) and is_shared(path):
            path.chmod(status.st_mode & 0o700)
