"""May Claude read this file? Whatever of the project we show to a model is asked about here first.

A `Read(…)` permission rule is a line of gitignore, in any letter case, that starts from one of these:

    //path    the file system's root
    ~/path    the home directory
    /path     the project, or Claude Code's own directory if the rule is in the user's settings
    path      the working directory; `./path` is the same

The settings files are mirrored everywhere. Inside Claude Code the host is asked too, since it knows more: the
rules from its command line, and those of this conversation.
"""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memory_core.base.patterns import regex
from memory_core.claude import locate, reported

# What a permission rule says about reading a path.
Ruled = Literal["deny", "ask"]
AskHost = Callable[[Path], Ruled | None]

_RULE = regex(r"(?P<tool>[^(]+)(?:\((?P<path>.*)\))?", re.DOTALL)
_BRACES = regex(r"\{([^{}]*,[^{}]*)\}")
_MOST_SPELLINGS = 1_000


class Access:
    """What Claude may read when it is started in `cwd`."""

    def __init__(self, cwd: Path, environment: Mapping[str, str], ask_host: AskHost | None = None) -> None:
        self._cwd = real(cwd)
        self._environment = environment
        self._ask_host = ask_host

    def may_read(self, path: Path) -> bool:
        """Whether it could read the file without asking anyone: it is in the project, and no rule covers it.

        A relative path starts from the working directory. The file need not exist: ask about git's history too.
        """
        path = self._cwd / path
        return "\0" not in str(path) and real(path).is_relative_to(self._cwd) and self.rule_on(path) is None

    def rule_on(self, path: Path) -> Ruled | None:
        """The strictest rule that covers the path, or the file that it links to."""
        paths = self._spellings(path)
        if any(_covers(rules, each) for rules in self._denying for each in paths):
            return "deny"
        if self._ask_host and (ruled := self._ask_host(paths[0])):
            return ruled
        if any(_covers(rules, each) for rules in self._asking for each in paths):
            return "ask"
        return None

    @property
    def has_rules(self) -> bool:
        return any([*self._denying, *self._asking])

    def is_covered_in_settings(self, path: Path) -> bool:
        """The quick part of `rule_on`, for going through many files. It follows no link and does not ask the host."""
        return any(_covers(rules, self._cwd / path) for rules in [*self._denying, *self._asking])

    def is_excluded(self, path: Path) -> bool:
        """Whether `claudeMdExcludes` keeps it from being loaded as instructions. Claude may still read it."""
        names = [each.as_posix().split("/") for each in self._spellings(path)]
        return any(len(name) in _lengths_matched(glob, name) for glob in self._excludes for name in names)

    def _spellings(self, path: Path) -> list[Path]:
        path = self._cwd / path
        return list(dict.fromkeys([Path(os.path.normpath(path)), real(path)]))

    @cached_property
    def _sources(self) -> list[tuple[Path, Mapping[str, Any]]]:
        """Each set of settings, with the directory that `/` means in it.

        Claude Code passes over a file with an invalid value. Its owner still meant its rules, so we keep to them.
        """
        config = locate.config_directory(self._environment)
        files = locate.settings_files(self._cwd, self._environment)
        sources = [(config if path.parent == config else self._cwd, values) for path, values in files.items()]
        return [*sources, (self._cwd, reported.load().policy.as_settings)]

    @cached_property
    def _denying(self) -> list[list["_Rule"]]:
        return self._rules("deny")

    @cached_property
    def _asking(self) -> list[list["_Rule"]]:
        return self._rules("ask")

    def _rules(self, kind: Ruled) -> list[list["_Rule"]]:
        """By source, since a `!` in one file makes no exception to another's rule."""
        found = []
        for root, values in self._sources:
            permissions = values.get("permissions")
            if isinstance(permissions, dict):
                found.append(list(_read_rules(_strings(permissions.get(kind)), root, self._cwd)))
        return found

    @cached_property
    def _excludes(self) -> list[list[str]]:
        globs = [glob for _, values in self._sources for glob in _strings(values.get("claudeMdExcludes"))]
        globs += [_through_links(glob) for glob in globs]
        return [spelling.split("/") for glob in globs for spelling in _without_braces(glob.replace("\\", "/"))]


class _Rule(NamedTuple):
    # None for a rule on every file.
    root: Path | None
    glob: Sequence[str] = ("**",)
    is_exception: bool = False
    is_for_directories: bool = False

    def depths(self, path: Path) -> set[int]:
        """It matches the path's first so many parts."""
        parts = _parts(path)
        start = _parts(self.root) if self.root else []
        if parts[: len(start)] != start:
            return set()
        depths = {len(start) + length for length in _lengths_matched(self.glob, parts[len(start) :]) if length}
        if self.is_for_directories and not path.is_dir():
            depths.discard(len(parts))
        return depths


def real(path: Path) -> Path:
    # Unlike `Path.resolve`, this does not raise on a circle of links.
    return Path(os.path.realpath(path))


def _covers(rules: Sequence[_Rule], path: Path) -> bool:
    """The last rule to match wins, but nothing is excepted from inside a directory that is covered."""
    is_covered_at = {}
    for rule in rules:
        for depth in rule.depths(path):
            is_covered_at[depth] = not rule.is_exception
    return any(is_covered_at.values())


def _read_rules(written: Iterable[str], root: Path, cwd: Path) -> Iterator[_Rule]:
    for rule in filter(None, map(_RULE.fullmatch, written)):
        if not fnmatchcase("Read", rule["tool"]):
            continue
        if rule["path"] in {None, "", "*"}:
            yield _Rule(None)
            continue
        is_exception = rule["path"].startswith("!")
        start, glob = _rooted(rule["path"].removeprefix("!"), root, cwd)
        glob = re.sub(r"\\(.)", lambda escaped: f"[{escaped[1]}]" if escaped[1] in "*?[" else escaped[1], glob)
        # To Claude Code, `private/**` is `private`, which matches at any depth.
        glob = glob.removesuffix("/**") or "/**"
        parts = [part for part in _folded(glob).split("/") if part]
        if "/" not in glob.rstrip("/"):
            parts.insert(0, "**")
        for each in {start, start and real(start)}:
            yield _Rule(each, parts, is_exception, is_for_directories=glob.endswith("/"))


def _rooted(glob: str, root: Path, cwd: Path) -> tuple[Path | None, str]:
    if glob.startswith("//"):
        return None, _through_links(glob[1:])
    if glob.startswith("~/"):
        return Path.home(), glob[1:]
    if glob.startswith("/"):
        return root, glob
    return cwd, glob.removeprefix("./")


def _through_links(glob: str) -> str:
    """An absolute glob with its leading directories resolved, as `/tmp` is `/private/tmp` on macOS."""
    leading = re.match(r"/[^*?\[{\\\0]*(?=/)", glob)
    if leading is None or os.name == "nt":
        return glob
    return real(Path(leading[0])).as_posix() + glob[leading.end() :]


def _parts(path: Path) -> list[str]:
    """A rule writes `C:\\Users` as `//c/Users`."""
    drive = path.drive.rstrip(":").replace("\\", "/")
    return [part for part in _folded("/".join([drive, *path.parts[1:]])).split("/") if part]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def _lengths_matched(glob: Sequence[str], parts: Sequence[str]) -> set[int]:
    """The glob matches the first so many of these parts."""
    reached = {0}
    for wanted in glob:
        if wanted == "**" and reached:
            reached = set(range(min(reached), len(parts) + 1))
        else:
            pattern = wanted.replace("[^", "[!")
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], pattern)}
    return reached


def _without_braces(glob: str) -> Iterator[str]:
    waiting = [glob]
    for _ in range(_MOST_SPELLINGS):
        if not waiting:
            return
        one = waiting.pop()
        if braces := _BRACES.search(one):
            waiting += [one[: braces.start()] + choice + one[braces.end() :] for choice in braces[1].split(",")]
        else:
            yield one


def _strings(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []
