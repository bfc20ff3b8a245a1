"""The one way to run git: it only reads, stays offline, and runs no program that the repository names.

A failure is an error. It is never an empty answer, which a caller would take for a fact about the repository.
"""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from memory_core.base.errors import DreamPassError
from memory_core.base.text import one_line

_SECONDS = 5
_NO_DIFF_PROGRAMS = ("--no-ext-diff", "--no-textconv")
# The commands that we use, with the flags that keep each from running a program. `status`, `diff` and `blame` must
# stay out: they pass the working tree's files through the repository's filters, and no flag stops that.
_COMMANDS: dict[str, tuple[str, ...]] = {
    "cat-file": (),
    "check-ignore": (),
    "config": (),
    "diff-tree": _NO_DIFF_PROGRAMS,
    "grep": ("--no-textconv",),
    "log": (*_NO_DIFF_PROGRAMS, "--no-show-signature"),
    "ls-files": (),
    "ls-tree": (),
    "merge-base": (),
    "rev-list": (),
    "rev-parse": (),
}
_OPTIONS = (
    *("--no-pager", "--no-optional-locks"),
    *("-c", "core.fsmonitor=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
    *("-c", "color.ui=false"),
)
# A partial clone fetches what it lacks as soon as it is asked. Git before 2.45 knows only the second of these.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_TERMINAL_PROMPT": "0"}
# Git sets these for its hooks. With them, it would answer for that repository, whichever one we asked about.
_OF_ANOTHER_REPOSITORY = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}


class GitError(DreamPassError):
    """Git is missing, refused the folder, or took too long. Nothing follows about the repository."""


def ask(directory: Path, command: str, *arguments: str, given: str = "") -> str | None:
    """What git printed, or None if its answer is no: nothing matches, there is no such setting or object."""
    printed = _run(directory, command, arguments, given)
    return None if printed is None else printed.decode(errors="replace")


def blobs(directory: Path, names: Sequence[str]) -> Iterator[bytes]:
    """The contents of these objects. One that git does not have is empty."""
    printed = _run(directory, "cat-file", ["--batch"], "".join(f"{name}\n" for name in names)) or b""
    at = 0
    while at < len(printed):
        start = printed.index(b"\n", at) + 1
        length = printed[at:start].split()[-1]
        end = start + int(length) if length.isdigit() else start
        yield printed[start:end]
        at = end + length.isdigit()


def _run(directory: Path, command: str, arguments: Sequence[str], given: str) -> bytes | None:
    import subprocess  # Most jobs ask git nothing.

    environment = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
    try:
        done = subprocess.run(
            [_program(), *_OPTIONS, "-C", str(directory), command, *_COMMANDS[command], *arguments],
            input=given.encode(),
            capture_output=True,
            timeout=_SECONDS,
            env=environment | _OFFLINE,
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git took more than {_SECONDS} seconds in {directory}.") from None
    except OSError as error:
        raise GitError(f"git would not start ({error.strerror}).") from None
    if done.returncode == 0:
        return done.stdout
    if done.returncode == 1:
        return None
    complaint = one_line(done.stderr.decode(errors="replace"), 300) or f"exit status {done.returncode}"
    raise GitError(f"git failed in {directory} ({complaint}).")


def fields(directory: Path, command: str, *arguments: str, given: str = "") -> list[str]:
    """The fields of a command's `-z` output."""
    printed = ask(directory, command, "-z", *arguments, given=given) or ""
    return [field for field in printed.split("\0") if field]


def head(directory: Path) -> str | None:
    """The commit that is checked out. None before the first."""
    printed = ask(directory, "rev-parse", "--verify", "--quiet", "HEAD")
    return printed and printed.strip()


def _program() -> str:
    """By its full path, since Windows would look first in the working directory, which is the repository's."""
    name = "git.exe" if os.name == "nt" else "git"
    for directory in filter(os.path.isabs, os.get_exec_path()):
        if found := shutil.which(os.path.join(directory, name)):
            return found
    raise GitError("git is not installed, or is not on PATH.")
