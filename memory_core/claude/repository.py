"""Asking git which paths the project has, and what became of those that it had."""

import posixpath
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memory_core.folder import names

_GIT_SECONDS = 5
_COMMITS_SEARCHED = 2_000


class Repository:
    def __init__(self, top: Path) -> None:
        self._top = top

    def has(self, path: str) -> bool:
        """By suffix: a memory may name a file from any subfolder."""
        return bool(_ending_with(path, self._present)) or (self._top / path).exists()

    def fate(self, path: str) -> str | None:
        """What became of a missing path. None if nothing ties it to this repository."""
        for old in _ending_with(path, self._gone):
            day, new = self._changes[old]
            for _ in range(10):  # It may have moved again.
                if new and not self.has(new) and new in self._changes:
                    day, new = self._changes[new]
            return f"git says that it moved to {new} on {day}" if new else f"git says that it was deleted on {day}"
        parent = posixpath.dirname(path.rstrip("/"))
        return "git has no record of it here" if parent and not path.endswith("/") and self.has(f"{parent}/") else None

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
            "-M",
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

    def _git(self, *arguments: str) -> list[str]:
        # The repository's configuration may name programs to run. We want none run.
        command = [
            "git",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "log.showSignature=false",
            "-C",
            str(self._top),
            *arguments,
        ]
        with suppress(OSError, subprocess.SubprocessError):
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_GIT_SECONDS, check=True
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
