"""Telling whether two working trees are one repository. A fork shares its commits, so commits alone cannot say."""

import os
import re
import subprocess
from pathlib import Path

from memory_core.base.text import digest
from memory_core.base.values import Value

_GIT_SECONDS = 5
_URL = re.compile(r"(?:[a-z+]+://)?(?:[^/]*@)?(?P<host>[^/:]{2,})(?::\d+(?=/))?[:/]+(?P<path>.+)", re.IGNORECASE)


class Identity(Value):
    # A hash of where it was cloned from. The address itself may hold a password.
    origin: str = ""
    # What only this very `.git` has, and keeps when it is renamed.
    birthmark: str = ""
    head: str = ""


def identify(root: Path) -> Identity:
    return Identity(origin=origin_of(root), birthmark=_birthmark(root), head=_git(root, "rev-parse", "HEAD") or "")


def is_same(earlier: Identity, present: Identity, root: Path) -> bool:
    """Whether the repository at `root`, which is `present`, is the one that was once seen as `earlier`."""
    if earlier.birthmark and earlier.birthmark == present.birthmark:
        return True
    if earlier.origin or present.origin:
        return earlier.origin == present.origin
    # It has no remote, and may have been copied to another disk.
    return earlier.head.isalnum() and _git(root, "cat-file", "-e", earlier.head) is not None


def origin_of(root: Path) -> str:
    """The same for the SSH and the HTTPS address of one repository. Empty if there is no remote."""
    addresses = {}
    for line in (_git(root, "config", "--local", "--get-regexp", r"^remote\..*\.url$") or "").splitlines():
        key, _, address = line.partition(" ")
        addresses[key] = address
    if not addresses:
        return ""
    address = addresses.get("remote.origin.url") or addresses[min(addresses)]
    if found := _URL.fullmatch(address):
        address = f"{found['host']}/{found['path']}".lower()
    return digest(address.rstrip("/").removesuffix(".git"))


def is_tracked(folder: Path) -> bool:
    return bool(_git(folder, "ls-files", "--", "."))


def is_ignored(path: Path) -> bool:
    return _git(path.parent, "check-ignore", "--quiet", "--", path.name) is not None


def _birthmark(root: Path) -> str:
    """Git writes `description` once. An inode's number alone would not do, since a new clone can be given it."""
    try:
        status = (root / ".git" / "description").stat()
    except OSError:
        return ""
    return f"{status.st_ino}-{status.st_mtime_ns}"


def _git(directory: Path, *arguments: str) -> str | None:
    """None if git says no, or is not installed."""
    # The repository's configuration may name a program to run. We want none run.
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(directory), *arguments]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_GIT_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout).strip()
