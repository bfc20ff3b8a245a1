"""One side of a merge: a folder's files, and the versions that each has had."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from memory_core.changes.merge.lineage import GONE, NO_LINEAGE, THERE, Lineage, Lineages, content_of, file_of
from memory_core.folder.index import merge
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot

FEW = 3


@dataclass(frozen=True)
class Side:
    snapshot: Snapshot
    lineages: Lineages
    # The names of the memories that the user has had forgotten there.
    forgotten: frozenset[str] = frozenset()
    # The files that have gone from it, or been emptied, by no verb of ours.
    lost: frozenset[str] = frozenset()

    def lineage(self, name: str) -> Lineage:
        return self.lineages.get(name, NO_LINEAGE)


def is_wiped(ours: Side, theirs: Lineages) -> bool:
    """Whether nine in ten of the memories that we shared are lost. If those are few, the index must have gone too."""
    present = {name for name, lineage in theirs.items() if lineage.content != GONE}
    memories = {name for name in present if file_of(name) == name and merge.main_of(name) != INDEX}
    lost = len(memories & ours.lost)
    left = len(memories & ours.snapshot.notes.keys() - ours.lost)
    has_index = any(file_of(name) != name and ours.lineage(name).content != GONE for name in present)
    return lost > (FEW if has_index else 0) and lost >= 9 * left


def starting_again(ours: Side, files: Collection[str]) -> Side:
    """As if these files had no past, so that all that they lack is new to them."""
    lineages = {}
    for name, lineage in ours.lineages.items():
        if file_of(name) not in files:
            lineages[name] = lineage
        elif lineage.content != GONE:
            lineages[name] = Lineage(versions=lineage.versions[-1:])
    return replace(ours, lineages=lineages)


def contents(snapshot: Snapshot) -> dict[str, str]:
    """Of each file, and each block of an index."""
    found = {name: content_of(note.saved) for name, note in snapshot.notes.items()}
    for main in set(map(merge.main_of, snapshot.indexes)):
        found |= dict.fromkeys(merge.keys(merge.family_in(snapshot, main)), THERE)
    return found


def contents_of_copy(note: Note) -> dict[str, str]:
    """The same, for one text from the history."""
    found = {note.name: content_of(note.saved)}
    if note.is_index:
        found |= dict.fromkeys(merge.keys(merge.family({note.name: note.text})), THERE)
    return found


def observed(lineages: Lineages, snapshot: Snapshot, earlier: Mapping[str, Collection[str]]) -> dict[str, Lineage]:
    """The lineages brought up to date. A file that cannot be read has not been deleted."""
    present = contents(snapshot)
    unread = set(map(merge.main_of, snapshot.skipped))
    # Nor has one behind a symbolic link, which we do not follow.
    linked = tuple(f"{name}/" for name in snapshot.others)
    found = dict(lineages)
    for name in present.keys() | lineages.keys() | earlier.keys():
        if name in present or not (merge.main_of(file_of(name)) in unread or name.startswith(linked)):
            found[name] = found.get(name, NO_LINEAGE).observing(present.get(name, GONE), earlier.get(name, ()))
    return found


def as_received(lineages: Lineages, snapshot: Snapshot) -> dict[str, Lineage]:
    """A zip may have been edited, and lacks what could not be read. Only its manifest can tell of a deletion."""
    present = contents(snapshot)
    found = {name: lineage for name, lineage in lineages.items() if lineage.content == GONE and lineage.versions}
    for name, content in present.items():
        found[name] = lineages.get(name, NO_LINEAGE).observing(content)
    return found
