"""How long `dream-pass projects` takes on 100 folders: `python -m benchmarks.projects`.

The folders' sizes follow those of public ones: a median of 29 memories, 91 at the 90th percentile, and one of 437.
Each belongs to a git repository and has a transcript and a history. The first run is the first that the home has seen.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.generate import generate
from memory_core.changes.runs import Run
from memory_core.claude.locate import slug
from tests.support.folders import repository, transcript, typed_row, write

FOLDERS = 100
TARGET_SECONDS = 2
_SAVES = 30
_RUNS = 5


def sizes() -> list[int]:
    spread = statistics.NormalDist(math.log(29), math.log(91 / 29) / 1.2816)
    return [*(round(math.exp(spread.inv_cdf(rank / FOLDERS))) for rank in range(1, FOLDERS)), 437]


def build(home: Path) -> None:
    for number, size in enumerate(sizes()):
        project = repository(home / "code" / f"project_{number}", "README.md")
        folder = home / ".claude" / "projects" / slug(project) / "memory"
        generate(folder, size)
        transcript(folder.parent, "one", typed_row("Hello.", cwd=str(project)))
        save = Run(kind="save", status="applied").model_dump_json(indent=1)
        write(folder, {f".dream-backup/2026-01-01T00-00-{at:02}-000Z/run.json": save for at in range(_SAVES)})


def timed(home: Path) -> tuple[float, int]:
    """The seconds, and how many folders there was time to check in full."""
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    environment |= dict.fromkeys(["HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(home))
    environment |= {"CLAUDE_CONFIG_DIR": str(home / ".claude"), "PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-m", "dream_pass", "projects", "--json"]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=home, env=environment, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    listed = json.loads(done.stdout)["projects"]
    assert sorted(each["memories"] for each in listed) == sizes()
    return seconds, sum(each["findings_complete"] for each in listed)


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        build(home)
        (first, *later), checked = zip(*(timed(home) for _ in range(_RUNS)), strict=True)
    print(f"projects, {FOLDERS} folders, {sum(sizes()):,} memories (target {TARGET_SECONDS} s)")
    print(f"first run {first:.2f} s; then a median of {statistics.median(later):.2f} s")
    print(f"checked in full: {min(checked)} to {max(checked)} folders")
    return int(max(first, statistics.median(later)) > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
