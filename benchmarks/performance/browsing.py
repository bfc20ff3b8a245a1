"""python -m benchmarks.performance.browsing: `list` and `search` in a shell, from start to exit."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.generate import generate

_TARGETS = {100: 0.5, 10_000: 3}
_RUNS = 5
_LAUNCHER = Path(__file__).parents[2] / "hooks" / "run.py"


def timed(home: str, *words: object) -> tuple[float, float, str]:
    """The median seconds on the clock and on the processor, and what the command printed."""
    environment = {"PATH": os.environ["PATH"], "HOME": home, "USERPROFILE": home, "DREAM_PASS_PYTHON": sys.executable}
    command = [sys.executable, str(_LAUNCHER), *map(str, words)]
    clock, processor = [], []
    for _ in range(_RUNS):
        start, spent = time.perf_counter(), sum(os.times()[2:4])
        done = subprocess.run(command, env=environment, cwd=home, capture_output=True, encoding="utf-8", check=True)
        clock.append(time.perf_counter() - start)
        processor.append(sum(os.times()[2:4]) - spent)
    return median(clock), median(processor), done.stdout


def main() -> None:
    print("| | Measured | Processor | Target |\n|---|---|---|---|")
    for size, target in _TARGETS.items():
        with tempfile.TemporaryDirectory() as home:
            folder = Path(home, "memory")
            name = generate(folder, size).names[-1]
            rare = " ".join(name.removesuffix(".md").split("_")[1:])
            text = (folder / name).read_text("utf-8").lower().split()
            common = max(text, key=text.count)
            cases = {
                "`list`": ["list", folder],
                "`list --json`": ["list", folder, "--json"],
                "`search`, two rare words": ["search", rare, folder, "--json"],
                "`search`, with a word that is in every memory": ["search", f"{rare} {common}", folder, "--json"],
            }
            print(f"| Starting up: `where` | {timed(home, 'where', folder)[0]:.2f} s | | |")
            for what, words in cases.items():
                seconds, processor, printed = timed(home, *words)
                assert name in printed
                if words[0] == "search":
                    assert json.loads(printed)["results"][0]["file"] == name
                verdict = "" if seconds <= target else " **missed**"
                print(f"| {what}, {size:,} memories | {seconds:.2f} s{verdict} | {processor:.2f} s | {target} s |")


if __name__ == "__main__":
    main()
