"""Merging another folder into this one: a run, what waits for review, the archive, and the ancestry for next time."""

import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from memory_core.changes.archiving import Archived
from memory_core.changes.change import Change
from memory_core.changes.forgotten import Forgotten
from memory_core.changes.merge import merging
from memory_core.changes.merge.merging import Kind, Merged
from memory_core.changes.merge.sides import Side
from memory_core.changes.runs import Draft, Hold, Notice, Run
from memory_core.folder.snapshot import Snapshot
from memory_core.store import archive
from memory_core.store.commit import door
from memory_core.store.commit.disk import Disk
from memory_core.store.folder import Store
from memory_core.store.travel import ancestry
from memory_core.store.travel.ancestry import Ancestry
from memory_core.store.waiting import inbox, review
from memory_core.store.waiting.inbox import Waiting

_MAY_READ = stat.S_IRGRP | stat.S_IROTH


@dataclass(frozen=True)
class OtherFolder:
    side: Side
    archived: Sequence[Archived] = ()
    # Of the folder itself, as ".", and of its subfolders.
    directory_modes: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    run: Run
    merged: Merged
    # What is new in the archive, and what was kept out of it.
    archived: Sequence[Archived]
    not_archived: Sequence[Notice]
    # What the other side has forgotten since we last heard, and this one may have copies of.
    forgotten_there: frozenset[str]

    @property
    def draft(self) -> Draft:
        return Draft(self.run, self.merged.writes)


def as_other_folder(store: Store, side: Side) -> OtherFolder:
    """All that this folder gives to a merge elsewhere."""
    modes = {name: (store.folder / name).stat().st_mode & 0o777 for name in [".", *side.snapshot.subfolders]}
    return OtherFolder(side, archive.listed(store, side.snapshot), modes)


def preview(store: Store, theirs: OtherFolder, kind: Kind, session: str) -> Outcome:
    """Nothing is written."""
    decision = _Decision(store, theirs, Run(kind=kind, session=session), kind)
    draft = door.rehearse(decision.decide, store.read())
    return decision.outcome(draft.record.but(status="preview"))


def make(store: Store, theirs: OtherFolder, kind: Kind, session: str) -> Outcome:
    decision = _Decision(store, theirs, Run(kind=kind, session=session), kind)
    with store.locked():
        waiting = store.inbox.load().items  # If it cannot be read, say so before anything is written.
        close_directories(store.folder, theirs.directory_modes)
        done = door.commit(store, decision.decide)
        close_directories(store.folder, theirs.directory_modes)  # The run may have made some.
        outcome = decision.outcome(done)
        noted = decision.ancestry.after(done, decision.merged.lineages)
        elsewhere = noted.forgotten_elsewhere | outcome.forgotten_there
        ancestry.of(store).update(lambda _: noted.but(forgotten_elsewhere=elsewhere))
        review.put(store, decision.items, instead_of=_outdated(waiting, decision.merged))
        archive.add(store, outcome.archived)
    return outcome


def close_directories(folder: Path, modes: Mapping[str, int]) -> None:
    """Close each to the group, or to everyone else, if it was closed to them where it came from."""
    for name, mode in modes.items():
        path = (folder / name).resolve()
        if path.is_dir() and path.is_relative_to(folder.resolve()):
            own = stat.S_IMODE(path.stat().st_mode)
            shut_out = sum(users for users in (stat.S_IRWXG, stat.S_IRWXO) if not mode & users & _MAY_READ)
            if own & shut_out:
                Disk().set_attributes(path, own & ~shut_out)


class _Decision:
    """The commit may have the merge decided several times. These are as the last time left them."""

    ours: Side
    ancestry: Ancestry
    merged: Merged
    items: list[Waiting]

    def __init__(self, store: Store, theirs: OtherFolder, run: Run, kind: Kind) -> None:
        self._store, self._theirs, self._run, self._kind = store, theirs, run, kind

    def decide(self, snapshot: Snapshot) -> Draft:
        self.ours, self.ancestry = ancestry.up_to_date(self._store, snapshot)
        return self._holding({})

    def outcome(self, run: Run) -> Outcome:
        """Their archive joins ours, less what ours has, what is in the folder, and what was forgotten here."""
        here = self.ours.snapshot.with_texts({write.name: write.after for write in self.merged.writes})
        forgotten = Forgotten(self._store.vetoes.load().forgotten, self.ours.snapshot)
        known = {each.id for each in archive.listed(self._store)} if self._theirs.archived else set()
        new, refused = [], []
        for each in self._theirs.archived:
            if each.id in known or each.is_back_in(here):
                continue
            # An earlier version need not share a sentence with the one that was forgotten.
            has_its_name = each.file in self.ours.forgotten and each.file not in here.notes
            if has_its_name or forgotten.in_note(each.note) or forgotten.in_text(f"{each.entry}\n{each.why}"):
                refused.append(Notice(what=f"the archived {each.file}", why=merging.WAS_FORGOTTEN))
            else:
                new.append(each)
        return Outcome(run, self.merged, new, list(dict.fromkeys(refused)), self._forgotten_there())

    def _forgotten_there(self) -> frozenset[str]:
        theirs = self._theirs.side
        if self._kind == "move":  # Its history comes along, and says so.
            return frozenset()
        heard_of = self.ours.forgotten | self.ancestry.forgotten_elsewhere
        return theirs.forgotten.difference(heard_of, theirs.snapshot.notes).intersection(self.ours.lineages)

    def _holding(self, holds: Mapping[str, Hold]) -> Draft:
        merged = merging.merge(self.ours, self._theirs.side, self._store.vetoes.load(), self._kind, holds)
        self.merged, self.items = merged, inbox.items_for(merged.held, "import", self._run)
        run = self._run.but(held=inbox.notices(self.items), refused=tuple(merged.refused))
        return Draft(run, merged.writes, not_taken=merged.not_taken, holding=self._holding)


def _outdated(waiting: Sequence[Waiting], merged: Merged) -> set[str]:
    """An earlier merge's question about a file gives way to this one's, or to the file's being settled."""
    settled = {*merged.equal, *merged.gone_on_both, *(write.name for write in merged.writes)}
    asked = {_about(each.subject) for each in merged.held if isinstance(each.subject, Change)}
    return {
        item.mark
        for item in waiting
        if item.author == "import" and isinstance(item.subject, Change)
        if item.subject.file in settled or _about(item.subject) in asked
    }


def _about(change: Change) -> tuple[str, bool]:
    """A file, and whether it is about its entry in the index."""
    return change.file, change.kind == "indexed"
