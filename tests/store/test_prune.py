"""What a save pays for the history, and which old copies it deletes."""

from datetime import timedelta

import pytest

from benchmarks.performance.history import add_runs
from memory_core.store.runs import prune
from memory_core.store.runs.history import History
from tests.store.scenes import save
from tests.support.folders import backups, fill


@pytest.fixture
def records_read(monkeypatch):
    names = []
    load = History.load
    monkeypatch.setattr(History, "load", lambda self, name: names.append(name) or load(self, name))
    return names


def test_a_save_reads_as_few_records_in_a_long_history_as_in_a_short_one(user, records_read):
    fill(user.folder, a="Alpha.")
    counts = []
    for number, runs in enumerate([100, 400]):
        add_runs(user.folder, runs, timedelta(days=200))
        save(user, f"first{number}", f"The first job starts at {number}.")
        records_read.clear()
        save(user, f"second{number}", f"The second port is 808{number}.")
        assert (user.folder / f"second{number}.md").exists()
        counts.append(len(records_read))
        for path in user.folder.glob(".dream-backup/2*"):
            path.rename(user.folder.parent / f"{number}-{path.name}")
    assert counts[0] == counts[1] < 100


def test_a_save_prunes_the_saves_that_have_expired_but_for_the_newest(user):
    fill(user.folder, a="Alpha.")
    add_runs(user.folder, 30, timedelta(days=10), until=timedelta(days=100))
    save(user, "port", "The server listens on port 8080.")
    kept = [(run / "files.zip").exists() for run in backups(user.folder)]
    assert kept == [False] * (31 - prune.ALWAYS_KEPT) + [True] * prune.ALWAYS_KEPT
