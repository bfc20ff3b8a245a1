"""Asking git which paths the project has, and what became of those that it had. Any answer may be a `GitError`."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from memory_core.claude import git
from memory_core.folder import names

NO_RECORD = "git has no record of it here"

_COMMITS_SEARCHED = 2_000
_SUBMODULE_MODE = "160000 "


class Repository:
    def __init__(self, top: Path) -> None:
        self._top = top
        self._ignored: dict[str, bool] = {}

    def has(self, path: str) -> bool:
        """By suffix: a memory may name a file from any subfolder."""
        if os.path.exists(self._top / path) or _ending_with(path, self._present):
            return True
        return any(submodule.has(path) for submodule in self._checked_out)

    def fate(self, path: str) -> str | None:
        """What became of a missing path. None if nothing ties it to this repository."""
        if self._is_out_of_sight(path):
            return None
        for old in _ending_with(path, self._gone):
            if self._is_out_of_sight(old):
                return None
            day, new = self._changes[old]
            for _ in range(10):  # It may have moved again.
                if new and not self.has(new) and new in self._changes:
                    day, new = self._changes[new]
            return f"git says that it moved to {new} on {day}" if new else f"git says that it was deleted on {day}"
        parent = posixpath.dirname(path.rstrip("/"))
        if not parent or path.endswith("/"):
            return None
        for directory in _ending_with(f"{parent}/", self._present):
            if self._is_out_of_sight(directory + names.base(path)):
                return None
        return NO_RECORD if self.has(f"{parent}/") else None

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
        return [Repository(top) for top in tops if (top / ".git").exists() and not top.is_symlink()]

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
    def _changes(self) -> dict[str, tuple[str, str]]:
        """The latest deletion or move of each path: its date, and the new path if it has one."""
        if git.head(self._top) is None:
            return {}
        options = [
            # Telling a move from a deletion takes the files' old contents, unless they are equal.
            "-M100%" if self._is_partial else "-M",
            "--diff-filter=DR",
            "--name-status",
            "--format=%as",
            f"-n{_COMMITS_SEARCHED}",
        ]
        fields = iter(git.fields(self._top, "log", *options))
        changes: dict[str, tuple[str, str]] = {}
        day = ""
        for status in (field.strip() for field in fields):
            if status[:1] not in {"D", "R"}:
                day = status
                continue
            old, new = next(fields, ""), next(fields, "") if status[0] == "R" else ""
            changes.setdefault(old, (day, new))
            if "/" in old:
                changes.setdefault(f"{posixpath.dirname(old)}/", (day, new and f"{posixpath.dirname(new) or '.'}/"))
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
