"""Removing a memory for good: the file, its entry, and every copy and quote that we kept of it."""

import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path

from memory_core.base.records import replace_file
from memory_core.base.text import encode
from memory_core.base.values import now
from memory_core.changes import listing
from memory_core.changes.change import Change
from memory_core.changes.runs import ChangedFile, Draft, Run, Write
from memory_core.changes.vetoes import tombstones
from memory_core.folder import index
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store import backup, preview, quiet
from memory_core.store.folder import Store
from memory_core.store.provenance import lineage


def forget(store: Store, name: str, session: str = "") -> Run:
    """It may be run again, on a name that only the backups still hold, if it was interrupted."""
    with store.locked():
        story = list(lineage(store.history, name))
        snapshot = store.read()
        standing = [changed for past, changed in story if changed.file not in past.undone]
        former = {source for changed in standing for source in changed.sources} - snapshot.notes.keys()
        doomed = {name} | former
        note = snapshot.notes.get(name)
        statements = [quote.text for _, changed in story for quote in changed.quotes]
        statements += [note.body, note.description] if note else []
        stones = tombstones("\n".join(statements), now())

        def decide(present: Snapshot) -> Draft:
            run = Run(kind="forget", session=session)
            if name not in present.notes:
                return Draft(run, [])
            removal = Write(ChangedFile(file=name, action="removed", why="forgotten"), present.notes[name], None)
            change = Change(kind="removed", file=name)
            return Draft(run, [removal, *listing.in_step(present, present.with_texts({name: None}), [change], "save")])

        store.vetoes.update(lambda vetoes: vetoes.forgetting(stones))
        done = store.commit(decide, snapshot)
        for past in store.history:
            if past.run.kind != "legacy" and past.run.status == "applied":
                _scrub(store.directory / past.run.id, past.run, doomed)
        store.inbox.update(
            lambda inbox: inbox.without({item.mark for item in inbox.items if doomed.intersection(item.subject.files)})
        )
    preview.of(store.folder).update(lambda _: preview.Preview())
    quiet.of(store.folder).update(lambda old: quiet.QuietRuns(runs=tuple(_without(run, doomed) for run in old.runs)))
    return done


def has_copies(store: Store, name: str) -> bool:
    for copies in store.directory.glob(f"*/{backup.COPIES}"):
        with zipfile.ZipFile(copies) as archive:
            if {f"before/{name}", f"after/{name}"}.intersection(archive.namelist()):
                return True
    return False


def _scrub(directory: Path, run: Run, doomed: Collection[str]) -> None:
    copies = directory / backup.COPIES
    if copies.is_file():
        with zipfile.ZipFile(copies) as archive:
            members = {member: archive.read(member) for member in archive.namelist()}
        kept = dict(_scrubbed(members, doomed, directory.parent.parent))
        if kept != members:
            replace_file(copies, backup.zipped(kept.items()))
    if (cleaned := _without(run, doomed)) != run:
        for name, data in backup.described(cleaned).items():
            replace_file(directory / name, data)


def _scrubbed(members: dict[str, bytes], doomed: Collection[str], folder: Path) -> Iterator[tuple[str, bytes]]:
    known = Links(Snapshot(folder, {name: Note(name, "") for name in doomed}))
    for member, data in members.items():
        name = member.partition("/")[2]
        copy = Note(name, data.decode(errors="replace"))
        if copy.is_index and encode(copy.text) == data:
            yield member, encode(index.without(copy.text, known.leading_to(doomed, name)))
        elif name not in doomed:
            yield member, data


def _without(run: Run, doomed: Collection[str]) -> Run:
    def is_clear(text: str) -> bool:
        return not any(name in text for name in doomed)

    return run.but(
        files=tuple(changed for changed in run.files if changed.file not in doomed or run.kind == "forget"),
        held=tuple(notice for notice in run.held if is_clear(notice.what)),
        refused=tuple(notice for notice in run.refused if is_clear(notice.what)),
    )
