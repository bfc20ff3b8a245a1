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
from memory_core.store.erasing.memory import forget_again
from memory_core.store.folder import Store
from memory_core.store.local import belonging
from memory_core.store.travel import ancestry, merge, old_folder
from memory_core.store.travel.merge import Outcome


@dataclass(frozen=True)
class Source:
    """The folder to move from."""

    place: Place
    # Its slug ends in the name that was typed, and nothing says where that slug's last name begins.
    is_a_guess: bool = False


@dataclass(frozen=True)
class Moved:
    source: Place
    folder: Path
    outcome: Outcome
    runs: int
    rules: int
    # Those that wait to be saved.
    turns: int
    left_behind: list[Notice]


def source_of(workspace: Workspace, typed: str) -> Source:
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
    guesses: list[Place] = []
    if not found:
        found, guesses = _by_last_name(typed, everything, workspace)
    found = found or guesses
    if not found:
        raise UsageError(f"No memory folder belongs to {path}. `projects` lists those on this machine.")
    others = [place for place in found if place.folder.resolve() != workspace.for_saves().folder.resolve()]
    if not others:
        raise UsageError(f"{path} and this project have the same memory folder, so there is nothing to move.")
    if len(others) > 1:
        raise UsageError(f"{typed} could mean {' or '.join(place.label for place in others)}. Give the whole path.")
    if others[0].project is None and others[0].folder.parent.name == locate.slug(path):
        return Source(replace(others[0], project=path))
    return Source(others[0], is_a_guess=others[0] in guesses)


def _by_last_name(typed: str, places: list[Place], workspace: Workspace) -> tuple[list[Place], list[Place]]:
    """The gone projects that were called so, and those that may have been.

    A slug has lost its slashes, so `coffee-shop` ends as `coffee/shop` does. Where only the slug is left, the name is
    taken to be whole if the rest is a directory in which the user keeps projects.
    """
    projects = [everywhere.root_of(workspace), *(place.project for place in places)]
    parents = {Path.home().resolve(), *(project.parent for project in projects if project)}
    whole = {locate.slug(parent / typed) for parent in parents}
    ending = Path(typed.casefold()).parts
    certain, guesses = [], []
    for place in places:
        slug = place.folder.parent.name
        if place.does_project_exist is not False:
            continue
        if place.project:
            if Path(str(place.project).casefold()).parts[-len(ending) :] == ending:
                certain.append(place)
        elif slug in whole:
            certain.append(place)
        elif slug.endswith(f"-{locate.slug(Path(typed))}"):
            guesses.append(place)
    return certain, guesses


def move(workspace: Workspace, source: Place) -> Moved:
    """The old folder stays as it is, so that nothing depends on this one run."""
    workspace = workspace.for_saves()
    workspace.require_memory_on()
    old, new = Store(source.folder), Store.of(workspace)
    if old.is_dreaming or auto_dream.is_dreaming(old.folder):
        raise BusyError("A dream is at work in the old folder. Try again when it has ended.")
    side, _ = ancestry.up_to_date(old, old.read())
    theirs = merge.as_other_folder(old, side)
    old.vetoes.load()  # If they cannot be read, say so before anything is written.
    old.inbox.load()
    with new.locked():
        forgotten_here = ancestry.forgotten_in(new.history)
        # The history comes after the merge, which would take the old folder's deletions for this one's.
        outcome = merge.make(new, theirs, "move", workspace.session)
        runs = old_folder.copy_history(old, new)
        old_folder.copy_records(old, new, [notice.what for notice in outcome.merged.refused])
        turns = old_folder.hand_over_queue(old, new)
        left_behind = [*old_folder.copy_other_files(side.snapshot, new), *old_folder.unreadable(old)]
        merge.close_directories(new.folder, theirs.directory_modes)
        final = new.read()
        for name in sorted(forgotten_here - final.notes.keys()) if runs else ():
            forget_again(new, name, workspace.session)  # The old history has copies of it.
    here = {
        name: final.spellings[names.fold(name)] for name in side.snapshot.notes if names.fold(name) in final.spellings
    }
    rules = carrying.moved(old.folder, new.folder, here)
    belonging.of(old.folder).set(folder=old.folder, project=source.project, moved_to=new.folder)
    return Moved(source, new.folder, outcome, runs, len(rules), turns, left_behind)
