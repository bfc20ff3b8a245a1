"""Asking git which paths the project has, and what became of those that it had. Any answer may be a `GitError`."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memory_core.claude import git
from memory_core.code.checkout import Checkout
from memory_core.code.removals import Removal
from memory_core.folder import names

_COMMITS_SEARCHED = 2_000
_SUBMODULE_MODE = "160000 "


class Departure(NamedTuple):
    """The commit that deleted or moved a path."""

    removal: Removal
    at: datetime
    day: str
    moved_to: str

    def __str__(self) -> str:
        what = f"moved to {self.moved_to}" if self.moved_to else "was deleted"
        return f"git says that it {what} on {self.day}, in {self.removal}"


class Repository:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._top = checkout.top
        self._ignored: dict[str, bool] = {}

    def has(self, path: str) -> bool:
        """By suffix: a memory may name a file from any subfolder."""
        if _ending_with(path, self._present) or os.path.exists(self._top / path):
            return True
        return any(submodule.has(path) for submodule in self._checked_out)

    def departure(self, path: str) -> Departure | None:
        """What became of a missing path, if the trunk once had it."""
        for old in _ending_with(path, self._gone):
            if self._is_out_of_sight(path) or self._is_out_of_sight(old) or not self._checkout.may_read(old):
                return None
            last = self._changes[old]
            for _ in range(10):  # It may have moved again.
                if last.moved_to in self._changes and not self.has(last.moved_to):
                    last = self._changes[last.moved_to]
            return last
        return None

    def would_have(self, path: str) -> bool:
        """Whether a missing path is this repository's all the same: its directory is here, and in git's sight."""
        parent = posixpath.dirname(path.rstrip("/"))
        if not parent or path.endswith("/") or not self.has(f"{parent}/") or self._is_out_of_sight(path):
            return False
        if _ending_with(path, self._gone):
            return False
        directories = _ending_with(f"{parent}/", self._present)
        return not any(self._is_out_of_sight(directory + names.base(path)) for directory in directories)

    def _is_out_of_sight(self, path: str) -> bool:
        """Whether git's list of files says nothing about it: it is in a submodule, behind a link, or ignored."""
        if any(f"/{submodule}/" in f"/{path}" for submodule in self._submodules):
            return True
        if any(os.path.islink(self._top / parent) for parent in Path(f"{path}.").parents[:-1]):
            return True
        # Most words with a slash in them are no path of ours, and are not worth a process.
        is_ours = _ending_with(path, self._gone) or self.has(f"{posixpath.dirname(path.rstrip('/'))}/")
        if is_ours and path not in self._ignored:
            self._ignored[path] = bool(git.fields(self._top, "check-ignore", "--no-index", "--stdin", given=path))
        return self._ignored.get(path, False)

    @cached_property
    def _submodules(self) -> list[str]:
        if not (self._top / ".gitmodules").exists():
            return []
        rows = git.fields(self._top, "ls-files", "--stage")
        return [row.partition("\t")[2] for row in rows if row.startswith(_SUBMODULE_MODE)]

    @cached_property
    def _checked_out(self) -> list["Repository"]:
        tops = [self._top / name for name in self._submodules]
        return [
            Repository(self._checkout.inside(top)) for top in tops if (top / ".git").exists() and not top.is_symlink()
        ]

    @cached_property
    def _is_partial(self) -> bool:
        settings = r"^(remote\..*\.promisor|extensions\.partialclone)$"
        return bool(git.fields(self._top, "config", "--local", "--get-regexp", settings))

    @cached_property
    def _present(self) -> dict[str, list[str]]:
        files = git.fields(self._top, "ls-files", "--cached", "--others", "--exclude-standard")
        return _by_last_part([*files, *_directories(files)])

    @cached_property
    def _gone(self) -> dict[str, list[str]]:
        return _by_last_part(self._changes)

    @cached_property
    def _changes(self) -> dict[str, Departure]:
        """The latest deletion or move of each path."""
        if not self._checkout.settled:
            return {}
        options = [
            # Telling a move from a deletion takes the files' old contents, unless they are equal.
            "-M100%" if self._is_partial else "-M",
            "--diff-filter=DR",
            "--name-status",
            "--format=commit %H %ct %as %s",
            f"-n{_COMMITS_SEARCHED}",
        ]
        fields = iter(git.fields(self._top, "log", *options, self._checkout.settled))
        changes: dict[str, Departure] = {}
        for status in (field.lstrip("\n") for field in fields):
            if status.startswith("commit "):
                _, commit, seconds, day, subject = status.split(" ", 4)
                removal = Removal.model_construct(commit=commit, subject=subject)
                at = datetime.fromtimestamp(int(seconds), UTC)
                continue
            old, new = next(fields, ""), next(fields, "") if status.startswith("R") else ""
            changes.setdefault(old, Departure(removal, at, day, new))
            if "/" in old:
                directory = new and f"{posixpath.dirname(new) or '.'}/"
                changes.setdefault(f"{posixpath.dirname(old)}/", Departure(removal, at, day, directory))
        return changes


def _directories(files: Iterable[str]) -> set[str]:
    parents = {posixpath.dirname(file) for file in files}
    return {f"{parent}/"[: slash.end()] for parent in parents for slash in re.finditer("/", f"{parent}/")}


def _by_last_part(paths: Iterable[str]) -> dict[str, list[str]]:
    grouped = defaultdict(list)
    for path in paths:
        grouped[names.base(path.rstrip("/"))].append(path)
    return grouped


def _ending_with(path: str, grouped: dict[str, list[str]]) -> list[str]:
    return [each for each in grouped.get(names.base(path.rstrip("/")), ()) if f"/{each}".endswith(f"/{path}")]
