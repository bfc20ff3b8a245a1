"""python -m benchmarks.performance.anchors: the processor time, with git's, of anchoring memories in 10,000 files."""

import os
import random
import resource
import statistics
import tempfile
from pathlib import Path
from unittest import mock

from benchmarks.drift.repositories import git
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from memory_core.code import anchors
from memory_core.code.stale import Outdated
from memory_core.folder.snapshot import take
from tests.support.folders import memory, write

_FILES = 10_000
_MEMORIES = 100
_COMMITS = 20
_FILES_OF_A_COMMIT = 50
_RUNS = 3
_FUNCTION = '''
def settle_{file}_{number}(order, amount, *, retries={number}):
    """Settle what is still open, and say how much that was."""
    total = sum(line.amount for line in order.lines if not line.is_settled)
    if total > amount:
        raise LimitError(f"{{order.name}} needs {{total}}")
    return ledger.post(order, total, retries=retries)
'''


def _path(file):
    return f"src/part_{file % 100}/module_{file}.py"


def _source(file, first=0):
    """About 6 KB on average, and a few files of 60."""
    length = 180 if file % 25 == 0 else 2 + file % 23
    return "".join(_FUNCTION.format(file=file, number=number) for number in range(first, length))


def _commit(project, files, day):
    write(project, files)
    git(project, "add", "-A")
    git(project, "commit", "-qm", "Work", day=day)


def build(project, folder):
    """Each memory names 3 files and 20 things. Later commits change a tenth of the files and remove some of those."""
    chance = random.Random(0)
    git(project.parent, "init", "-q", "-b", "main", project)
    git(project, "config", "gc.auto", "0")
    _commit(project, {_path(file): _source(file) for file in range(_FILES)}, "2025-01-01")
    for day in range(2, 2 + _COMMITS):
        changed = chance.sample(range(_FILES), _FILES_OF_A_COMMIT)
        _commit(project, {_path(file): _source(file, 1) for file in changed}, f"2025-01-{day:02}")
    git(project, "repack", "-adq", "--window=0")
    for number in range(_MEMORIES):
        files = chance.sample(range(_FILES), 12)
        names = [f"settle_{file}_{file % 2}" for file in files]
        names += ["LimitError", "is_settled", "order", *(f"never_there_{number}_{each}" for each in range(5))]
        text = " ".join(f"See `{each}`." for each in [*map(_path, files[:3]), *names])
        name = f"note_{number}"
        write(folder, {f"{name}.md": memory(name, text, modified=f"2025-01-{1 + number % _COMMITS:02}T12:00:00Z")})


def _seconds():
    used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(each.ru_utime + each.ru_stime for each in used)


def timed(project, folder):
    """All that `check` or a dream does to tell what has gone."""
    snapshot = take(folder)
    start = _seconds()
    outdated = Outdated(snapshot, Workspace(Location(folder, "the benchmark"), Options(), project))
    found = outdated.findings(snapshot.memories.values(), lambda _: False)
    assert found and not outdated.failure
    return _seconds() - start


def main():
    with tempfile.TemporaryDirectory() as scratch:
        project, folder = Path(scratch) / "project", Path(scratch) / "memory"
        build(project, folder)
        times = {"The first time": [], "HEAD has not moved": [], "After one more commit": []}
        with mock.patch.dict(os.environ, dict.fromkeys(["HOME", "XDG_STATE_HOME"], scratch)):
            for run in range(_RUNS):
                anchors.record(folder).update(lambda _: anchors.Anchors())
                times["The first time"].append(timed(project, folder))
                times["HEAD has not moved"].append(timed(project, folder))
                _commit(project, {_path(run): _source(run) + "MORE = 1\n"}, "2025-02-01")
                times["After one more commit"].append(timed(project, folder))
    for case, seconds in times.items():
        print(f"{case}: {statistics.median(seconds):.2f} s")


if __name__ == "__main__":
    main()
