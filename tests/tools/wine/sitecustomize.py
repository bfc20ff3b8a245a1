"""Hides from Python what Wine 8 does not implement. Python has a fallback for each but the last two."""

import _winapi
import errno
import msvcrt
import os
import sys

del _winapi.CopyFile2
sys.modules["_wmi"] = None


def _parent():
    import psutil

    return psutil.Process().ppid()


# Python's own calls PssCaptureSnapshot, which aborts the process.
os.getppid = _parent


def _locking(*arguments, as_wine_has_it=msvcrt.locking):
    """Windows says EACCES of a lock that is taken. Wine sets no error number."""
    try:
        as_wine_has_it(*arguments)
    except OSError as error:
        raise OSError(error.errno or errno.EACCES, error.strerror) from None


msvcrt.locking = _locking
