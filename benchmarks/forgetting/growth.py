"""What `forget` costs as the folder grows: `python -m benchmarks.forgetting.growth [CHECKOUT]`. Not for Windows."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.generate import generate

SIZES = (1_000, 5_000, 10_000)


def measured(checkout, home, *arguments):
    """Processor seconds and peak megabytes of one command, in a process of its own."""
    command = [sys.executable, "-B", "-m", "dream_pass", *map(str, arguments)]
    env = {"HOME": str(home), "PATH": os.defpath, "PYTHONPATH": str(checkout)}
    process = subprocess.Popen(command, cwd=home, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main():
    checkout = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[2]).resolve()
    print("| Memories, after one dream | Processor time | Peak memory |\n|---|---|---|")
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch)
            folder, plan = home / "memory", home / "plan.json"
            names = generate(folder, size).names
            plan.write_text(json.dumps({"removed": [{"file": names[10]}]}))
            measured(checkout, home, "run", folder, "--plan", plan)
            seconds, megabytes = measured(checkout, home, "forget", names[20], folder, "--yes")
            assert not (folder / names[20]).exists()
            print(f"| {size:,} | {seconds:.1f} s | {megabytes:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
