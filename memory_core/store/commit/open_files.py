"""Whether another program still has a file open, and so may write to it after we have replaced it."""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path


def among(paths: Sequence[Path]) -> list[Path]:
    if sys.platform == "win32" or not paths:  # There an open file cannot be replaced at all.
        return []
    try:
        return [path for path in paths if _cannot_be_leased(path)]
    except (OSError, AttributeError):  # Only Linux has leases, and not on every file system.
        return _open_in_any_process(paths)


def _cannot_be_leased(path: Path) -> bool:
    """The kernel grants a read lease only on a file that nobody has open for writing."""
    assert sys.platform != "win32"
    import fcntl

    with path.open("rb") as file:
        try:
            # Should someone open it meanwhile, the usual signal for that would end this process.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except BlockingIOError:
            return True
    return False


def _open_in_any_process(paths: Sequence[Path]) -> list[Path]:
    import psutil

    processes = psutil.process_iter(["open_files"])
    held = {file.path for process in processes for file in process.info["open_files"] or ()}
    return [path for path in paths if os.path.realpath(path) in held]
