"""python -m benchmarks.performance.start_up [ROUNDS]: the working tree beside release 0.2.0, in processor time.

The two take each step in turn, so that a busy machine weighs on both. A job inside Claude Code is measured as all
that the real Claude Code's child processes spend on it. Linux only.
"""

import io
import resource
import subprocess
import sys
import tarfile
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from benchmarks.performance.rig import rig
from tests.support.api import JUDGE
from tests.support.tools import ROOT

RELEASE = "ca9e318"


def release_in(directory):
    packed = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(directory, filter="data")
    return Path(directory)


def in_a_shell(verb, plugin, stack):
    host, _ = stack.enter_context(rig(100, plugin=plugin))

    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    def step():
        before = spent()
        done = host.run([sys.executable, plugin / "hooks" / "run.py", verb])
        assert str(host.memory) in done.stdout, done
        return spent() - before

    return step


def spent_on(host, talk, typed):
    """The seconds that the jobs took, and what was printed."""

    def spent():
        host.idle()
        times = psutil.Process(talk.process.pid).cpu_times()
        return times.children_user + times.children_system

    before = spent()
    printed = talk.say(typed)
    return spent() - before, printed


def a_turn(plugin, stack):
    host, api = stack.enter_context(rig(100, plugin=plugin))
    talk = host.conversation(MEMORY_FORK_WAIT="1", DREAM_PASS_EVERY="1000")

    def step():
        api.requests.clear()
        seconds, _ = spent_on(host, talk, "How does the parser treat tabs?")
        assert [request.tag for request in api.ours] == [JUDGE]
        return seconds

    return step


def a_first_dream(size, plugin, _stack):
    def step():
        with rig(size, plugin=plugin) as (host, _):
            talk = host.conversation(MEMORY_FORK="0", MEMORY_FORK_WAIT="1")
            talk.say("Hello.")
            seconds, printed = spent_on(host, talk, "/dream")
            assert "2 merged" in printed, printed
            return seconds

    return step


CASES = [
    ("`where`", partial(in_a_shell, "where"), 2 / 3),
    ("`list`, 100 memories", partial(in_a_shell, "list"), 2 / 3),
    ("A turn that saves nothing", a_turn, 2 / 3),
    ("A first `/dream`, 100 memories", partial(a_first_dream, 100), 3 / 4),
    ("A first `/dream`, 1,000 memories", partial(a_first_dream, 1_000), 3 / 4),
]


def main(rounds="7"):
    print("| | 0.2.0 | Now | Share | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as directory:
        plugins = [release_in(directory), ROOT]
        for plugin in plugins:
            packages = [plugin / name for name in ("hooks", "dream_pass", "memory_core", "memory_fork")]
            subprocess.run([sys.executable, "-I", "-m", "compileall", "-q", *packages], check=True)
        for what, prepare, target in CASES:
            with ExitStack() as stack:
                steps = [prepare(plugin, stack) for plugin in plugins]
                times = [[step() for step in steps] for _ in range(int(rounds))]
            old, new = map(median, zip(*times, strict=True))
            share = median(ours / theirs for theirs, ours in times)
            shown = f"{share:.0%}" if share <= target else f"**{share:.0%}**"
            print(f"| {what} | {old:.2f} s | {new:.2f} s | {shown} | {target:.0%} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
