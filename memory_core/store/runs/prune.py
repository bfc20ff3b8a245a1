"""Deleting old backups' copies. Their records stay.

The archive, the JavaScript mod's backups and another machine's runs are never touched.
"""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import islice

from memory_core.base import machine
from memory_core.base.values import now
from memory_core.changes.runs import Run
from memory_core.store.folder import Store
from memory_core.store.runs import backup, history

ALWAYS_KEPT = 20
MAX_AGE = timedelta(days=90)
MAX_BYTES = 500_000_000


def prune(store: Store) -> None:
    """The newest 20 dreams and the newest 20 other runs stay. The rest go at 90 days, or past 500 MB in all.

    Dreams make nearly all the bytes, so only a dream is followed by a look at every backup.
    """
    with store.locked():
        names = store.history.names()
        newest = next(_own_runs(store, names), None)
        if newest and newest.is_dream:
            _prune_all(store, names)
        else:
            _prune_newly_expired(store, names)


def _prune_all(store: Store, names: list[str]) -> None:
    total = 0
    seen = {True: 0, False: 0}
    for run in _own_runs(store, (name for name in names if (store.directory / name / backup.COPIES).is_file())):
        copies = store.directory / run.id / backup.COPIES
        total += copies.stat().st_size
        seen[run.is_dream] += 1
        if seen[run.is_dream] > ALWAYS_KEPT and (now() - run.at > MAX_AGE or total > MAX_BYTES):
            copies.unlink()


def _prune_newly_expired(store: Store, names: list[str]) -> None:
    """Go back from the age limit as far as the first run that is pruned already, so that each is read about once."""
    limit = history.stamp(now() - MAX_AGE)
    expired = []
    for run in _own_runs(store, (name for name in names if name < limit)):
        if run.is_dream:
            continue
        if not (store.directory / run.id / backup.COPIES).is_file():
            break
        expired.append(run.id)
    if expired:
        others = (run.id for run in _own_runs(store, names) if not run.is_dream)
        for name in set(expired).difference(islice(others, ALWAYS_KEPT)):
            (store.directory / name / backup.COPIES).unlink()


def _own_runs(store: Store, names: Iterable[str]) -> Iterator[Run]:
    ours = {None, machine.number()}
    for name in names:
        past = store.history.load(name) if history.machine_of(name) in ours else None
        if past and not past.is_old_backup and not past.is_unreadable:
            yield past.run
