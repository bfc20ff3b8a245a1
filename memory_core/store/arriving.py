"""Making a merge: one run, what waits for review, and the ancestry that the next merge starts from."""

from contextlib import suppress
from dataclasses import dataclass

from memory_core.changes.change import Change
from memory_core.changes.merge import merging
from memory_core.changes.merge.merging import Kind, Merged
from memory_core.changes.merge.sides import Side
from memory_core.changes.runs import Draft, Notice, Run
from memory_core.folder.snapshot import Snapshot
from memory_core.store import ancestry, archive
from memory_core.store.ancestry import Known
from memory_core.store.folder import Store
from memory_core.store.inbox import Inbox, Waiting
from memory_core.store.prune import prune


@dataclass(frozen=True)
class Arrived:
    run: Run
    merged: Merged

    @property
    def draft(self) -> Draft:
        return Draft(self.run, self.merged.writes)


def rehearse(store: Store, theirs: Side, kind: Kind, session: str) -> Arrived:
    """Nothing is written."""
    known = ancestry.known(store, store.read())
    decided = _decide(store, known, theirs, kind, session)
    return Arrived(decided.draft.record.but(status="preview"), decided.merged)


def arrive(store: Store, theirs: Side, kind: Kind, session: str) -> Arrived:
    attempts: list[tuple[Known, Arrived]] = []

    def decide(snapshot: Snapshot) -> Draft:
        known = ancestry.known(store, snapshot)
        attempts.append((known, _decide(store, known, theirs, kind, session)))
        return attempts[-1][1].draft

    with store.locked():
        store.inbox.load()  # If it cannot be read, say so before anything is written.
        done = archive.commit(store, decide)
        known, decided = attempts[-1]
        merged = decided.merged
        ancestry.of(store).update(lambda _: known.after(done, merged.lines))
        store.inbox.update(lambda inbox: _with_held(inbox, merged, session))
    if done.status == "applied":
        with suppress(OSError):  # The run has landed, whatever happens to old backups.
            prune(store)
    return Arrived(done, merged)


def _decide(store: Store, known: Known, theirs: Side, kind: Kind, session: str) -> Arrived:
    merged = merging.merge(known.side, theirs, store.vetoes.load(), kind)
    held = tuple(Notice(what=change.label, why=reason) for change, reason in merged.held)
    return Arrived(Run(kind=kind, session=session, held=held, refused=tuple(merged.refused)), merged)


def _with_held(inbox: Inbox, merged: Merged, session: str) -> Inbox:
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
    new = [
        Waiting(mark=change.mark("import"), author="import", subject=change, reason=reason, session=session)
        for change, reason in merged.held
    ]
    return inbox.without(outdated).adding(new)
