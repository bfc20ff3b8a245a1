"""Finding, for each folder in a zip of a whole machine, the folder here that belongs to the same project."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from memory_core.actions import everywhere
from memory_core.claude import identity, locate, machine
from memory_core.claude.git import GitError
from memory_core.claude.machine import GIT_CANNOT_TELL, Place
from memory_core.claude.slugs import Slugs
from memory_core.claude.workspace import Workspace
from memory_core.store.travel.zipping import FolderFacts


class Counterparts:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._places = everywhere.places(workspace)
        self._origins: dict[Path, str] = {}

    def of(self, some: Sequence[FolderFacts]) -> list[Place | str]:
        """For each, its place here or why it has none. Two clones' memories are never poured into one folder."""
        found = [self._place(about) for about in some]
        claims = Counter(each.folder for each in found if isinstance(each, Place))
        results: list[Place | str] = []
        for about, each in zip(some, found, strict=True):
            if isinstance(each, Place) and claims[each.folder] > 1 and each.project not in self._paths(about):
                results.append(f"more than one folder in the zip fits {each.label}")
            elif isinstance(each, Place) and (is_checked_in := each.is_checked_in) is not False:
                results.append(
                    "it is checked into the repository, so git brings it" if is_checked_in else GIT_CANNOT_TELL
                )
            else:
                results.append(each)
        return results

    def _place(self, about: FolderFacts) -> Place | str:
        if about.agent and about.scope in {"user", None}:
            return Place(machine.subagent_folder(about.agent, "user", None, os.environ), None, about.agent, "user")
        try:
            projects = self._projects(about)
        except GitError as error:
            return f"its project may be here, but {str(error).rstrip('.')}"
        if len(projects) > 1:
            return "this machine has more than one clone of its repository"
        if projects and about.scope:
            folder = machine.subagent_folder(about.agent, about.scope, projects[0], os.environ)
            return Place(folder, projects[0], about.agent, about.scope)
        if projects:
            return Place(locate.locate(projects[0], os.environ).folder, projects[0])
        for place in self._places if about.slug and not about.project else ():
            if place.folder.parent.name == about.slug:
                return place
        return "its project was not found on this machine"

    def _projects(self, about: FolderFacts) -> list[Path]:
        """Best is one at the same path that Claude Code has been used in; then a clone; then one at the same path."""
        at_the_path = [path for path in self._paths(about) if self._could_be(about, path)]
        used = [path for path in at_the_path if path in self._known]
        if used:
            return used[:1]
        clones = self._clones(about.origin) if about.origin else []
        own = [path for path in clones if path == everywhere.root_of(self._workspace)]
        return own or clones or at_the_path[:1]

    def _clones(self, origin: str) -> list[Path]:
        """A repository that git refuses hides no clone. If there is none, it may have been the one."""
        clones = []
        failure = None
        for path in self._known:
            try:
                if self._origin(path) == origin:
                    clones.append(path)
            except GitError as error:
                failure = error
        if failure and not clones:
            raise failure
        return clones

    def _could_be(self, about: FolderFacts, path: Path) -> bool:
        """Another repository at the same path is another project."""
        if not os.path.isdir(path) or locate.main_root(path) not in {None, path}:
            return False
        return not about.origin or self._origin(path) in {"", about.origin}

    def _paths(self, about: FolderFacts) -> list[Path]:
        paths = [Path.home() / about.in_home] if about.in_home else []
        paths.append(Path(about.project))
        # To look at a network path would already contact the host that the zip names.
        local = [path for path in paths if path.is_absolute() and not path.drive.startswith(("\\", "/"))]
        return [Path(os.path.realpath(path)) for path in local if "\0" not in str(path)]

    @cached_property
    def _known(self) -> list[Path]:
        paths = [everywhere.root_of(self._workspace), *(place.project for place in self._places)]
        paths += Slugs(os.environ).opened.values()
        return list(dict.fromkeys(path for path in paths if path and os.path.isdir(path)))

    def _origin(self, path: Path) -> str:
        if path not in self._origins:
            self._origins[path] = identity.origin_of(path) if os.path.exists(path / ".git") else ""
        return self._origins[path]
