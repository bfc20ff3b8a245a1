"""The project's working tree, and the commits that tell what its code has settled on. Any answer may be a `GitError`.

A day on another branch must not make a memory false. So the code counts as changed only once the change is on the
**trunk** too: the branch that the project's work is merged into.
"""

import os
import stat
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path

from memory_core.base import limits
from memory_core.claude import git, locate
from memory_core.claude.access import Access
from memory_core.claude.workspace import Workspace
from memory_core.code import source

_TRUNKS = ("main", "master", "trunk", "develop")
_COMMITS_DATED = 20_000
_PLAIN_FILE = "100"


class Checkout:
    def __init__(self, top: Path, access: Access) -> None:
        self.top = top
        self._access = access

    @classmethod
    def of(cls, workspace: Workspace) -> "Checkout | None":
        top = locate.checkout(workspace.project) if workspace.project else None
        return cls(top, workspace.access) if top else None

    def inside(self, submodule: Path) -> "Checkout":
        return Checkout(submodule, self._access)

    @cached_property
    def head(self) -> str:
        """Empty before the first commit."""
        return git.head(self.top) or ""

    @cached_property
    def trunk(self) -> str:
        """Its newest commit. On the trunk itself, or with none, that is the one that is checked out."""
        branch = (git.ask(self.top, "rev-parse", "--abbrev-ref", "HEAD") or "").strip() if self.head else ""
        if not self.head or branch in _TRUNKS:
            return self.head
        for name in (*(f"refs/heads/{each}" for each in _TRUNKS), "refs/remotes/origin/HEAD"):
            if found := git.ask(self.top, "rev-parse", "--verify", "--quiet", name):
                return found.strip()
        return self.head

    @cached_property
    def settled(self) -> str:
        """The newest commit that is both here and on the trunk."""
        if self.trunk == self.head:
            return self.head
        return (git.ask(self.top, "merge-base", self.head, self.trunk) or "").strip()

    @cached_property
    def files(self) -> list[str]:
        """The plain files that git tracks."""
        rows = (row.partition("\t") for row in git.fields(self.top, "ls-files", "--stage"))
        return list(dict.fromkeys(path for about, _, path in rows if about.startswith(_PLAIN_FILE)))

    @cached_property
    def _tracked(self) -> frozenset[str]:
        return frozenset(self.files)

    @cached_property
    def dated(self) -> list[tuple[int, str]]:
        """The commits that led here, newest first, each with its time."""
        if not self.head:
            return []
        rows = git.fields(self.top, "log", "--first-parent", f"-n{_COMMITS_DATED}", "--format=%ct %at %H")
        # A rebase renews the first of the two times, and a merge keeps an old second one. Either may be the truer.
        return [(min(int(one), int(other)), commit) for one, other, commit in map(str.split, rows)]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {commit: place for place, (_, commit) in enumerate(self.dated)}

    def commit_at(self, moment: datetime) -> str:
        """Empty if the repository is younger than that."""
        return next((commit for at, commit in self.dated if at <= moment.timestamp()), "")

    def has_commit(self, commit: str, within: str) -> bool:
        """False too for one that a rebase has replaced and git has cleared away."""
        if commit in self._places and within in self._places:
            return self._places[commit] >= self._places[within]
        if not git.ask(self.top, "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}"):
            return False
        return git.ask(self.top, "merge-base", "--is-ancestor", commit, within) is not None

    def may_read(self, path: str) -> bool:
        return self._access.may_read(self.top / path)

    def text(self, path: str) -> str | None:
        """None unless it is a tracked text file of at most 1 MB that Claude may read."""
        data = self._bytes(path) if path in self._tracked and self.may_read(path) else None
        return None if data is None or b"\0" in data else data.decode("utf-8-sig", errors="replace")

    def text_on_trunk(self, path: str) -> str:
        return "".join(
            each.decode("utf-8-sig", errors="replace") for each in git.blobs(self.top, [f"{self.trunk}:{path}"])
        )

    def sources(self, some: Collection[str] | None = None) -> Iterator[tuple[str, bytes]]:
        """The source files, as they are on disk. Ask `may_read` before saying anything of one."""
        for path in self.unwithheld(self.files if some is None else [each for each in some if each in self._tracked]):
            if source.is_code(path) and (data := self._bytes(path)):
                yield path, data

    def unwithheld(self, paths: Collection[str]) -> Collection[str]:
        """Without those that a rule in the settings keeps from Claude. It is quick where there is no such rule."""
        if not self._access.has_rules:
            return paths
        return [path for path in paths if not self._access.is_covered_in_settings(self.top / path)]

    def _bytes(self, path: str) -> bytes | None:
        whole = f"{self.top}/{path}"
        try:
            status = os.lstat(whole)
            if not stat.S_ISREG(status.st_mode) or status.st_size > limits.FILE_BYTES:
                return None
            with open(whole, "rb", buffering=0) as file:
                return file.read(status.st_size)
        except OSError:  # It has been deleted and not yet committed, or the checkout is sparse.
            return None
