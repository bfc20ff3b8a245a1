"""Going through every memory folder on the machine, so that one which fails stops no other."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from memory_core.base import failures, log
from memory_core.claude import identity, locate, machine
from memory_core.claude.git import GitError
from memory_core.claude.locate import Location
from memory_core.claude.machine import Place
from memory_core.claude.workspace import Workspace
from memory_core.store.local import belonging

T = TypeVar("T")


@dataclass(frozen=True)
class Visit(Generic[T]):
    """What came of one folder: a result, or the sentence that says why there is none."""

    place: Place
    result: T | None = None
    error: str = ""


def places(workspace: Workspace) -> list[Place]:
    known = {folder: each.project for folder, each in belonging.every().items() if each.project}
    if root := root_of(workspace):
        for each in workspace.both():
            known.setdefault(each.folder, root)
    return machine.places(os.environ, known)


def is_empty(place: Place) -> bool:
    """Claude Code makes a folder for every project, whether or not anything is ever saved there."""
    try:
        return all(name.startswith(".") for name in os.listdir(place.folder))
    except OSError:  # Whoever goes on to read it will say what is wrong.
        return False


def successor(place: Place) -> Path | None:
    """The folder that `move` took this one's memory to, unless that was undone or the project is still here."""
    if place.does_project_exist is not False:
        return None
    folder = belonging.of(place.folder).load().moved_to
    if folder and folder.is_dir() and not is_empty(Place(folder)):
        return folder
    return None


def workspace_of(place: Place, here: Workspace) -> Workspace:
    """The workspace that a command typed in that folder's own project would have."""
    project = place.project if place.does_project_exist else None
    options = here.options.but(memory_dir="", transcripts_dir="")
    location = Location(place.folder, place.label)
    if place.agent:
        # Without Claude Code's directory no transcript is found. What the user typed was not said to the subagent.
        return Workspace(location, options, project, session=here.session)
    if place.folder == here.folder:
        return replace(here, other=None, project=project)
    if project:
        location = location._replace(off=locate.locate(project, os.environ).off)
    return Workspace(location, options, project, here.config, here.session)


def visit(
    some: Iterable[Place], here: Workspace, work: Callable[[Workspace], T], progress: Callable[[str], None]
) -> Iterator[Visit[T]]:
    listed = list(some)
    for number, place in enumerate(listed, 1):
        progress(f"[{number}/{len(listed)}] {place.label}")
        yield attempt(place, lambda place: work(workspace_of(place, here)))


def attempt(place: Place, work: Callable[[Place], T]) -> Visit[T]:
    try:
        return Visit(place, work(place))
    except Exception as error:
        return Visit(place, error=failures.explain(error))


def place_of(workspace: Workspace) -> Place:
    """The workspace's own folder. If the user named a folder, it may be another project's or a subagent's."""
    own = os.path.realpath(workspace.folder)
    for place in places(workspace):
        if os.path.realpath(place.folder) == own:
            return replace(place, folder=workspace.folder)
    return Place(workspace.folder, root_of(workspace))


def root_of(workspace: Workspace) -> Path | None:
    """The path that Claude Code names the project's folder for."""
    if workspace.project is None:
        return None
    return locate.main_root(workspace.project) or workspace.project.resolve()


def origin_of(place: Place) -> str:
    """A hash of the address of the project's repository, if it has one or we saw it before it went."""
    if place.project and os.path.exists(place.project / ".git"):
        try:
            return identity.origin_of(place.project)
        except GitError as error:  # Memory must be able to travel without git.
            log.warning(f"Going by the address that was last seen: {error}")
    remembered = belonging.of(place.folder).load().repository
    return remembered.origin if remembered else ""


def of_subagent(folder: Path, here: Workspace) -> Workspace:
    """For a subagent's folder that the user named. Its project is the one that it lies in, if any."""
    owner = folder.parent.parent
    place = Place(folder, None, folder.name, "user")
    if owner.name == ".claude" and owner.resolve() != locate.config_directory(os.environ).resolve():
        place = Place(folder, owner.parent, folder.name, "project")
    return replace(workspace_of(place, here), location=Location(folder, locate.NAMED))
