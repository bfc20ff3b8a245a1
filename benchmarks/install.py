"""python -m benchmarks.install OTHER_CHECKOUT: the first start's time and size, beside another version's.

Each start has a new home, so no installer has a cache. The versions take turns.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.support import tools
from tests.support.host import INSTALL_ENVIRONMENT

ROUNDS = 3
BARE_PYTHON = Path(sys.base_prefix) / "bin" / "python3"


def first_start(checkout, has_uv):
    """Seconds until `where` has answered, and the environment's megabytes by then."""
    with TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "bin").mkdir()
        (scratch / "bin" / "git").symlink_to(shutil.which("git"))
        if has_uv:
            (scratch / "bin" / "uv").symlink_to(tools.program("uv"))
        env = {"HOME": name, "PATH": str(scratch / "bin"), "CLAUDE_PLUGIN_DATA": str(scratch / "data")}
        command = [BARE_PYTHON, checkout / "hooks" / "run.py", "where"]
        start = time.monotonic()
        subprocess.run(command, cwd=scratch, env=env | INSTALL_ENVIRONMENT, capture_output=True, check=True)
        seconds = time.monotonic() - start
        return seconds, sum(path.lstat().st_size for path in (scratch / "data").rglob("*")) / 1e6


def main(other):
    print("| Installer | This version | The other |\n|---|---|---|")
    for installer in ("pip", "uv"):
        starts = {tools.ROOT: [], other: []}
        for _ in range(ROUNDS):
            for checkout, measured in starts.items():
                measured.append(first_start(checkout, has_uv=installer == "uv"))
        cells = []
        for measured in starts.values():
            seconds, megabytes = map(median, zip(*measured, strict=True))
            cells.append(f"{seconds:.1f} s, {megabytes:.0f} MB")
        print(f"| {installer} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
