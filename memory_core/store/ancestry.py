"""The versions that a folder's files have had, noted at each export, import and move. They are hashes, not text."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import Field

from memory_core.base.errors import FolderError
from memory_core.base.records import Record
from memory_core.base.values import Stored, Value
from memory_core.changes.merge import blocks, sides
from memory_core.changes.merge.lineage import NO_LINE, Line, file_of
from memory_core.changes.merge.sides import Side
from memory_core.changes.runs import Run
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store.folder import Store
from memory_core.store.history import Past

_ARRIVALS_KEPT = 50


class Arrival(Value):
    """The lines that an import changed, as they were before it.

    To undo an import is to go back to these. Otherwise the undo would be an edit, and the next export would
    carry it to the other machine and take the work back there too.
    """

    run: str
    before: dict[str, Line]


class Ancestry(Stored):
    lines: dict[str, Line] = Field(default_factory=dict)
    arrivals: tuple[Arrival, ...] = ()
    # The newest run whose copies have been looked at.
    read_to: str = ""


@dataclass(frozen=True)
class Known:
    """A folder and its ancestry, both as they are now."""

    side: Side
    ancestry: Ancestry

    def after(self, run: Run, lines: dict[str, Line]) -> Ancestry:
        """Once this merge has been made."""
        old = self.ancestry
        before = {name: self.side.line(name) for name in lines if lines[name].content != self.side.line(name).content}
        arrivals = (*old.arrivals, Arrival(run=run.id, before=before)) if run.id else old.arrivals
        return Ancestry(lines=lines, arrivals=arrivals[-_ARRIVALS_KEPT:], read_to=run.id or old.read_to)


def of(store: Store) -> Record[Ancestry]:
    return Record(store.directory / "ancestry.json", Ancestry)


def known(store: Store, snapshot: Snapshot) -> Known:
    """Nothing is written."""
    history = list(store.history)
    forgotten = frozenset(
        changed.file
        for past in history
        if past.run.kind == "forget"
        for changed in past.run.files
        if not changed.is_upkeep
    )
    newest = history[0].run.id if history else ""
    if not snapshot.notes:
        # A folder that has been wiped is to be filled again from a zip, not to empty the other machine's.
        return Known(Side(snapshot, {}, forgotten), Ancestry(read_to=newest))
    ancestry = _without_undone(of(store).load(), history)
    lines = sides.observed(ancestry.lines, snapshot, _earlier(store, history, ancestry.read_to))
    return Known(Side(snapshot, lines, forgotten), Ancestry(lines=lines, arrivals=ancestry.arrivals, read_to=newest))


def _without_undone(ancestry: Ancestry, history: Sequence[Past]) -> Ancestry:
    undone = {past.run.id: set(map(blocks.main_of, past.undone)) for past in history}
    lines = dict(ancestry.lines)
    arrivals: list[Arrival] = []
    for arrival in reversed(ancestry.arrivals):
        standing = {}
        for name, line in arrival.before.items():
            if blocks.main_of(file_of(name)) in undone.get(arrival.run, ()):
                lines[name] = line
            else:
                standing[name] = line
        arrivals.insert(0, Arrival(run=arrival.run, before=standing))
    lines = {name: line for name, line in lines.items() if line != NO_LINE}
    return Ancestry(lines=lines, arrivals=tuple(arrivals), read_to=ancestry.read_to)


def _earlier(store: Store, history: Sequence[Past], read_to: str) -> dict[str, set[str]]:
    """The contents that the history shows. The other side may have one of them, from a copy made by other means."""
    found: dict[str, set[str]] = defaultdict(set)
    for past in history:
        if past.run.id == read_to:
            break
        if past.run.undoes or not past.run.files:
            continue
        with suppress(FolderError):  # Its copies have been pruned.
            for file, texts in store.history.texts(past.run).items():
                for text in filter(None, texts) if file not in past.undone else ():
                    for name, content in sides.contents_of_copy(Note(file, text)).items():
                        found[name].add(content)
    return found
