"""Telling whether two working trees are one repository. A fork shares its commits, so commits alone cannot say."""

import re
from pathlib import Path

from memory_core.base import log
from memory_core.base.patterns import regex
from memory_core.base.text import digest
from memory_core.base.values import Value
from memory_core.claude import git
from memory_core.claude.git import GitError

_URL = regex(r"(?:[a-z+]+://)?(?:[^/]*@)?(?P<host>[^/:]{2,})(?::\d+(?=/))?[:/]+(?P<path>.+)", re.IGNORECASE)


class Identity(Value):
    # A hash of where it was cloned from. The address itself may hold a password.
    origin: str = ""
    # What only this very `.git` has, and keeps when it is renamed.
    birthmark: str = ""
    head: str = ""


def identify(root: Path) -> Identity:
    try:
        return Identity(origin=origin_of(root), birthmark=_birthmark(root), head=git.head(root) or "")
    except GitError as error:  # What is left empty proves no two repositories the same.
        log.warning(f"The repository is known only by its own .git: {error}")
        return Identity(birthmark=_birthmark(root))


def is_same(earlier: Identity, present: Identity, root: Path) -> bool:
    """Whether the repository at `root`, which is `present`, is the one that was once seen as `earlier`."""
    if earlier.birthmark and earlier.birthmark == present.birthmark:
        return True
    if earlier.origin or present.origin:
        return earlier.origin == present.origin
    # It has no remote, and may have been copied to another disk.
    return earlier.head.isalnum() and git.ask(root, "cat-file", "-e", earlier.head) is not None


def origin_of(root: Path) -> str:
    """The same for the SSH and the HTTPS address of one repository. Empty if there is no remote."""
    addresses = {}
    for setting in git.fields(root, "config", "--local", "--get-regexp", r"^remote\..*\.url$"):
        key, _, address = setting.partition("\n")
        addresses[key] = address
    if not addresses:
        return ""
    address = addresses.get("remote.origin.url") or addresses[min(addresses)]
    if found := _URL.fullmatch(address):
        address = f"{found['host']}/{found['path']}".lower()
    return digest(address.rstrip("/").removesuffix(".git"))


def _birthmark(root: Path) -> str:
    """Git writes `description` once. An inode's number alone would not do, since a new clone can be given it."""
    try:
        status = (root / ".git" / "description").stat()
    except OSError:
        return ""
    return f"{status.st_ino}-{status.st_mtime_ns}"
