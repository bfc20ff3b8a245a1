"""Hides from Python what Wine 8 does not implement. Python has a fallback for each but `getppid`."""

import _winapi
import os
import sys

del _winapi.CopyFile2
sys.modules["_wmi"] = None


def _parent():
    import psutil

    return psutil.Process().ppid()


# Python's own calls PssCaptureSnapshot, which aborts the process.
os.getppid = _parent
