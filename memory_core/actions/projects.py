"""Every memory folder on the machine, at a glance."""

import os
import time
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from memory_core.actions import everywhere
from memory_core.actions.everywhere import Visit
from memory_core.base.patterns import regex
from memory_core.base.text import size
from memory_core.claude.machine import Place
from memory_core.claude.workspace import Workspace
from memory_core.folder import findings, loading
from memory_core.folder.names import INDEX
from memory_core.store.folder import Store
from memory_core.store.local import seen
from memory_core.store.runs import backup

# A whole check asks git and looks for secrets. A few folders always get one, and the others while the list is not late.
_ALWAYS_CHECKED = 10
_CHECKING_SECONDS = 0.9
_CHECKED_BYTES = 2_000_000
_OF_A_DREAM = regex(rb'"kind": ?"(?:dream|repair)"')


@dataclass(frozen=True)
class Glance:
    memories: int
    bytes: int
    # None if there is no index.
    load: loading.Load | None
    findings: int
    dreamt_at: datetime | None
    moved_to: Path | None
    # Whether `findings` is all that `check` finds, or only the index's faults and the files that cannot be read.
    is_checked: bool = False


def projects(workspace: Workspace) -> list[Visit[Glance]]:
    late = time.monotonic() + _CHECKING_SECONDS
    visits = {place: everywhere.attempt(place, _glance) for place in everywhere.places(workspace)}
    sizes = {place: each.result.bytes for place, each in visits.items() if each.result and each.result.load}
    own_then_smallest = sorted(sizes, key=lambda place: (place.folder != workspace.folder, sizes[place]))
    for done, place in enumerate(each for each in own_then_smallest if sizes[each] <= _CHECKED_BYTES):
        if done >= _ALWAYS_CHECKED and time.monotonic() > late:
            break
        visits[place] = _checked(visits[place], workspace)
    return list(visits.values())


def _glance(place: Place) -> Glance:
    store = Store(place.folder, project=place.project)
    snapshot = store.read()
    load = None
    if INDEX in snapshot.notes:
        load = loading.measure(snapshot.notes[INDEX].saved)
    return Glance(
        memories=len(snapshot.memories),
        bytes=sum(size(note.saved) for note in snapshot.memories.values()),
        load=load,
        findings=len(findings.structural(snapshot)) + len(snapshot.skipped),
        dreamt_at=_last_dream(store),
        moved_to=everywhere.successor(place),
        is_checked=not snapshot.notes,
    )


def _checked(visit: Visit[Glance], here: Workspace) -> Visit[Glance]:
    from memory_core.actions.check import check

    checked = everywhere.attempt(visit.place, lambda place: check(everywhere.workspace_of(place, here))).result
    if checked is None or visit.result is None:
        return visit
    return replace(visit, result=replace(visit.result, findings=len(checked.findings), is_checked=True))


def _last_dream(store: Store) -> datetime | None:
    """A dream that changed nothing is not in the history, and one that was given a plan is only there."""
    times = [seen.of(store.folder).load().dreamt_at]
    # Most runs are saves, and searching a record is far cheaper than parsing it.
    for name in sorted(os.listdir(store.directory), reverse=True) if store.directory.is_dir() else ():
        if name[0].isdigit() and _OF_A_DREAM.search(_start_of(os.path.join(store.directory, name, backup.RECORD))):
            times.append(store.history.find(name).run.at)
            break
    return max(filter(None, times), default=None)


def _start_of(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(200)
    except OSError:
        return b""
