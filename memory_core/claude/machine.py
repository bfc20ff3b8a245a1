"""Every memory folder on this machine: the projects' own, and those of subagents."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from memory_core.base import log
from memory_core.claude import git, locate, slugs
from memory_core.claude.git import GitError
from memory_core.claude.slugs import Slugs
from memory_core.folder.names import INDEX

# Where a subagent keeps its memory: for all projects, in one project for everyone, or in one for this user.
Scope = Literal["user", "project", "local"]
GIT_CANNOT_TELL = "git failed there, so it may be checked into the repository"
IN_PROJECT: dict[Scope, str] = {"project": ".claude/agent-memory", "local": ".claude/agent-memory-local"}


@dataclass(frozen=True)
class Place:
    """A memory folder, and whose it is."""

    folder: Path
    project: Path | None = None
    agent: str = ""
    scope: Scope | None = None

    @property
    def does_project_exist(self) -> bool | None:
        """None for a folder that is no one project's, or if we may not look."""
        if self.project:
            try:
                return self.project.is_dir()
            except OSError:  # As when macOS keeps a terminal out of Documents, or a network drive is away.
                return None
        # The disk has been searched for a directory with this slug.
        if self.folder.parent.parent.name == "projects" and slugs.is_of_a_path(self.folder.parent.name):
            return False
        return None

    @property
    def is_checked_in(self) -> bool | None:
        """A subagent's folder that git tracks, or that is where Claude Code keeps those meant to be shared.

        None if git fails. Such a folder may be other people's too, so treat it with the same care.
        """
        if not self.agent:
            return False
        if locate.checkout(self.folder) is None:
            return self.scope == "project"
        there = next(path for path in [self.folder, *self.folder.parents] if path.is_dir()).resolve()
        folder = os.path.relpath(self.folder.resolve(), there)
        try:
            if git.fields(there, "ls-files", "--", folder):
                return True
            return self.scope == "project" and git.ask(there, "check-ignore", "--", f"{folder}/{INDEX}") is None
        except GitError as error:
            log.warning(f"It is not known whether {self.folder} is checked in: {error}")
            return None

    @property
    def label(self) -> str:
        if self.agent and self.project:
            return f"subagent {self.agent} in {self.project}"
        if self.agent:
            return f"subagent {self.agent}"
        return str(self.project or self.folder)


def places(environment: Mapping[str, str], known: Mapping[Path, Path]) -> list[Place]:
    """`known` gives the projects of the folders that we have worked in, wherever those are."""
    found: dict[str, Place] = {}
    for place in _candidates(environment, known):
        if os.path.isdir(place.folder):
            found.setdefault(os.path.realpath(place.folder), place)
    return sorted(found.values(), key=lambda place: (str(place.project or "~"), place.agent, place.folder))


def subagent_folder(agent: str, scope: Scope, project: Path | None, environment: Mapping[str, str]) -> Path:
    if scope == "user" or project is None:
        return locate.config_directory(environment) / "agent-memory" / agent
    return project / IN_PROJECT[scope] / agent


def _candidates(environment: Mapping[str, str], known: Mapping[Path, Path]) -> Iterator[Place]:
    """If a folder comes twice, the first says whose it is."""
    config = locate.config_directory(environment)
    for folder in _subdirectories(config / "agent-memory"):
        yield Place(folder, agent=folder.name, scope="user")
    names = Slugs(environment)
    projects = [*known.values(), *names.opened.values()]
    for directory in _subdirectories(locate.projects_directory(environment)):
        project = known.get(directory / "memory")
        if project is None or not os.path.isdir(project):
            project = names.project_of(directory) or project
        if project:
            projects.append(project)
        yield Place(directory / "memory", project)
    # One `autoMemoryDirectory` in the user's settings serves every project.
    yield Place(locate.locate(config, environment).folder)
    for project in dict.fromkeys(projects):
        try:
            yield from _in_project(project, environment)
        except OSError as error:  # One project that cannot be read hides no other.
            log.warning(f"The folders in {project} are not listed: {error}")
    for folder, project in known.items():
        yield Place(folder, project)


def _in_project(project: Path, environment: Mapping[str, str]) -> Iterator[Place]:
    if not (project / ".claude").is_dir():
        return
    yield Place(locate.locate(project, environment).folder, project)
    for scope, path in IN_PROJECT.items():
        for folder in _subdirectories(project / path):
            yield Place(folder, project, folder.name, scope)


def _subdirectories(directory: Path) -> list[Path]:
    try:
        with os.scandir(directory) as entries:
            return sorted(Path(entry.path) for entry in entries if os.path.isdir(entry.path))
    except (FileNotFoundError, NotADirectoryError):
        return []
