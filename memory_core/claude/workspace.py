"""One memory folder and what surrounds it: the project, its transcripts and the user's options."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from memory_core.base.errors import FolderError
from memory_core.claude import locate, reported
from memory_core.claude.locate import Location
from memory_core.claude.options import Options

if TYPE_CHECKING:
    from memory_core.claude.access import Access, AskHost


@dataclass(frozen=True)
class Workspace:
    location: Location
    options: Options
    # The working directory, unless the folder is known to be another project's.
    project: Path | None = None
    # Claude Code's own directory.
    config: Path | None = None
    session: str = ""
    transcript: Path | None = None
    today: date = field(default_factory=date.today)
    # With `memoryDir` set, dreams and saves have a folder each. This is the one that `location` is not.
    other: Location | None = None
    # Inside Claude Code: the instructions that it loaded, and a way to ask what its rules say about reading a file.
    loaded: reported.Loaded | None = None
    ask_host: "AskHost | None" = None

    @property
    def folder(self) -> Path:
        return self.location.folder

    @cached_property
    def top(self) -> Path | None:
        """The top of the project's working tree."""
        return self.project and locate.top(self.project)

    def for_dreams(self) -> "Workspace":
        """`memoryDir` moves dreams. Saves always go where Claude Code reads."""
        if not self.options.memory_dir:
            return self
        folder = (self.project or Path.cwd()) / Path(self.options.memory_dir).expanduser()
        reason = "the memoryDir option or DREAM_PASS_MEMORY_DIR"
        other = None if folder.resolve() == self.folder.resolve() else self.location
        return replace(self, location=Location(folder, reason, self.location.off), other=other)

    def for_saves(self) -> "Workspace":
        """The way back from `for_dreams`."""
        return self.both()[-1]

    def both(self) -> list["Workspace"]:
        """This one, and the other folder's if there is one."""
        if self.other is None:
            return [self]
        return [self, replace(self, location=self.other, other=self.location)]

    def at(self, folder: Path, reason: str) -> "Workspace":
        for each in self.both():
            if each.folder == folder:
                return each
        return replace(self, location=Location(folder, reason, self.location.off), other=None)

    def require_memory_on(self) -> None:
        if self.location.off:
            raise FolderError(f"Auto-memory is switched off ({self.location.off}), so nothing was done.")

    @cached_property
    def access(self) -> "Access":
        """Ask it before showing a model any file of the project."""
        from memory_core.claude.access import Access

        return Access(self.project or self.folder, os.environ, self.ask_host)

    @cached_property
    def instructions(self) -> dict[str, str]:
        """The CLAUDE.md files, rules and imports that apply here, nearest first."""
        from memory_core.claude.instructions import Instructions

        return Instructions(self.access, os.environ, self.folder, self.project, self.config).read(self.loaded)

    def conversations(self) -> Iterator[Path]:
        """The project's transcripts, newest first, from its subfolders and worktrees too."""
        by_age = sorted(self._transcripts, key=lambda path: (_modified(path), path), reverse=True)
        return (path for path in by_age if self._transcripts[path] or self._began_here(path))

    def conversation(self, session: str) -> Path | None:
        return next((path for path in self._transcripts if path.stem == session), None)

    @cached_property
    def _transcripts(self) -> dict[Path, bool]:
        """Each candidate, and whether it is the project's for certain."""
        if self.options.transcripts_dir:
            return dict.fromkeys(Path(self.options.transcripts_dir).expanduser().glob("*.jsonl"), True)
        found: dict[Path, bool] = {}
        for tree in self._trees if self.config else ():
            # A subfolder's slug begins with the tree's, but so does that of a neighbour, `app-old`.
            found |= dict.fromkeys((self.config or tree).glob(f"projects/{locate.slug(tree)[:200]}*/*.jsonl"), False)
        if self.folder.parent.parent.name == "projects":
            found |= dict.fromkeys(self.folder.parent.glob("*.jsonl"), True)
        if self.transcript:
            found |= dict.fromkeys(self.transcript.parent.glob("*.jsonl"), True)
        return found

    @cached_property
    def _trees(self) -> list[Path]:
        if self.project is None:
            return []
        root = locate.main_root(self.project)
        return locate.worktrees(root) if root else [self.project.resolve()]

    def _began_here(self, path: Path) -> bool:
        from memory_core.claude import transcripts

        began = transcripts.working_directory(path)
        if began is None:
            return False
        root = locate.main_root(began)
        # Below a directory that is no repository, each directory is a project of its own.
        return (root or began.resolve()) in self._trees


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0
