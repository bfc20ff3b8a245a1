"""The versions that a folder's files have had, noted at each export, import and move. They are hashes, not text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from pydantic import Field

from memory_core.base.records import Record
from memory_core.base.text import new_lines
from memory_core.base.values import Stored, Value
from memory_core.changes.merge import sides
from memory_core.changes.merge.lineage import GONE, NO_LINEAGE, Lineage, content_of, file_of
from memory_core.changes.merge.sides import Side
from memory_core.changes.runs import Run
from memory_core.folder.index.merge import main_of
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store.folder import Store
from memory_core.store.runs.history import Past

_IMPORTS_KEPT = 50
_LEAVING = {"removed", "archived", "merged away", "renamed away", "split"}


class BeforeImport(Value):
    """The versions that an import or a move changed, as they were before it.

    To undo an import is to go back to these. Otherwise the undo would be an edit, and the next export would
    carry it to the other machine and take the work back there too.
    """

    run: str
    before: dict[str, Lineage]


class Ancestry(Stored):
    lines: dict[str, Lineage] = Field(default_factory=dict)
    arrivals: tuple[BeforeImport, ...] = ()
    # The newest run whose copies have been looked at.
    read_to: str = ""
    # Memories that this folder has had, and that were forgotten where an import came from.
    forgotten_elsewhere: frozenset[str] = frozenset()

    def after(self, run: Run, lineages: dict[str, Lineage]) -> "Ancestry":
        """Once a merge has left the folder with these versions."""
        if not run.id:
            return self.but(lines=lineages)
        were = {name: self.lines.get(name, NO_LINEAGE) for name in lineages}
        before = {name: lineage for name, lineage in were.items() if lineage.content != lineages[name].content}
        arrivals = (*self.arrivals, BeforeImport(run=run.id, before=before))[-_IMPORTS_KEPT:]
        return self.but(lines=lineages, arrivals=arrivals, read_to=run.id)


def of(store: Store) -> Record[Ancestry]:
    return Record(store.directory / "ancestry.json", Ancestry)


def up_to_date(store: Store, snapshot: Snapshot) -> tuple[Side, Ancestry]:
    """The folder as one side of a merge, and its ancestry as it is to be noted. Nothing is written."""
    history = list(store.history)
    noted = _without_undone(of(store).load(), history)
    taken_out = _taken_out_by_verbs(history)
    since = _read_since(store, history, noted.read_to, snapshot)
    for name, note in snapshot.notes.items():
        lineage = noted.lines.get(name)
        if (
            lineage
            and lineage.content == GONE
            and name not in taken_out
            and not lineage.has_had(content_of(note.saved))
        ):
            since.made_anew.add(name)
    lineages = {
        name: lineage.deletions() if file_of(name) in since.made_anew else lineage
        for name, lineage in noted.lines.items()
        if name in snapshot.notes or file_of(name) not in since.made_anew
    }
    lineages = sides.observed(lineages, snapshot, since.contents)
    forgotten = forgotten_in(history)
    missing = {
        name for name, lineage in lineages.items() if lineage.content == GONE and file_of(name) == name
    } - taken_out
    emptied = {name for name, note in snapshot.notes.items() if not note.body.strip()}
    side = Side(snapshot, lineages, frozenset(forgotten), lost=frozenset(missing - forgotten | emptied))
    return side, noted.but(lines=lineages, read_to=history[0].run.id if history else "")


def forgotten_in(history: Iterable[Past]) -> set[str]:
    runs = [past.run for past in history if past.run.kind == "forget"]
    return {changed.file for run in runs for changed in run.files if not changed.is_upkeep}


def _taken_out_by_verbs(history: Sequence[Past]) -> set[str]:
    """The files whose last departure was one that we made. A file that was renamed by hand has gone nowhere."""
    is_ours: dict[str, bool] = {}
    for past in history:
        for changed in past.run.files:
            if changed.action in _LEAVING:
                is_ours.setdefault(changed.file, past.run.kind != "outside" or changed.action == "renamed away")
    return {name for name in is_ours if is_ours[name]}


def _without_undone(ancestry: Ancestry, history: Sequence[Past]) -> Ancestry:
    undone = {past.run.id: set(map(main_of, past.undone)) for past in history}
    lineages = dict(ancestry.lines)
    arrivals: list[BeforeImport] = []
    for each in reversed(ancestry.arrivals):
        standing = {}
        for name, lineage in each.before.items():
            if main_of(file_of(name)) in undone.get(each.run, ()):
                lineages[name] = lineage
            else:
                standing[name] = lineage
        arrivals.insert(0, BeforeImport(run=each.run, before=standing))
    lineages = {name: lineage for name, lineage in lineages.items() if lineage != NO_LINEAGE}
    return ancestry.but(lines=lineages, arrivals=tuple(arrivals))


@dataclass
class _Since:
    """What the runs show that came after the ancestry was last noted."""

    # The other side may have one of these, from a copy made by other means.
    contents: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    # Files that were wiped from outside and written afresh. They are no later version of what they replaced.
    made_anew: set[str] = field(default_factory=set)


def _read_since(store: Store, history: Sequence[Past], read_to: str, present: Snapshot) -> _Since:
    since = _Since()
    for past in takewhile(lambda past: past.run.id != read_to, history):
        if past.run.undoes or not past.run.files:
            continue
        is_outside = past.run.kind == "outside"
        removed = sum(changed.action == "removed" for changed in past.run.files)
        for name, (before, after) in store.history.texts_if_kept(past.run).items():
            if name in past.undone or name in since.made_anew:
                continue
            if is_outside and before and _is_replaced(Note(name, before), after, present, removed):
                since.made_anew.add(name)
                before = None
            for text in filter(None, (before, after)):
                for key, content in sides.contents_of_copy(Note(name, text)).items():
                    since.contents[key].add(content)
    return since


def _is_replaced(before: Note, after: str | None, present: Snapshot, removed: int) -> bool:
    """Whether a file was deleted or overwritten whole, and another text now has its name.

    A wipe and the first notes after it may be seen as one run, so it matters how many files that run `removed`.
    """
    now = present.text(before.name) or ""
    if not now.strip() or content_of(now) == content_of(before.text):
        return False
    has_most_gone = removed > 0 and removed >= len(present.memories)
    if not after or (has_most_gone and removed > sides.FEW):
        return True
    had = new_lines(before.body, [])
    # An ordinary edit can change every line of a short file.
    return (has_most_gone or len(had) > sides.FEW) and new_lines(before.body, [after]) == had
