"""Processor time, peak memory and the request's size, for a first dream on 100 conversations of 60 MB in all.

    python -m benchmarks.history.speed

The conversations are the tuning histories, padded with calls that read files and run tests. The dream runs in a
process of its own, start-up included, and its model answers `{}` at once. It needs Linux or macOS.
"""

import os
import random
import resource
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.history.histories import Made, Project, write_transcript

_CONVERSATIONS, _BYTES = 100, 60_000_000
_ROW_BYTES = 520
_DREAM = """
from pathlib import Path
from benchmarks.history.__main__ import Model, Replayed, Request, dream, workspace_in
sizes = []
model = Model(Replayed(lambda request: sizes.append(len(request.prompt.encode())) or "{}"))
outcome = dream.dream(workspace_in(Path.home()), model, Request(reads_history=True))
print(f"Requests of {sizes} bytes, and {outcome.conversations_due} conversations left")
"""


def _padding(chance, source):
    left = _BYTES // _CONVERSATIONS
    while left > 0:
        start = chance.randrange(len(source) - 20_000)
        tool, command, length = chance.choice(
            [
                ("Read", "src/a.py", 12_000),
                ("Edit", "src/a.py", 800),
                ("Bash", f"grep -rn x{start} src | head", 1_200),
                ("Bash", f"./run-tests --seed {start} 2>&1 | tail -40", 2_500),
            ]
        )
        text = source[start : start + length]
        if command.startswith("./run-tests"):
            text = "".join(f"tests/test_{start + at}.py::test_it PASSED\n" for at in range(70)) + "70 passed"
        left -= int(len(text) * 1.04) + _ROW_BYTES
        yield Made("", tool, command, 0, text)


def main():
    here = Path(__file__).parent
    talks = [steps for path in sorted(here.glob("tuning/*.toml")) for steps in Project(path).conversations]
    source = "".join(path.read_text("utf-8") for path in sorted(here.parents[1].glob("memory_core/**/*.py")))
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        paths = [
            write_transcript(Path(scratch, "transcripts"), number, [*steps, *_padding(chance, source)])
            for number, steps in enumerate(islice(cycle(talks), _CONVERSATIONS))
        ]
        print(f"{len(paths)} conversations, {sum(path.stat().st_size for path in paths) / 1e6:.1f} MB", flush=True)
        subprocess.run([sys.executable, "-c", _DREAM], env={"HOME": scratch, "PATH": os.environ["PATH"]}, check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{used.ru_utime + used.ru_stime:.2f} s of processor time, {peak:.0f} MB at the peak")


if __name__ == "__main__":
    main()
