"""The instructions that Claude Code loads beside memory: CLAUDE.md or AGENTS.md, `rules/` folders, and `@` imports.

A model gets what we read here, so we read nothing that Claude Code would keep from it. A conversation says which
files it loaded. For a shell we work them out, and `tests/host/test_instructions.py` holds that against the host.
"""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memory_core.base import limits
from memory_core.base.patterns import regex
from memory_core.claude import locate
from memory_core.claude.access import Access, real
from memory_core.claude.reported import Loaded
from memory_core.folder import frontmatter, links

_LOCAL = "CLAUDE.local.md"
_FILES = ("CLAUDE.md", _LOCAL, ".claude/CLAUDE.md")
# Loaded only if no directory has one of the above.
_STAND_INS = ("AGENTS.md", ".claude/AGENTS.md")
_IMPORT = regex(r"(?:(?<!\S)|(?<=\*)|(?<=\s[_\[])|(?<=^[_\[]))@((?:\\ |[^\s#\]]){1,300})")
_CODE = regex(r"`[^`\n]*`|^[ \t]*\n(?:(?: {4}|\t)(?![ \t]*[-*+] )[^\n]*\n?)+", re.MULTILINE)
_COMMENT = regex(r"<!--(?s:(?!<!--).)*?-->")
# A line that opens with a comment loses all its comments. One within a paragraph, or in fenced code, stays.
_COMMENTED = regex(rf"{links.FENCE}|(?P<line>^ {{0,3}}(?:{_COMMENT.pattern}[^\n]*?)+$)", re.MULTILINE)
# The kinds of file that we have seen it import. It passes over others, such as `.pem` and `.key`.
_IMPORTED = regex(
    r"(?i)|\.(?:md|txt|text|rst|adoc|org|tex|json|ya?ml|toml|xml|csv|ini|cfg|conf|log|lock|html|css|[jt]sx?|py|rb|go|rs"
    r"|java|kt|[ch]|cpp|cs|swift|php|sh|sql|graphql|proto)"
)
_DEEPEST_IMPORT = 4
_MOST_FILES = 200


class _File(NamedTuple):
    path: Path
    text: str
    # Whether it came with a project, and so may have been written by anyone.
    is_the_projects: bool
    depth: int = 0
    # A rule for some paths, which Claude gets once it works on one of them.
    comes_later: bool = False


@dataclass
class Instructions:
    access: Access
    environment: Mapping[str, str]
    memory: Path
    project: Path | None = None
    # Claude Code's own directory.
    config: Path | None = None

    def read(self, loaded: Loaded | None = None) -> dict[str, str]:
        """Each file's text by a short name, nearest first. We read them and never write them."""
        files = self._worked_out()
        if loaded:
            files = self._as_loaded(files, loaded)
        return {self._label(file.path): file.text for file in files}

    def _as_loaded(self, worked_out: list[_File], loaded: Loaded) -> list[_File]:
        """The conversation's own list, and the files that it could not have loaded when it made that."""
        listed = {real(each.path): each for each in loaded.files if each.kind != "memory"}
        files = []
        for file in worked_out:
            is_listed = listed.pop(real(file.path), None) is not None
            if is_listed or file.comes_later or _modified(file.path) > loaded.at.timestamp():
                files.append(file)
        for each in listed.values():
            if not self._is_memory(each.path):
                files += self._open([each.path], is_the_projects=each.kind in {"project", "local"})
        return files

    def _worked_out(self) -> list[_File]:
        layers = locate.settings(self.project or self.memory, self.environment)
        if locate.switch("CLAUDE_CODE_DISABLE_CLAUDE_MDS", layers, self.environment):
            return []
        users = []
        if self.config:
            users = self._open([self.config / "CLAUDE.md", *_rules(self.config)], is_the_projects=False)
        waiting = deque([*self._of_the_project(), *users])
        files: dict[Path, _File] = {}
        while waiting and len(files) < _MOST_FILES:
            file = waiting.popleft()
            if files.setdefault(real(file.path), file) is file and file.depth < _DEEPEST_IMPORT:
                waiting += self._imported_by(file)
        return list(files.values())

    def _of_the_project(self) -> list[_File]:
        files = []
        has_claude_md = False
        for directory in self._directories:
            own = self._open(self._in(directory, _FILES))
            has_claude_md = has_claude_md or bool(own)
            files += own
            if self._in(directory, [".claude/rules"]):
                rules = _rules(directory / ".claude")
                files += self._open(path for path in rules if real(path) == path or self._is_within_reach(path))
        if has_claude_md:
            return files
        return self._open(path for directory in self._directories for path in self._in(directory, _STAND_INS)) + files

    @cached_property
    def _directories(self) -> list[Path]:
        """From the working directory up, past the top of the repository."""
        if self.project is None:
            return []
        here = real(self.project)
        return [here, *here.parents[:-1]]

    def _in(self, directory: Path, names: Iterable[str]) -> list[Path]:
        """A worktree inside its main working tree has its own copy of what is checked in there."""
        if directory in self._around_the_worktree:
            names = [name for name in names if name == _LOCAL]
        paths = [directory / name for name in names]
        # In the home directory, `.claude/` is the user's and not a project's.
        return [path for path in paths if not (self.config and path.parent == real(self.config))]

    @cached_property
    def _around_the_worktree(self) -> set[Path]:
        root = self.project and locate.main_root(self.project)
        if self.project is None or root is None:
            return set()
        return {path for path in locate.top(self.project).parents if path.is_relative_to(root)}

    def _imported_by(self, file: _File) -> list[_File]:
        paths = []
        for path in _imports(file.text, real(file.path).parent):
            # A memory that CLAUDE.md imports is still a memory.
            if not self._is_memory(path) and (not file.is_the_projects or self._is_within_reach(path)):
                paths.append(path)
        imported = self._open(paths, is_the_projects=file.is_the_projects)
        return [each._replace(depth=file.depth + 1, comes_later=False) for each in imported]

    def _is_within_reach(self, path: Path) -> bool:
        """Claude Code asks the user once before it follows a project's import or link out of the working directory."""
        return real(path).is_relative_to(self._directories[0]) or self._may_leave_the_project

    @cached_property
    def _may_leave_the_project(self) -> bool:
        here = self._directories[0]
        about = locate.opened_projects(self.environment).get(locate.main_root(here) or here)
        return isinstance(about, dict) and about.get("hasClaudeMdExternalIncludesApproved") is True

    def _is_memory(self, path: Path) -> bool:
        return real(path).is_relative_to(real(self.memory))

    def _open(self, paths: Iterable[Path], *, is_the_projects: bool = True) -> list[_File]:
        """Those that are there and that Claude gets. No rule on reading holds back the user's own instructions."""
        files = []
        for path in paths:
            if not os.path.isfile(path) or self.access.is_excluded(path):
                continue
            if is_the_projects and (real(path).name.startswith(".env") or self.access.rule_on(path) == "deny"):
                continue
            whole = _text(path)
            text = _without_comments(frontmatter.split(whole).body)
            if text.strip():
                files.append(_File(path, text, is_the_projects, comes_later=_is_for_some_paths(path, whole)))
        return files

    def _label(self, path: Path) -> str:
        if self.config and path.is_relative_to(self.config):
            return f"~/.claude/{path.relative_to(self.config).as_posix()}"
        if self.project and path.is_relative_to(top := locate.top(self.project)):
            return path.relative_to(top).as_posix()
        return path.as_posix()


def _rules(directory: Path) -> Iterator[Path]:
    # People link a shared folder of rules into each project, and a link can lead in a circle.
    visited: set[Path] = set()
    for parent, subfolders, files in os.walk(directory / "rules", followlinks=True):
        if real(Path(parent)) in visited or len(visited) > _MOST_FILES:
            subfolders.clear()
            continue
        visited.add(real(Path(parent)))
        subfolders.sort()
        yield from (Path(parent, name) for name in sorted(files) if name.endswith(".md"))


def _is_for_some_paths(path: Path, text: str) -> bool:
    return "rules" in path.parts and any(field.key == "paths" for field in frontmatter.split(text).fields())


def _imports(text: str, directory: Path) -> Iterator[Path]:
    if "@" not in text:
        return
    for written in _IMPORT.findall(_CODE.sub(" ", links.visible(text))):
        name = written.replace("\\ ", " ").rstrip(".,;:!?)*_")
        if name.startswith("~/"):
            name = os.path.expanduser(name)
        # On Windows, merely looking at a path such as //server/share goes to the network.
        if not re.match(r"[\\/]{2}", name) and _IMPORTED.fullmatch(os.path.splitext(name)[1]):
            yield Path(os.path.normpath(directory / name))


def _without_comments(text: str) -> str:
    if "<!--" not in text:
        return text
    return _COMMENTED.sub(lambda found: _COMMENT.sub("", found[0]) if found["line"] else found[0], text)


def _text(path: Path) -> str:
    """Empty for a file that Claude Code cannot load either."""
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            return ""
        text = path.read_text("utf-8-sig", errors="replace")
    except (FileNotFoundError, PermissionError):
        return ""
    return "" if "\0" in text else text


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:
        return 0
