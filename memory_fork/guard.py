"""Whether a tool call of Claude's writes in the memory folder, however the path is spelt."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from memory_core.relay.jobs import ToolCall

_WRITES_TO = r"""(?:(?<![=-])>\s*["']?|\b(?:tee|rm|sed -i|Set-Content|Out-File)\b[^;&|\n]*)"""


def is_inside(path: str, folder: Path, cwd: Path) -> bool:
    return name_in(path, folder, cwd) is not None


def name_in(path: str, folder: Path, cwd: Path) -> str | None:
    """The file's name within the folder, if it is there."""
    given = cwd / os.path.expanduser(path)
    # The host resolves `..` by text, and the system by following links. Either may be the one that writes.
    for real in (Path(os.path.normpath(given)).resolve(), given.resolve(), given.parent.resolve() / given.name):
        if real.is_relative_to(folder.resolve()):
            return real.relative_to(folder.resolve()).as_posix()
        # Where the file system ignores case, only it can say.
        for parent in real.parents:
            if folder.is_dir() and parent.is_dir() and parent.samefile(folder):
                return real.relative_to(parent).as_posix()
    return None


def wrote_memory(calls: Sequence[ToolCall], folder: Path, cwd: Path) -> bool:
    """Whether Claude changed the folder itself in a turn."""
    spellings = {str(folder), folder.as_posix(), folder.as_posix().replace(Path.home().as_posix(), "~", 1)}
    by_shell = re.compile(f"{_WRITES_TO}(?:{'|'.join(map(re.escape, spellings))})")
    return any(
        is_inside(call.path, folder, cwd) if call.tool in {"Write", "Edit"} else by_shell.search(call.command)
        for call in calls
        if not call.has_failed
    )
