"""Backups made by the JavaScript mod: plain copies of the files, which may be only some of them."""

from pathlib import Path

from memory_core.base.errors import UsageError
from memory_core.changes import listing
from memory_core.changes.runs import Action, ChangedFile, Draft, Notice, Run, Write
from memory_core.folder import index, snapshot
from memory_core.folder.index import Block, merge, overflow
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX, fold
from memory_core.folder.snapshot import Snapshot
from memory_core.store.runs.backup import SUMMARY


def restoring(directory: Path, now: Snapshot, run: Run, only: str | None) -> Draft:
    """Bring back the copies. Nothing is deleted: a file that the backup lacks may just not have been copied."""
    old = snapshot.take(directory)
    copies = {name: note for name, note in old.notes.items() if name != SUMMARY}
    if only and only not in copies:
        raise UsageError(f"{directory.name} holds no copy of {only}.")
    left = [Notice(what=name, why=f"its copy is unfit: {why}") for name, why in old.skipped.items() if not only]
    writes = []
    for name, copy in copies.items():
        present = now.notes.get(name)
        if name == INDEX or name != (only or name) or copy.saved == now.saved(name):
            continue
        if (present and present.is_locked) or (not present and fold(name) in now.spellings):
            left.append(Notice(what=name, why="it is locked, or its name is taken"))
        else:
            action: Action = "reverted" if present else "restored"
            writes.append(
                Write(ChangedFile(file=name, action=action), present, copy.text, copy.mtime_ns, like=copy.saved)
            )
    after = now.with_texts({write.name: write.after for write in writes})
    text = _index(old.text(INDEX) or "", after, only if only != INDEX else None)
    if INDEX not in now.skipped:
        final = after.with_texts({INDEX: text} if text != (now.text(INDEX) or "") else {})
        final = final.with_texts(listing.within_reach(final, Links(now).reachable()))
        writes += listing.writes_for(after, final.with_texts(overflow.fit(final)))
    return Draft(run.but(left=tuple(left)), writes)


def _index(old: str, after: Snapshot, only: str | None) -> str:
    """The old index, less entries that would be dead, with whatever today's says of anything else."""
    known = Links(after)
    today = after.text(INDEX) or ""
    old = index.without(old, lambda pointer: known.missing(pointer, INDEX))
    ours, theirs = (today, old) if only else (old, today)
    covered = known.targets(INDEX, ours)

    def comes_as(block: Block, _source: str) -> str:
        targets = known.targets(INDEX, block.text)
        is_wanted = only in targets - covered if only else not targets or not targets <= covered
        return block.text if is_wanted else ""

    merged = merge.Merge((), merge.family({INDEX: ours}), merge.family({INDEX: theirs}), comes_as=comes_as).result()
    return merged.texts[INDEX] or ""
