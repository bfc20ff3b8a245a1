"""Deleting old backups' copies. Their records stay, and the JavaScript mod's backups are never touched."""

from datetime import timedelta

from memory_core.base.values import now
from memory_core.store import backup
from memory_core.store.folder import Store

ALWAYS_KEPT = 20
MAX_AGE = timedelta(days=90)
MAX_BYTES = 500_000_000


def prune(store: Store) -> None:
    """The newest 20 dreams and the newest 20 other runs stay. The rest go at 90 days, or past 500 MB in all."""
    total = 0
    seen = {True: 0, False: 0}
    with store.locked():
        for past in store.history:
            copies = store.directory / past.run.id / backup.COPIES
            if past.run.kind == "legacy" or not copies.is_file():
                continue
            total += copies.stat().st_size
            is_dream = past.run.is_dream
            seen[is_dream] += 1
            if seen[is_dream] > ALWAYS_KEPT and (now() - past.run.at > MAX_AGE or total > MAX_BYTES):
                copies.unlink()
