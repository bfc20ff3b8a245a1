"""Remembering which repository a folder belongs to, and noticing when that repository turns up at another path."""

import os
from pathlib import Path
from typing import NamedTuple

from memory_core.base import failures
from memory_core.base.values import now
from memory_core.claude import identity, locate
from memory_core.claude.workspace import Workspace
from memory_core.folder import snapshot
from memory_core.store.local import belonging
from memory_core.store.local.belonging import Belonging


class Offer(NamedTuple):
    """A folder that this repository left behind."""

    folder: Path
    project: Path
    memories: int


def remember(workspace: Workspace) -> None:
    """At each conversation's start. A clone that is seen beside another is known for good to be a second one."""
    if workspace.project is None:
        return
    root = locate.main_root(workspace.project)
    record = belonging.of(workspace.folder)
    if root is None:
        record.set(folder=workspace.folder, project=workspace.project.resolve(), repository=None, seen_at=now())
        return
    earlier = record.load().repository
    present = identity.identify(root)
    own = record.set(folder=workspace.folder, project=root, repository=present, seen_at=now(), moved_to=None)
    if earlier and earlier.birthmark == present.birthmark:
        return
    beside = {folder for folder, other in belonging.every().items() if _is_there(other) and _is_same(other, own)}
    record.set(passed_over=frozenset(beside - {workspace.folder}))


def remember_if_new(workspace: Workspace) -> None:
    """Before a quick `claude -p` can end, and after each turn, since a project may only then become a repository."""
    if workspace.location.off or not (workspace.project and locate.checkout(workspace.project)):
        return
    with failures.going_on("The folder's project could not be noted"):
        if belonging.of(workspace.folder).load().repository is None:
            remember(workspace)


def offer(workspace: Workspace) -> Offer | None:
    """None if there is none, or if it has been made before. Call `remember` first."""
    record = belonging.of(workspace.folder)
    own = record.load()
    if own.repository is None or not _is_empty(workspace.folder):
        return None
    others = sorted(belonging.every().items(), key=lambda item: item[1].seen_at or now(), reverse=True)
    for folder, other in others:
        if folder == workspace.folder or other.project is None or other.moved_to or _is_there(other):
            continue
        if folder in own.passed_over or not _is_same(other, own) or _is_empty(folder):
            continue
        record.set(passed_over=own.passed_over | {folder})
        return Offer(folder, other.project, len(snapshot.take(folder).memories))
    return None


def _is_same(other: Belonging, own: Belonging) -> bool:
    if other.repository is None or own.repository is None or own.project is None:
        return False
    return identity.is_same(other.repository, own.repository, own.project)


def _is_there(other: Belonging) -> bool:
    """An editor that was open can make the old directory again, for its own settings. That is no repository."""
    if other.project is None:
        return False
    return os.path.exists(other.project / ".git") or os.path.exists(other.project / "HEAD")


def _is_empty(folder: Path) -> bool:
    """Every conversation starts with this, so it reads no memory."""
    for path in folder.glob("**/*.md"):
        if not any(part.startswith(".") for part in path.relative_to(folder).parts) and path.lstat().st_size:
            return False
    return True
