"""What becomes of each file when another folder is merged into this one. Nothing is read or written here.

| Newer   | Outcome                                                  |
|---------|----------------------------------------------------------|
| NEITHER | Skipped                                                  |
| OURS    | Ours stays, or stays deleted                             |
| THEIRS  | Theirs is taken, or ours is deleted. A move only adds    |
| BOTH    | Ours stays, and theirs waits for review                  |

Indexes that both sides have are joined instead. A memory that left this side by no verb of ours is offered again in
review. If the whole folder went that way, it was wiped, and all of it comes back.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from memory_core.base import limits
from memory_core.base.errors import FolderError
from memory_core.base.text import size
from memory_core.changes import listing
from memory_core.changes.change import Change
from memory_core.changes.forgotten import Forgotten
from memory_core.changes.merge import landing, sides
from memory_core.changes.merge.joining import Joining
from memory_core.changes.merge.lineage import GONE, Lineage, Newer, newer
from memory_core.changes.merge.sides import Side
from memory_core.changes.runs import Action, ChangedFile, ForReview, Hold, Notice, Write
from memory_core.changes.vetoes import Vetoes
from memory_core.folder import index
from memory_core.folder.index import overflow
from memory_core.folder.index.merge import family_in, main_of
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot, most_bytes

Kind = Literal["import", "move"]
WAS_FORGOTTEN = "you had it forgotten here"
_ELSEWHERE = {"import": "on the other machine", "move": "in the old folder"}


@dataclass
class Merged:
    writes: list[Write] = field(default_factory=list)
    held: list[ForReview] = field(default_factory=list)
    # The other side's versions of the files that both have changed.
    not_taken: list[Note] = field(default_factory=list)
    refused: list[Notice] = field(default_factory=list)
    equal: list[str] = field(default_factory=list)
    gone_on_both: list[str] = field(default_factory=list)
    # Files that are newer here, those that were deleted here since, and those whose other version was rejected.
    newer_here: list[str] = field(default_factory=list)
    deleted_here: list[str] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)
    # The lineage as it is once the writes are made.
    lineages: dict[str, Lineage] = field(default_factory=dict)


def merge(ours: Side, theirs: Side, vetoes: Vetoes, kind: Kind, holds: Mapping[str, Hold]) -> Merged:
    """`holds` are the files that the commit will not let it change unasked."""
    return _Merge(ours, landing.spelt_like(theirs, ours.snapshot), vetoes, kind, holds).result()


class _Merge:
    def __init__(self, ours: Side, theirs: Side, vetoes: Vetoes, kind: Kind, holds: Mapping[str, Hold]) -> None:
        self._holds = holds
        self._our_past = ours
        self._ours, self._theirs, self._vetoes, self._kind = _after_a_wipe(ours, theirs), theirs, vetoes, kind
        self._here, self._there = ours.snapshot, theirs.snapshot
        self._elsewhere = _ELSEWHERE[kind]
        self._forgotten = Forgotten(vetoes.forgotten, ours.snapshot)
        self._obstacles = landing.obstacles(self._there, self._here)
        self._joined = {INDEX} | set(map(main_of, self._here.indexes.keys() & self._there.indexes.keys()))
        self._unsettled: set[str] = set()
        self._merged = Merged()

    def result(self) -> Merged:
        if why := self._here.skipped.get(INDEX) or self._obstacles.get(INDEX):
            raise FolderError(f"{INDEX} cannot be written here ({why}), so nothing was merged.")
        for name in sorted(self._here.notes.keys() | self._there.notes.keys()):
            if main_of(name) not in self._joined:
                self._decide(name)
        self._merged.gone_on_both = sorted(
            self._theirs.lineages.keys() - self._here.notes.keys() - self._there.notes.keys()
        )
        merged = self._here.with_texts({write.name: write.after for write in self._merged.writes})
        final = self._with_indexes(merged)
        _require_room(final)
        indexes = self._here.indexes | final.indexes
        self._merged.writes = [write for write in self._merged.writes if write.name not in indexes]
        self._merged.writes += listing.writes_for(self._here, final)
        self._merged.lineages = self._learnt(final)
        return self._merged

    def _decide(self, name: str) -> None:
        own, other = self._here.notes.get(name), self._there.notes.get(name)
        side = newer(self._ours.lineage(name), self._theirs.lineage(name))
        if other is None:
            if own and self._kind == "import":
                self._decide_deletion(own, side)
        elif name in self._obstacles:
            self._refuse(name, self._obstacles[name])
        elif side is Newer.NEITHER:
            self._merged.equal.append(name)
        elif own is None and name in self._ours.forgotten and not self._is_written_anew(name, side):
            self._refuse(name, WAS_FORGOTTEN)
        elif side is Newer.OURS and self._is_lost(other):
            self._decide_text(own, other, side)
        elif side is Newer.OURS and own:
            self._merged.newer_here.append(name)
        elif side is Newer.OURS:
            self._merged.deleted_here.append(name)
        else:
            self._decide_text(own, other, side)

    def _is_lost(self, other: Note) -> bool:
        """One whose text is here under another name was renamed."""
        return other.name in self._ours.lost and bool(other.body.strip()) and other.body not in self._bodies

    @cached_property
    def _bodies(self) -> set[str]:
        return {note.body for note in self._here.notes.values()}

    def _is_written_anew(self, name: str, side: Newer) -> bool:
        """They took our deletion, and then gave the name to a memory."""
        return side is Newer.THEIRS and bool(self._ours.lineage(name).versions)

    def _decide_deletion(self, own: Note, side: Newer) -> None:
        how = "forgotten" if own.name in self._theirs.forgotten else "deleted"
        if hold := self._holds.get(own.name):
            self._hold(Change(kind="removed", file=own.name), f"it was {how} {self._elsewhere}, and {hold.reason}")
        elif side is Newer.THEIRS:
            self._write(own, None, "removed", f"{how} {self._elsewhere}")
        elif side is Newer.BOTH:
            self._hold(Change(kind="removed", file=own.name), f"it was deleted {self._elsewhere}, and changed here")

    def _decide_text(self, own: Note | None, other: Note, side: Newer) -> None:
        change = Change(kind="rewritten" if own else "added", file=other.name, content=other.saved, mode=other.mode)
        likeness = self._forgotten.in_note(other)
        if likeness == "same":
            self._refuse(other.name, "it says something that you had forgotten here")
        elif side is Newer.OURS:
            self._hold(change, f"it was {'emptied' if own else 'deleted'} here outside dream-pass")
        elif own and self._kind == "move":
            self._hold(change, "the old folder has another version of it")
        elif own and side is Newer.BOTH:
            self._hold(change, f"it was changed both here and {self._elsewhere}")
        elif side is Newer.BOTH:
            self._hold(change, f"it was deleted here, and changed {self._elsewhere}")
        elif likeness == "like":
            self._hold(change, "it resembles something that you had forgotten here")
        elif hold := self._holds.get(other.name):
            self._hold(change, f"it was changed {self._elsewhere}, and {hold.reason}")
        elif own:
            self._write(own, other, "rewritten", f"changed {self._elsewhere}")
        else:
            self._write(None, other, "added", "")
        if other.name in self._unsettled and not likeness and side is not Newer.OURS:
            self._merged.not_taken.append(other)

    def _write(self, own: Note | None, other: Note | None, action: Action, why: str) -> None:
        """It keeps its time, by which Claude is told its age. Each file is undone by itself."""
        name = next(note.name for note in (own, other) if note)
        changed = ChangedFile(file=name, action=action, why=why, groups=(len(self._merged.writes),))
        if other is None:
            self._merged.writes.append(Write(changed, own, None))
        else:
            self._merged.writes.append(Write(changed, own, other.text, other.mtime_ns or None, other.mode, other.saved))

    def _hold(self, change: Change, reason: str) -> None:
        if change.kind != "indexed":
            self._unsettled.add(change.file)
            change = change.shown(self._here.notes)
        if change.kind == "added" and (entry := index.every_entry(Links(self._there)).get(change.file)):
            change = change.but(title=entry.title, hook=entry.hook)
        if change.mark("import") in self._vetoes.declined:
            self._merged.declined.append(change.file)
        else:
            hold = self._holds.get(change.file)
            clean_up = hold.reason if hold and hold.is_clean_up and change.kind != "indexed" else ""
            self._merged.held.append(ForReview(change, reason, clean_up=clean_up))

    def _refuse(self, name: str, why: str) -> None:
        self._unsettled.add(name)
        self._merged.refused.append(Notice(what=name, why=why))

    def _with_indexes(self, merged: Snapshot) -> Snapshot:
        once_there = {
            name for name in [*self._ours.lineages, *self._theirs.lineages, *self._ours.forgotten] if _is_file(name)
        }
        stand_ins = {name: Note(name, "") for name in once_there}
        ever = Links(replace(merged, notes={**stand_ins, **self._here.notes, **self._there.notes}))
        joining = Joining(
            self._ours, self._theirs, merged, ever, self._unsettled, self._forgotten, self._kind == "import"
        )
        final = merged
        for main in sorted(self._joined & self._there.indexes.keys()):
            for side, where in ((self._here, "here"), (self._there, self._elsewhere)):
                if any(side.notes[name].has_conflict_markers for name in family_in(side, main)):
                    raise FolderError(f"{main} has git conflict markers {where}. Resolve them first.")
            final = final.with_texts(joining.texts(main))
        for file, entry in joining.rivals.items():
            if file in final.memories:
                change = Change(kind="indexed", file=file, title=entry.title, hook=entry.hook)
                self._hold(change, f"its index entry is worded differently {self._elsewhere}")
        if not self._merged.writes and final.notes == self._here.notes:
            return final
        removed = self._here.notes.keys() - final.notes.keys()
        for name, note in final.indexes.items() if removed else ():
            final = final.with_texts({name: index.without(note.text, ever.leading_to(removed, name))})
        final = final.with_texts(listing.within_reach(final, self._to_be_reached(final)))
        return final.with_texts(overflow.fit(final))

    def _to_be_reached(self, final: Snapshot) -> set[str]:
        """What its own index reached. A file that its owner keeps out of the index stays out."""
        reached_there = Links(self._there).reachable()
        if INDEX not in self._there.notes:
            reached_there = set(self._there.notes)
        unlisted_there = self._there.notes.keys() - reached_there - self._unsettled
        arrived = final.notes.keys() - self._here.notes.keys()
        return (arrived & reached_there) | (Links(self._here).reachable() - unlisted_there)

    def _learnt(self, final: Snapshot) -> dict[str, Lineage]:
        """Their versions become our ancestors wherever we now have what they have. What waits is not yet ours."""
        present = sides.contents(final)
        lineages = dict(self._our_past.lineages)
        for name, theirs in self._theirs.lineages.items():
            if name in final.others:
                continue
            if present.get(name, GONE) == theirs.content:
                lineages[name] = self._our_past.lineage(name).united(theirs)
            elif name in self._joined and name in present:
                lineages[name] = self._our_past.lineage(name).observing(present[name]).after(theirs)
        return sides.observed(lineages, final, {})


def _after_a_wipe(ours: Side, theirs: Side) -> Side:
    """What a wipe took was not deleted. What a verb took out before it still was."""
    indexes = theirs.snapshot.indexes.keys()
    if sides.is_wiped(ours, theirs.lineages):
        return sides.starting_again(ours, ours.lost | ours.snapshot.notes.keys() | indexes)
    return sides.starting_again(ours, ours.lost & {INDEX})


def _is_file(name: str) -> bool:
    return name.lower().endswith(".md")


def _require_room(final: Snapshot) -> None:
    """A folder past its limits could not be read again, not even to undo this."""
    sizes = {name: size(note.saved) for name, note in final.notes.items()}
    is_one_too_large = any(sizes[name] > most_bytes(name) for name in sizes)
    files = sum(main_of(name) != INDEX for name in [*final.notes, *final.skipped])
    if files > limits.MEMORIES or sum(sizes.values()) > limits.FOLDER_BYTES or is_one_too_large:
        raise FolderError(
            f"Together they pass the limits of {limits.MEMORIES:,} memories, 200 MB in all and 1 MB in a file, "
            "so nothing was merged."
        )
