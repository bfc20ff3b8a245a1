"""What a save costs as the history grows: `python -m benchmarks.performance.history`."""

import os
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from memory_core.base.values import now
from memory_core.changes.change import Change, Proposal
from memory_core.changes.checks import CheckContext
from memory_core.changes.runs import ChangedFile, Run
from memory_core.store.apply import apply_proposal
from memory_core.store.folder import Store
from memory_core.store.runs import backup

SIZES = (0, 100, 1_000, 10_000)
SAVES = 9


def add_runs(folder, number, span, until=timedelta(hours=1)):
    """Saves at even intervals over `span`, the last of them `until` ago."""
    copies = backup.zipped([("after/old.md", b"An old fact.\n")])
    for place in range(number):
        at = now() - until - span * place / number
        name = f"{at:%Y-%m-%dT%H-%M-%S}-{at.microsecond // 1000:03}Z"
        run = Run(kind="save", id=name, status="applied", at=at, files=(ChangedFile(file="old.md", action="added"),))
        directory = folder / ".dream-backup" / name
        directory.mkdir(parents=True)
        for file, data in {backup.COPIES: copies, **backup.described(run)}.items():
            (directory / file).write_bytes(data)


def processor_seconds_of_a_save(folder, number):
    change = Change(kind="added", file=f"fact{number}.md", content=f"Fact number {number}.\n")
    began = time.process_time()
    run = apply_proposal(Store(folder), Proposal(changes=(change,)), CheckContext("save"), Run(kind="save"))
    assert run.status == "applied"
    return time.process_time() - began


def main():
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(HOME=scratch, XDG_STATE_HOME=scratch, WIN_PD_OVERRIDE_LOCAL_APPDATA=scratch)
            folder = Path(scratch) / "memory"
            add_runs(folder, size, timedelta(days=365))
            processor_seconds_of_a_save(folder, 0)  # It prunes what a year of saves would have pruned one by one.
            median = statistics.median(processor_seconds_of_a_save(folder, 1 + each) for each in range(SAVES))
            print(f"{size:>6,} runs: {median * 1000:6.1f} ms of processor time for a save")


if __name__ == "__main__":
    main()
