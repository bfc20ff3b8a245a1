"""python -m benchmarks.performance.growth: the work on an index, at two sizes, in processor time and peak memory."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.folders import memory, write
from tests.support.tools import ROOT

HOOK = "what to know before touching this part, and why it came to be so; " * 2


def spent(home, *words):
    """Seconds and MB of one command, in a home of its own."""
    env = {"HOME": str(home), "PATH": os.defpath, "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-B", "-m", "dream_pass", *map(str, words)]
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(command, cwd=home, env=env, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        said = output.read().decode()
    # `check` exits 1 for the overflow that it is meant to find.
    assert status == 0 or "loads only" in said, said[-500:]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def memories(folder, size):
    types = ("project", "feedback", "reference")
    return write(folder, {f"m{n}.md": memory(f"m{n}", f"Part {n} uses queue q{n}.", types[n % 3]) for n in range(size)})


def importing(home, size):
    spent(home, "export", home / "all.zip", memories(home / "there", size))
    (home / "here").mkdir()
    yield "`import`, with no index", spent(home, "import", home / "all.zip", home / "here")
    yield "`undo` of that", spent(home, "undo", home / "here")


def one_index(home, size):
    index = "".join(f"- [Part {n}](m{n}.md) — {HOOK}\n" for n in range(size))
    for verb in (["check"], ["run"], ["forget", "--yes", "m1.md"]):
        folder = write(memories(home / verb[0], size), {"MEMORY.md": index})
        yield f"`{verb[0]}`, with an index of {len(index.encode()) / 1e6:.1f} MB", spent(home, *verb, folder)


print("| | Memories | Processor time | Peak memory |\n|---|---|---|---|")
for job, sizes in ((importing, (2_000, 10_000)), (one_index, (10_000, 20_000))):
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            for what, (seconds, megabytes) in job(Path(scratch), size):
                print(f"| {what} | {size:,} | {seconds:.1f} s | {megabytes:.0f} MB |", flush=True)
