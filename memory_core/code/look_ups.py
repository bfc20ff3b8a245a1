"""Answering a dream's look-ups: `grep`, `read`, `ls` and `log`, in tracked files that Claude may read."""

import math
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from typing import NamedTuple, Self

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
_COMMENT_LINES = 2
_FILES_SEARCHED = 200
_HITS = 16
_LEAST_HITS_OF_A_TEXT = 3
_HITS_ASIDE = 2
_PATHS_LISTED = 60
_LINE_CHARACTERS = 170
_LEAST_BYTES = 400
_NO_FILE = "There is no such file among those that you may read."


class LookUp(Value):
    grep: str = ""
    where: str = Field("", alias="in")
    read: str = ""
    line: int = 1
    # Text of the line at which to begin reading, for a model that does not know its number.
    at: str = ""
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
            return f"read {self.read} at {self.at}" if self.at else f"read {self.read}"
        return f"log {self.log}" if self.log else f"ls {self.ls}"


class _Hit(NamedTuple):
    # The lowest proves most: source before tests and documents, code before comments, a declaration before a use.
    rank: tuple[bool, bool, bool, int]
    path: str
    number: int

    @property
    def is_aside(self) -> bool:
        return self.rank[0] or self.rank[1]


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
                rows = self._read(_inside(asked.read), asked)
            elif asked.log:
                rows = self._log(_inside(asked.log))
            else:
                rows = self._ls(_inside(asked.ls or ""))
        except GitError:
            return ["git could not answer. This says nothing about the code."]
        return [row if len(row) <= _LINE_CHARACTERS else row[:_LINE_CHARACTERS] + "…" for row in rows]

    def _grep(self, wanted: str, where: str) -> Iterator[str]:
        """Plain text, with `|` between alternatives. Each gets its share of the lines, or is said to have none."""
        # "No match" would be taken to say that the code lacks the text.
        if not any(_is_under(path, where) and self._checkout.may_read(path) for path in self._checkout.files):
            yield _NO_FILE
            return
        texts = [each.replace("\\", "") for each in wanted.replace("\n", "|").split("|") if each.strip("\\ ")]
        patterns = [word for text in texts for word in ("-e", text)]
        paths = git.fields(self._checkout.top, "grep", "-l", "-I", "-F", *patterns) if texts else []
        paths = sorted((path for path in paths if _is_under(path, where)), key=_by_weight)
        readable = list(islice(filter(self._checkout.may_read, paths), _FILES_SEARCHED + 1))
        files = {path: self._lines(path) for path in readable[:_FILES_SEARCHED]}
        shown: dict[str, dict[int, str]] = {}
        lacking, more = [], []
        for text in texts:
            hits = sorted(hit for path, lines in files.items() for hit in _hits(text, path, lines))
            some = list(islice(_telling(text, hits, files), max(_HITS // len(texts), _LEAST_HITS_OF_A_TEXT)))
            for hit, line in some:
                shown.setdefault(hit.path, {})[hit.number] = line
            if not some:
                lacking.append(text)
            elif len(hits) > len(some):
                more.append(f"{text} ({len(hits)})")
        if len(readable) > _FILES_SEARCHED:
            yield f"Only {_FILES_SEARCHED} files were searched, and more match."
        elif not shown:
            yield "No match."
        elif lacking:
            yield from (f"No match for {text}" for text in lacking)
        if more:
            yield f"Some of the lines with: {', '.join(more)}"
        for path in sorted(shown, key=_by_weight):
            yield path
            yield from (f" {number}: {line}" for number, line in sorted(shown[path].items()))

    def _read(self, path: str, asked: LookUp) -> list[str]:
        lines = self._lines(path)
        if not lines:
            return [_NO_FILE]
        first = max(1, asked.line)
        if asked.at:
            found = next(_telling(asked.at, sorted(_hits(asked.at, path, lines)), {path: lines}), None)
            if found is None:
                return ["No match."]
            first = found[0].number
        many = min(max(asked.count, 1), _MOST_LINES_READ)
        rows = enumerate(_masked(lines, first, many), first)
        return [f"(of {count(len(lines), 'line')})", *_compact(rows, source.is_code(path))]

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


def _hits(text: str, path: str, lines: Sequence[str]) -> Iterator[_Hit]:
    """A file's first line with the text ranks above another's second, so that many files are seen."""
    is_aside = not source.is_code(path) or source.is_aside(path)
    numbers = (number for number, line in enumerate(lines, 1) if text in line)
    for place, number in enumerate(numbers):
        line = lines[number - 1]
        declares = text.isidentifier() and source.role_of(text.encode(), line.encode()) == "declares"
        yield _Hit((is_aside, source.is_comment(line), not declares, place), path, number)


def _telling(text: str, hits: Sequence[_Hit], files: Mapping[str, Sequence[str]]) -> Iterator[tuple[_Hit, str]]:
    """Each with its line. Comments, tests and documents get few of them, unless there is nothing else."""
    has_source = bool(hits) and not hits[0].is_aside
    asides = 0
    for hit in hits[:_FILES_SEARCHED]:
        asides += hit.is_aside
        if has_source and asides > _HITS_ASIDE:
            return
        line = _masked(files[hit.path], hit.number, 1)[0]
        if text in line:  # Or a secret could be guessed a letter at a time.
            yield hit, line.strip()


def _compact(rows: Iterable[tuple[int, str]], is_code: bool) -> Iterator[str]:
    """Without blank lines and the rest of a long comment, and with a number on the first line and every tenth."""
    comments, numbered = 0, None
    for number, line in rows:
        text = line.strip()
        comments = comments + 1 if is_code and source.is_comment(line) else 0
        if not text or comments > _COMMENT_LINES:
            continue
        indent = " " * math.ceil((len(line) - len(line.lstrip())) / 2)
        if numbered is None or number >= numbered + 10:
            numbered = number
            yield f"{number}: {indent}{text}"
        else:
            yield indent + text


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
    return not source.is_code(path), source.is_aside(path), path.count("/"), path
