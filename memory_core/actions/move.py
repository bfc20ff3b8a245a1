"""Bringing a project's memory from the folder of its old path to that of its new one."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from memory_core.actions import everywhere
from memory_core.base.errors import BusyError, UsageError
from memory_core.changes.runs import Notice
from memory_core.claude import auto_dream, locate
from memory_core.claude.machine import Place
from memory_core.claude.workspace import Workspace
from memory_core.folder import names
from memory_core.folder.names import INDEX
from memory_core.rules import carrying
from memory_core.store import ancestry, arriving, belonging, forget, moving
from memory_core.store.arriving import Arrived
from memory_core.store.folder import Store


@dataclass(frozen=True)
class Moved:
    source: Place
    folder: Path
    arrived: Arrived
    runs: int
    rules: int
    left_behind: list[Notice]


def source_of(workspace: Workspace, typed: str) -> Place:
    """By the project's old path, or by its memory folder, its slug, or the last name of a path that is gone."""
    cwd = workspace.project or Path.cwd()
    path = Path(os.path.realpath(cwd / os.path.expanduser(typed)))
    everything = [place for place in everywhere.places(workspace) if not place.agent and not everywhere.is_empty(place)]
    slugs = {locate.slug(path), locate.slug(Path(os.path.abspath(cwd / typed))), typed}
    found = [
        place
        for place in everything
        if path in {place.project, place.folder.resolve(), place.folder.parent.resolve()}
        or place.folder.parent.name in slugs
    ]
    if not found and (path / INDEX).is_file():
        found = [Place(path)]
    if not found:
        gone = [place for place in everything if place.does_project_exist is False]
        found = [place for place in gone if place.folder.parent.name.endswith(f"-{locate.slug(Path(typed))}")]
    if not found:
        raise UsageError(f"No memory folder belongs to {path}. `projects` lists those on this machine.")
    others = [place for place in found if place.folder.resolve() != workspace.for_saves().folder.resolve()]
    if not others:
        raise UsageError(f"{path} and this project have the same memory folder, so there is nothing to move.")
    if len(others) > 1:
        raise UsageError(f"{typed} could mean {' or '.join(place.label for place in others)}. Give the whole path.")
    if others[0].project is None and others[0].folder.parent.name == locate.slug(path):
        return replace(others[0], project=path)
    return others[0]


def move(workspace: Workspace, source: Place) -> Moved:
    """The old folder stays as it is, so that nothing depends on this one run."""
    workspace = workspace.for_saves()
    workspace.require_memory_on()
    old, new = Store(source.folder), Store.of(workspace)
    if old.is_dreaming or auto_dream.is_dreaming(old.folder):
        raise BusyError("A dream is at work in the old folder. Try again when it has ended.")
    theirs = ancestry.known(old, old.read()).side
    old.vetoes.load()  # If they cannot be read, say so before anything is written.
    with new.locked():
        forgotten_here = ancestry.known(new, new.read()).side.forgotten
        # The history comes after the merge, which would take the old folder's deletions for this one's.
        arrived = arriving.arrive(new, theirs, "move", workspace.session)
        runs = moving.copy_store(old, new)
        refused = [notice.what for notice in arrived.merged.refused]
        moving.copy_records(old, new, refused)
        left_behind = moving.copy_other_files(theirs.snapshot, new)
        final = new.read()
        for name in sorted(forgotten_here - final.notes.keys()) if runs else ():
            forget.forget_again(new, name, workspace.session)  # The old history has copies of it.
    here = {
        name: final.spellings[names.fold(name)] for name in theirs.snapshot.notes if names.fold(name) in final.spellings
    }
    rules = carrying.moved(old.folder, new.folder, here)
    belonging.of(old.folder).set(folder=old.folder, project=source.project, moved_to=new.folder)
    return Moved(source, new.folder, arrived, runs, len(rules), left_behind)
