"""What Claude Code tells us about itself. The part that a shell cannot work out is kept, as a cache."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import AwareDatetime, Field

from memory_core.base import state
from memory_core.base.values import Stored, Value

if TYPE_CHECKING:
    from memory_core.base.records import Record

_NAME = "reported.json"


class LoadedFile(Value):
    path: Path
    # `managed`, `user`, `project`, `local` or `memory`.
    kind: str


class Loaded(Value):
    """What a conversation says that it loaded."""

    at: AwareDatetime
    files: tuple[LoadedFile, ...]


class Policy(Value):
    """What an organisation's settings keep from Claude. They may come from a server or the registry."""

    deny: tuple[str, ...] = ()
    ask: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()

    @property
    def as_settings(self) -> dict[str, Any]:
        return {"permissions": {"deny": list(self.deny), "ask": list(self.ask)}, "claudeMdExcludes": [*self.excludes]}


class Folder(Value):
    path: Path
    # A digest of all that we worked our own answer out from. Once that changes, the report is out of date.
    basis: str


class Reported(Stored):
    # By the top of a working tree, and only where Claude Code's folder is not the one that we work out.
    folders: dict[Path, Folder] = Field(default_factory=dict)
    policy: Policy = Field(default_factory=Policy)


def load() -> Reported:
    """On most machines there is no file."""
    try:
        if (state.directory() / _NAME).exists():
            return _record().load()
    except OSError:  # With no place for our state, nothing can have been reported.
        pass
    return Reported()


def keep(directory: Path, folder: Folder | None, policy: Policy) -> None:
    """`folder` is None if Claude Code agrees with us."""

    def updated(old: Reported) -> Reported:
        folders = {path: each for path, each in old.folders.items() if path != directory and os.path.isdir(path)}
        if folder:
            folders[directory] = folder
        return Reported(folders=folders, policy=policy)

    known = load()
    if known.folders.get(directory) != folder or known.policy != policy:
        _record().update(updated)


def _record() -> "Record[Reported]":
    from memory_core.base.records import Record  # Its lock is slow to import, and `where` seldom needs it.

    return Record(state.directory() / _NAME, Reported)
