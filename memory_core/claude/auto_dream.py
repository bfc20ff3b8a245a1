"""Claude Code's own auto-dream, which we must not work beside."""

import time
from pathlib import Path

_HELD_SECONDS = 3600


def is_dreaming(folder: Path) -> bool:
    """Its lock counts as held while the PID in it lives and the file is under an hour old. We never touch it."""
    lock = folder / ".consolidate-lock"
    try:
        pid, age = int(lock.read_bytes()[:32]), time.time() - lock.stat().st_mtime
    except (OSError, ValueError):
        return False
    import psutil  # Slow to import, and the lock is rare.

    return age < _HELD_SECONDS and 0 < pid < 2**31 and psutil.pid_exists(pid)
