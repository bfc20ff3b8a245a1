"""Making a merge: one run, what waits for review, and the ancestry that the next merge starts from."""

from collections.abc import Mapping
from dataclasses import dataclass

from memory_core.base.text import digest
from memory_core.changes.change import Change
from memory_core.changes.merge import merging
from memory_core.changes.merge.merging import Kind, Merged
from memory_core.changes.merge.sides import Side
from memory_core.changes.runs import Draft, Hold, Notice, Run
from memory_core.folder.snapshot import Snapshot
from memory_core.store import ancestry, door
from memory_core.store.ancestry import Known
from memory_core.store.folder import Store
from memory_core.store.inbox import Inbox, Waiting


@dataclass(frozen=True)
class Arrived:
    run: Run
    merged: Merged

    @property
    def draft(self) -> Draft:
        return Draft(self.run, self.merged.writes)


class _Merge:
    """The commit may have it decided several times. These are as the last time left them."""

    known: Known
    merged: Merged
    holds: Mapping[str, Hold]

    def __init__(self, store: Store, theirs: Side, kind: Kind, session: str) -> None:
        self._store, self._theirs, self._kind, self._session = store, theirs, kind, session

    def decide(self, snapshot: Snapshot) -> Draft:
        self.known = ancestry.known(self._store, snapshot)
        return self._holding({})

    def _holding(self, holds: Mapping[str, Hold]) -> Draft:
        self.holds = holds
        self.merged = merged = merging.merge(
            self.known.side, self._theirs, self._store.vetoes.load(), self._kind, holds
        )
        held = tuple(Notice(what=change.label, why=reason) for change, reason in merged.held)
        run = Run(kind=self._kind, session=self._session, held=held, refused=tuple(merged.refused))
        return Draft(run, merged.writes, not_taken=merged.not_taken, holding=self._holding)


def rehearse(store: Store, theirs: Side, kind: Kind, session: str) -> Arrived:
    """Nothing is written."""
    merge = _Merge(store, theirs, kind, session)
    draft = door.rehearse(merge.decide, store.read())
    return Arrived(draft.record.but(status="preview"), merge.merged)


def arrive(store: Store, theirs: Side, kind: Kind, session: str) -> Arrived:
    merge = _Merge(store, theirs, kind, session)
    with store.locked():
        store.inbox.load()  # If it cannot be read, say so before anything is written.
        done = door.commit(store, merge.decide)
        ancestry.of(store).update(lambda _: merge.known.after(done, merge.merged.lines))
        store.inbox.update(lambda inbox: _with_held(inbox, merge.merged, merge.holds, session))
    return Arrived(done, merge.merged)


def _with_held(inbox: Inbox, merged: Merged, holds: Mapping[str, Hold], session: str) -> Inbox:
    """An earlier import's question about a file gives way to this one's, or to the file's being settled."""
    settled = {*merged.equal, *(write.name for write in merged.writes)}
    asked = {(change.file, change.kind == "indexed") for change, _ in merged.held}
    outdated = set()
    for item in inbox.items:
        change = item.subject
        if item.author != "import" or not isinstance(change, Change):
            continue
        if change.file in settled or (change.file, change.kind == "indexed") in asked:
            outdated.add(item.mark)
    parts = {name: hold.reason for name, hold in holds.items() if hold.is_clean_up}
    new = [
        Waiting(
            mark=change.mark("import"),
            author="import",
            subject=change,
            reason=reason,
            session=session,
            clean_up=digest(f"clean-up{sorted(parts)}") if change.file in parts else "",
            clean_up_reason=parts.get(change.file, ""),
        )
        for change, reason in merged.held
    ]
    return inbox.without(outdated).adding(new)
