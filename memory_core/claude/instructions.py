"""The instructions that Claude Code loads beside memory: CLAUDE.md files, `rules/` folders, and their `@` imports."""

import os
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from memory_core.base import limits
from memory_core.folder import links

_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
_IMPORT = re.compile(r"(?<![^\s(*])@((?:\\ |[^\s#]){1,300})")
_CODE_SPAN = re.compile(r"`[^`\n]*`")
# Claude Code follows imports this far.
_DEEPEST_IMPORT = 5
_MOST_FILES = 200


class _Source(NamedTuple):
    path: Path
    # Whether it came with the repository, and so may have been written by anyone.
    is_the_projects: bool
    depth: int = 0


def read(project: Path | None, top: Path | None, config: Path | None, memory: Path) -> dict[str, str]:
    """Each file's text by a short name, nearest first. We read them and never write them."""
    waiting = deque(_loaded_at_start(project, top, config))
    texts: dict[str, str] = {}
    visited: set[Path] = set()
    while waiting and len(texts) < _MOST_FILES:
        source = waiting.popleft()
        real = _real(source.path)
        # A memory that CLAUDE.md imports is still a memory.
        if real in visited or (source.depth and real.is_relative_to(_real(memory))):
            continue
        visited.add(real)
        text = _text(real)
        if text is None:
            continue
        texts[_label(source.path, top, config)] = text
        if source.depth < _DEEPEST_IMPORT:
            for path in _imports(text, real.parent):
                if not source.is_the_projects or _is_open_to_the_project(path, top, config):
                    waiting.append(_Source(path, source.is_the_projects, source.depth + 1))
    return texts


def _loaded_at_start(project: Path | None, top: Path | None, config: Path | None) -> Iterator[_Source]:
    if project and top:
        here = project.resolve()
        for directory in [here, *here.parents]:
            if directory.is_relative_to(top):
                for path in [*(directory / name for name in _FILES), *_rules(directory / ".claude")]:
                    yield _Source(path, is_the_projects=True)
    if config:
        for path in [config / "CLAUDE.md", *_rules(config)]:
            yield _Source(path, is_the_projects=False)


def _rules(directory: Path) -> Iterator[Path]:
    # People link a shared folder of rules into each project, and a link can lead in a circle.
    visited: set[Path] = set()
    for parent, subfolders, files in os.walk(directory / "rules", followlinks=True):
        real = _real(Path(parent))
        if real in visited or len(visited) > _MOST_FILES:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders.sort()
        yield from (Path(parent, name) for name in sorted(files) if name.lower().endswith(".md"))


def _imports(text: str, directory: Path) -> Iterator[Path]:
    if "@" not in text:
        return
    for written in _IMPORT.findall(_CODE_SPAN.sub(" ", links.visible(text))):
        name = written.replace("\\ ", " ").rstrip(".,;:!?)*")
        if name.startswith("~/"):
            name = os.path.expanduser(name)
        # On Windows, merely looking at a path such as //server/share goes to the network.
        if not re.match(r"[\\/]{2}", name):
            yield Path(os.path.normpath(directory / name))


def _is_open_to_the_project(path: Path, top: Path | None, config: Path | None) -> bool:
    """Claude Code asks before it follows an import out of the project. We cannot, and a model gets what we read."""
    real = _real(path)
    if top and real.is_relative_to(top):
        return not real.name.startswith(".env")
    return config is not None and real.is_relative_to(_real(config)) and real.suffix.lower() == ".md"


def _text(path: Path) -> str | None:
    try:
        if not path.is_file() or path.stat().st_size > limits.FILE_BYTES:
            return None
        text = path.read_text("utf-8-sig", errors="replace")
    except OSError:
        return None
    if "\0" in text:
        return None
    return text


def _label(path: Path, top: Path | None, config: Path | None) -> str:
    if config and path.is_relative_to(config):
        return f"~/.claude/{path.relative_to(config).as_posix()}"
    if top and path.is_relative_to(top):
        return path.relative_to(top).as_posix()
    return path.as_posix()


def _real(path: Path) -> Path:
    # Unlike `Path.resolve`, this does not raise on a circle of links.
    return Path(os.path.realpath(path))
