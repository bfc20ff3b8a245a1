"""Facts that may have outdated a memory: a path that is gone, a date that has passed. Evidence, never a verdict."""

import posixpath
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import cached_property
from pathlib import Path

from dream_pass.findings import Finding
from memory_core import locate, names, secrets
from memory_core.snapshot import Note, Snapshot
from memory_core.text import one_line
from memory_core.workspace import Workspace

_PATH = re.compile(
    r"(?<![\w./~:@$<{*\\-])(?:\./)?((?:[\w.-]++/)++(?:[\w.-]*\w\.[A-Za-z]\w{0,7}\b(?![\w/*{<]))?)"
    r"|`([\w-]+(?:\.[\w-]+)*\.[A-Za-z]{1,5})`",
    re.ASCII,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<![\d/_-])(?P<year>20\d\d)[-/年](?P<month>\d\d?)[-/月](?P<day>\d\d?)(?!\d)",
        rf"\b(?P<month>{_MONTH}) (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>20\d\d)",
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)? (?P<month>{_MONTH}),? (?P<year>20\d\d)",
    )
]
_YEAR = re.compile(r"20\d\d")
_LOOKS_AHEAD = re.compile(
    r"(?:\b(?:will|due|deadline|planned|plans? to|scheduled|target(?:ing|ed)?|launches|ships|goes live"
    r"|starts|begins|ends)\b[^.;\n]{0,60}|\b(?:by|until|till|before) (?:\w+,? )?"
    r"|(?:计划|将于|预计|截止)[^。\n]{0,20})$",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(r"\b(?:was|were|had|did|used to)\b[^.;\n]*$", re.IGNORECASE)
_GIT_SECONDS = 5
_COMMITS_SEARCHED = 2_000


def stale(notes: Iterable[Note], snapshot: Snapshot, workspace: Workspace) -> list[Finding]:
    top = locate.checkout(workspace.project) if workspace.project else None
    repository = _Repository(top) if top else None
    found: list[Finding] = []
    for note in notes:
        found += _missing_paths(note, snapshot, repository) if repository else ()
        found += _past_dates(note, workspace.today)
    return found


class _Repository:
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


def _missing_paths(note: Note, snapshot: Snapshot, repository: _Repository) -> Iterator[Finding]:
    words = " ".join(word for word in note.body.split() if "/" in word or "`" in word)
    for path in dict.fromkeys(found[1] or found[2] for found in _PATH.finditer(words)):
        is_elsewhere = ".." in path.split("/") or len(path) > 200 or names.fold(path) in snapshot.spellings
        if not is_elsewhere and not repository.has(path) and (fate := repository.fate(path)):
            yield Finding(
                kind="missing-path",
                file=note.name,
                message=f"names {path}, which the repository lacks; {fate}",
            )


def _past_dates(note: Note, today: date) -> Iterator[Finding]:
    written = note.header.get("modified", "")[:10]
    for line in filter(_YEAR.search, note.body.split("\n")):
        for found in (found for pattern in _DATES for found in pattern.finditer(line)):
            day = _date(found)
            lead = line[max(0, found.start() - 100) : found.start()]
            if day is None or day >= today:
                continue
            was_ahead = bool(written) and written < day.isoformat()
            if was_ahead or (_LOOKS_AHEAD.search(lead) and not _LOOKS_BACK.search(lead)):
                context = one_line(secrets.mask(line), 140)
                yield Finding(
                    kind="past-date",
                    file=note.name,
                    message=f"looks ahead to {day}, which has passed: {context}",
                )
                return


def _date(found: re.Match[str]) -> date | None:
    month = found["month"].lower()
    try:
        return date(
            int(found["year"]),
            int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1,
            int(found["day"]),
        )
    except ValueError:
        return None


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
