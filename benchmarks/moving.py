"""How much memory `dream-pass move` takes with a 2 GB attachment: `python -m benchmarks.moving`.

The second move finds the attachment there already, and compares the two. It needs Linux or macOS, and 2 GB of disk.
"""

import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.generate import generate
from memory_core.claude.locate import slug

ATTACHMENT_BYTES = 2 * 10**9
MEMORIES = 100
TARGET_MB = 250


def peak_mb_of_a_move(home: Path) -> float:
    """The highest so far, since the system keeps one figure for all children."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-m", "dream_pass", "move", str(home / "old")]
    done = subprocess.run(command, cwd=home / "new", env=environment, capture_output=True, check=True, text=True)
    assert "You may delete it" in done.stdout, done.stdout
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return (peak if sys.platform == "darwin" else peak * 1024) / 10**6


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        old, new = (home / ".claude" / "projects" / slug(home / name) / "memory" for name in ("old", "new"))
        (home / "new").mkdir()
        generate(old, MEMORIES)
        with (old / "talk.mp4").open("wb") as file:
            file.truncate(ATTACHMENT_BYTES)
        first, both = peak_mb_of_a_move(home), peak_mb_of_a_move(home)
        assert (new / "talk.mp4").stat().st_size == ATTACHMENT_BYTES
    print(f"move, {MEMORIES} memories and a 2 GB attachment (target {TARGET_MB} MB)")
    print(f"peak resident memory: {first:.0f} MB; with a second move, {both:.0f} MB")
    return int(both > TARGET_MB)


if __name__ == "__main__":
    sys.exit(main())
