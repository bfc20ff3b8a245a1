"""Asking git which paths the project has, and what became of those that it had."""

import os
import posixpath
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memory_core.folder import names

NO_RECORD = "git has no record of it here"

_GIT_SECONDS = 5
_COMMITS_SEARCHED = 2_000
# A partial clone fetches what it lacks as soon as it is asked. Git before 2.45 knows only the second of these.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_TERMINAL_PROMPT": "0"}
_SUBMODULE_MODE = "160000 "


class Repository:
    def __init__(self, top: Path) -> None:
        self._top = top
        self._ignored: dict[str, bool] = {}

    def has(self, path: str) -> bool:
        """By suffix: a memory may name a file from any subfolder."""
        if _ending_with(path, self._present) or os.path.exists(self._top / path):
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
        """Whether git's list of files says nothing about it: it is in a submodule, or ignored."""
        if any(f"/{submodule}/" in f"/{path}" for submodule in self._submodules):
            return True
        # Most words with a slash in them are no path of ours, and are not worth a process.
        is_ours = _ending_with(path, self._gone) or self.has(f"{posixpath.dirname(path.rstrip('/'))}/")
        if is_ours and path not in self._ignored:
            self._ignored[path] = bool(self._git("check-ignore", "-z", "--no-index", "--stdin", given=f"{path}\0"))
        return self._ignored.get(path, False)

    @cached_property
    def _submodules(self) -> list[str]:
        if not (self._top / ".gitmodules").exists():
            return []
        rows = self._git("ls-files", "-z", "--stage")
        return [row.partition("\t")[2] for row in rows if row.startswith(_SUBMODULE_MODE)]

    @cached_property
    def _checked_out(self) -> list["Repository"]:
        tops = [self._top / name for name in self._submodules]
        return [Repository(top) for top in tops if (top / ".git").exists() and not top.is_symlink()]

    @cached_property
    def _is_partial(self) -> bool:
        return bool(self._git("config", "-z", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"))

    @cached_property
    def _present(self) -> dict[str, list[str]]:
        files = self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return _by_last_part([*files, *_directories(files)])

    @cached_property
    def _gone(self) -> dict[str, list[str]]:
        return _by_last_part(self._changes)

    @cached_property
    def _changes(self) -> dict[str, tuple[str, str]]:
        """The latest deletion or move of each path: its date, and the new path if it has one."""
        log = [
            "log",
            "-z",
            # Telling a move from a deletion takes the files' old contents, unless they are equal.
            "-M100%" if self._is_partial else "-M",
            "--diff-filter=DR",
            "--name-status",
            "--format=%as",
            f"-n{_COMMITS_SEARCHED}",
        ]
        fields = iter(self._git(*log))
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

    def _git(self, *arguments: str, given: str = "") -> list[str]:
        # The repository's configuration may name programs to run. We want none run.
        command = ["git", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-C", str(self._top)]
        with suppress(OSError, subprocess.SubprocessError):
            done = subprocess.run(
                [*command, *arguments],
                input=given.encode(),
                capture_output=True,
                timeout=_GIT_SECONDS,
                check=True,
                env=os.environ | _OFFLINE,
            )
            return list(filter(None, done.stdout.decode(errors="replace").split("\0")))
        return []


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
