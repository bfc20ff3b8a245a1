"""Answering a dream's look-ups: `grep`, `read`, `ls` and `log`, in tracked files that Claude may read."""

import posixpath
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from typing import Self

from pydantic import Field, model_validator

from memory_core.base import secrets
from memory_core.base.text import count, one_line, size, within
from memory_core.base.values import Value
from memory_core.claude import git
from memory_core.claude.git import GitError
from memory_core.code import source
from memory_core.code.checkout import Checkout

ROUNDS = 3
LOOK_UPS = 60
BYTES = 50_000

_LINES_READ = 40
_MOST_LINES_READ = 150
_FILES_SHOWN = 8
_LINES_OF_A_FILE = 6
_PATHS_LISTED = 60
_LINE_CHARACTERS = 170
_LEAST_BYTES = 400
_NO_FILE = "There is no such file among those that you may read."


class LookUp(Value):
    grep: str = ""
    where: str = Field("", alias="in")
    read: str = ""
    line: int = 1
    count: int = _LINES_READ
    ls: str | None = None
    log: str = ""

    @model_validator(mode="after")
    def _one_thing(self) -> Self:
        if sum([bool(self.grep), bool(self.read), self.ls is not None, bool(self.log)]) != 1:
            raise ValueError("give one of grep, read, ls and log")
        return self

    @property
    def label(self) -> str:
        if self.grep:
            return f"grep {self.grep} in {self.where}" if self.where else f"grep {self.grep}"
        if self.read:
            return f"read {self.read}"
        return f"log {self.log}" if self.log else f"ls {self.ls}"


class Looker:
    """The look-ups for one request's worth of memories, within their limits."""

    def __init__(self, checkout: Checkout, room: int = BYTES) -> None:
        self._checkout = checkout
        self.rounds_left = ROUNDS
        self.look_ups_left = LOOK_UPS
        self.bytes_left = min(room, BYTES)

    @property
    def is_spent(self) -> bool:
        return self.rounds_left <= 0 or self.look_ups_left <= 0 or self.bytes_left < _LEAST_BYTES

    def answer(self, asked: Sequence[LookUp]) -> list[tuple[str, str]]:
        """Each one's label and result. A round leaves some room for the next, and a short answer for a long one."""
        some = list(dict.fromkeys(asked))[: self.look_ups_left]
        self.rounds_left -= 1
        self.look_ups_left -= len(some)
        is_last = self.rounds_left == 0 or self.look_ups_left == 0
        room = self.bytes_left if is_last else self.bytes_left * 2 // 3
        labels = {each: one_line(each.label, 120) for each in some}
        whole = {each: self._rows(each) for each in some}
        results = {}
        for place, each in enumerate(sorted(some, key=lambda each: size("\n".join(whole[each])))):
            wrapping = size(labels[each]) + 40
            rows = within(room // (len(some) - place) - wrapping, whole[each])
            results[each] = "\n".join(rows if len(rows) == len(whole[each]) else [*rows, "(cut)"])
            room -= size(results[each]) + wrapping
            self.bytes_left -= size(results[each]) + wrapping
        return [(labels[each], results[each]) for each in some]

    def _rows(self, asked: LookUp) -> list[str]:
        if "\0" in asked.label:
            return [_NO_FILE]
        try:
            if asked.grep:
                rows = list(self._grep(asked.grep, _inside(asked.where)))
            elif asked.read:
                rows = self._read(_inside(asked.read), asked.line, asked.count)
            elif asked.log:
                rows = self._log(_inside(asked.log))
            else:
                rows = self._ls(_inside(asked.ls or ""))
        except GitError:
            return ["git could not answer. This says nothing about the code."]
        return [row if len(row) <= _LINE_CHARACTERS else row[:_LINE_CHARACTERS] + "…" for row in rows]

    def _grep(self, wanted: str, where: str) -> Iterator[str]:
        """Plain text, with `|` between alternatives. Source comes before tests and documents."""
        texts = [each.replace("\\", "") for each in wanted.replace("\n", "|").split("|") if each.strip("\\ ")]
        patterns = [word for text in texts for word in ("-e", text)]
        paths = git.fields(self._checkout.top, "grep", "-l", "-I", "-F", *patterns) if texts else []
        paths = sorted((path for path in paths if _is_under(path, where)), key=_by_weight)
        readable = list(islice(filter(self._checkout.may_read, paths), _PATHS_LISTED))
        is_empty = True
        for path in readable[:_FILES_SHOWN]:
            lines = self._lines(path)
            numbers = [number for number, line in enumerate(lines, 1) if any(text in line for text in texts)]
            hits = [(number, _masked(lines, number, 1)[0].strip()) for number in numbers[:_PATHS_LISTED]]
            # Or a secret could be guessed a letter at a time.
            hits = [(number, line) for number, line in hits if any(text in line for text in texts)]
            hits.sort(key=lambda hit: (source.is_comment(hit[1]), not _declares(lines[hit[0] - 1], texts)))
            if hits:
                is_empty = False
                yield f"{path} ({len(numbers)} lines)" if len(numbers) > _LINES_OF_A_FILE else path
                yield from (f" {number}: {line}" for number, line in sorted(hits[:_LINES_OF_A_FILE]))
        if more := readable[_FILES_SHOWN:]:
            yield f"and {count(len(more), 'more file')} at least: {', '.join(more[:6])}"
        elif is_empty:
            yield "No match."

    def _read(self, path: str, first: int, many: int) -> list[str]:
        lines = self._lines(path)
        if not lines:
            return [_NO_FILE]
        first = max(1, first)
        rows = enumerate(_masked(lines, first, min(max(many, 1), _MOST_LINES_READ)), first)
        return [f"(of {count(len(lines), 'line')})", *(f"{number}: {line}" for number, line in rows if line.strip())]

    def _ls(self, where: str) -> list[str]:
        """A directory's own files and directories, or all that a glob fits."""
        prefix = f"{where}/" if where else ""
        found: dict[str, str] = {}
        for path in self._checkout.files:
            if path.startswith(prefix):
                name, slash, _ = path.removeprefix(prefix).partition("/")
                found.setdefault(prefix + name + slash, path)
            elif _is_under(path, where):
                found[path] = path
        readable = (shown for shown, path in found.items() if self._checkout.may_read(path))
        rows = list(islice(readable, _PATHS_LISTED + 1))
        if len(rows) > _PATHS_LISTED:
            rows[-1] = "(cut)"
        return rows or ["No match."]

    def _log(self, path: str) -> list[str]:
        if not self._checkout.head or not self._checkout.may_read(path):
            return [_NO_FILE]
        rows = git.fields(self._checkout.top, "log", "-n8", "--format=%h %as %s", "--", f":(literal){path or '.'}")
        if not rows:
            return ["git has no commit for it."]
        is_there = any(_is_under(each, path) for each in self._checkout.files)
        return [*(secrets.mask(row.strip()) for row in rows), "It is there now." if is_there else "It is gone now."]

    def _lines(self, path: str) -> list[str]:
        text = self._checkout.text(path) or ""
        if "PRIVATE KEY" in text:  # A few lines from the middle of one would not be known for what they are.
            text = secrets.mask(text)
        return text.splitlines()


def _masked(lines: Sequence[str], first: int, many: int) -> list[str]:
    """With the lines just above, where a secret's label may stand. A very long line is cut before it is searched."""
    above = min(2, first - 1)
    window = [line[: 10 * _LINE_CHARACTERS] for line in lines[first - 1 - above : first - 1 + many]]
    masked = secrets.mask("\n".join(window)).split("\n")
    if len(masked) != len(window):
        masked = [secrets.mask_known(secrets.mask(line)) for line in window]
    return masked[above:]


def _declares(line: str, texts: Sequence[str]) -> bool:
    return any(source.role_of(text.encode(), line.encode()) == "declares" for text in texts if text.isidentifier())


def _inside(typed: str) -> str:
    """As git spells it. One that leads out of the project is among no tracked files."""
    path = posixpath.normpath(typed.strip().replace("\\", "/"))
    return "" if path == "." else path


def _is_under(path: str, where: str) -> bool:
    if not where or path == where or path.startswith(f"{where}/"):
        return True
    glob = where.replace("**/", "")
    return fnmatchcase(path, glob) or fnmatchcase(path, f"*/{glob}")


def _by_weight(path: str) -> tuple[bool, bool, int, str]:
    is_aside = any(word in path.lower() for word in ("test", "spec", "example", "migration", "fixture", "dist/"))
    return not source.is_code(path), is_aside, path.count("/"), path
