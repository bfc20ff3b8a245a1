"""Every run in order, whether or not it wrote anything."""

import heapq
from collections.abc import Iterator

from memory_core.store.folder import Store
from memory_core.store.runs import quiet
from memory_core.store.runs.history import Past


def timeline(store: Store) -> Iterator[Past]:
    """Newest first."""
    quiet_runs = sorted(map(Past, quiet.of(store.folder).load().runs), key=lambda past: past.run.at, reverse=True)
    return heapq.merge(store.history.everything(), quiet_runs, key=lambda past: past.run.at, reverse=True)


def notable(store: Store) -> Iterator[Past]:
    return (past for past in timeline(store) if not is_routine(past))


def saves_of(store: Store, session: str) -> tuple[list[Past], int]:
    """Those that did something or failed, and how many more found nothing to do."""
    judged = [past for past in timeline(store) if past.run.kind == "save" and past.run.session == session]
    saves = [past for past in judged if not is_routine(past)]
    return saves, len(judged) - len(saves)


def handle(past: Past) -> str:
    """A run that wrote nothing has no id, and goes by its time."""
    return past.run.id or past.run.at.isoformat()


def is_routine(past: Past) -> bool:
    """A SKIP. There is one for most turns, so they are counted and not listed."""
    run = past.run
    return run.kind == "save" and run.status == "unchanged" and not run.held and not run.refused
