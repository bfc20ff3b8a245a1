"""Backups made by the JavaScript mod: plain copies of the files, which may be only some of them."""

from pathlib import Path

from memory_core.base.errors import UsageError
from memory_core.base.text import lines
from memory_core.changes.runs import Action, ChangedFile, Draft, Notice, Run, Write
from memory_core.folder import index, snapshot
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX, fold
from memory_core.folder.snapshot import Snapshot
from memory_core.store.backup import SUMMARY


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
        if name == INDEX or name != (only or name) or copy.text == now.text(name):
            continue
        if (present and present.is_locked) or (not present and fold(name) in now.spellings):
            left.append(Notice(what=name, why="it is locked, or its name is taken"))
        else:
            action: Action = "reverted" if present else "restored"
            writes.append(Write(ChangedFile(file=name, action=action), present, copy.text, copy.mtime_ns))
    after = now.with_texts({write.name: write.after for write in writes})
    text = _index(old.text(INDEX) or "", after, only if only != INDEX else None)
    if text != (now.text(INDEX) or "") and INDEX not in now.skipped:
        writes.append(Write(ChangedFile(file=INDEX, action="index"), now.notes.get(INDEX), text))
    return Draft(run.but(left=tuple(left)), writes)


def _index(old: str, after: Snapshot, only: str | None) -> str:
    """The old index, less entries that would be dead, with whatever today's says of anything else."""
    known = Links(after)
    today = after.text(INDEX) or ""
    if only:
        is_listed = only in known.targets(INDEX, today)
        return today if is_listed else index.appended(today, index.lines_about(old, INDEX, [only], known))
    old = index.without(old, lambda pointer: known.missing(pointer, INDEX))
    covered = known.targets(INDEX, old)
    had = {line.strip() for line in lines(old)}
    newer = [
        line
        for line in lines(today)
        if line.strip() not in had and not ((targets := known.targets(INDEX, line)) and targets <= covered)
    ]
    return index.appended(old, newer)
