"""Under which name, if any, a file from elsewhere can land in this folder."""

import os
from dataclasses import replace

from memory_core.changes.merge.lineage import GONE, NO_LINEAGE, Lineage
from memory_core.changes.merge.sides import Side
from memory_core.folder import names
from memory_core.folder.index.merge import BLOCK_OF
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot

_IS_WINDOWS = os.name == "nt"
_LONGEST_BYTES = 255


def spelt_like(theirs: Side, here: Snapshot) -> Side:
    """A name that differs from one here only by case is the same file, as it is on macOS and Windows."""
    spellings = {names.fold(INDEX): INDEX} | here.spellings
    notes = dict(theirs.snapshot.notes)
    lineages = dict(theirs.lineages)
    for name in theirs.snapshot.notes:
        ours = spellings.get(names.fold(name), name)
        if ours in notes or name in here.notes:
            continue
        notes[ours] = replace(notes.pop(name), name=ours)
        # If they changed the name's case, the old name's deletion is none.
        former = [each for each in lineages.get(ours, NO_LINEAGE).versions if not each.startswith(GONE)]
        lineages[ours] = lineages.pop(name).after(Lineage(versions=tuple(former)))
    for name in theirs.lineages.keys() - theirs.snapshot.notes.keys():
        ours = spellings.get(names.fold(name), name)
        if BLOCK_OF not in name and ours not in lineages:
            lineages[ours] = lineages.pop(name)
    return replace(theirs, snapshot=replace(theirs.snapshot, notes=notes), lineages=lineages)


def obstacles(theirs: Snapshot, here: Snapshot) -> dict[str, str]:
    """Each of their files that cannot be written here, and why."""
    files = dict(here.spellings)
    folders = set(map(names.fold, here.subfolders))
    found = {}
    for name in sorted(theirs.notes.keys() - here.notes.keys()):
        if why := _obstacle(name, here, files, folders):
            found[name] = why
        else:
            files[names.fold(name)] = name
            folders.update(map(names.fold, _parents(name)))
    return found


def _obstacle(name: str, here: Snapshot, files: dict[str, str], folders: set[str]) -> str | None:
    if name in here.others:
        return f"the file here is left alone because {here.skipped.get(name, 'it is no memory')}"
    if taken := files.get(names.fold(name)):
        return f"it differs from {taken} only by case; rename one of them and export again"
    if names.fold(name) in folders:
        return "a folder has that name"
    for parent in _parents(name):
        if names.fold(parent) in files:
            return f"{parent} is a file or a symbolic link, not a folder"
    if any(len(part.encode()) > _LONGEST_BYTES for part in name.split("/")):
        return "its name is too long"
    if _IS_WINDOWS and (fault := names.fault_on_some_platform(name)):
        return f"{fault}; rename it and export again"
    return None


def _parents(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]
