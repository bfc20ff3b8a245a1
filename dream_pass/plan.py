"""A dream's plan, as a model or a `--plan` file states it."""

import posixpath
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from memory_core.base import limits
from memory_core.base.errors import DreamPassError, ReplyError, UsageError
from memory_core.changes.change import Change, Conflict, Edit, Proposal
from memory_core.folder.snapshot import Note
from memory_core.llm import replies
from memory_core.llm.replies import Name, Part, Reply


class _Merged(Part):
    into: Name
    sources: tuple[Name, ...] = Field(alias="from", min_length=1)
    content: str
    dropped: tuple[str, ...] = ()
    why: str = ""

    def change(self) -> Change:
        sources = tuple(dict.fromkeys(name for name in self.sources if name != self.into))
        kind = "merged" if sources else "rewritten"
        return Change.model_validate(dict(self) | {"kind": kind, "file": self.into, "sources": sources})


class _Rewritten(Part):
    file: Name
    content: str | None = None
    edits: tuple[Edit, ...] = ()
    why: str = ""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.content is None) == (not self.edits):
            raise ValueError("give either content or edits")
        return self


class _Removed(Part):
    file: Name
    why: str = ""


class _Added(Part):
    file: Name
    content: str
    quotes: tuple[str, ...] = ()
    why: str = ""


class _Renamed(Part):
    file: Name
    to: Name
    why: str = ""

    def change(self) -> Change:
        to = self.to if "/" in self.to else posixpath.join(posixpath.dirname(self.file), self.to)
        return Change(kind="renamed", file=to, sources=(self.file,), why=self.why)


class _Entry(Part):
    file: Name
    title: str = ""
    hook: str = ""


class Plan(Reply):
    merged: tuple[_Merged, ...] = ()
    rewritten: tuple[_Rewritten, ...] = ()
    removed: tuple[_Removed, ...] = ()
    added: tuple[_Added, ...] = ()
    renamed: tuple[_Renamed, ...] = ()
    index: tuple[_Entry, ...] = ()
    conflicts: tuple[Conflict, ...] = ()

    def proposal(self, shown: Mapping[str, Note]) -> Proposal:
        changes = [
            *(item.change() for item in self.merged),
            *(Change(kind="rewritten", **dict(item)) for item in self.rewritten),
            *(Change(kind="removed", **dict(item)) for item in self.removed),
            *(Change(kind="added", **dict(item)) for item in self.added),
            *(item.change() for item in self.renamed),
        ]
        # An entry travels with the change to its file, and is held or refused with it.
        wordings = {entry.file: {"title": entry.title, "hook": entry.hook} for entry in self.index}
        changed = {name for change in changes for name in change.files}
        changes = [change.model_copy(update=_wording_for(change, wordings)) for change in changes]
        changes += [
            Change(kind="indexed", file=name, title=wording["title"], hook=wording["hook"])
            for name, wording in wordings.items()
            if name not in changed
        ]
        return Proposal(changes=tuple(change.shown(shown) for change in changes), conflicts=self.conflicts)


def _wording_for(change: Change, wordings: Mapping[str, dict[str, str]]) -> dict[str, str]:
    candidates = change.files if change.kind == "renamed" else [change.file]
    return next((wordings[name] for name in candidates if name in wordings), {})


def read(path: Path) -> Plan:
    try:
        with path.open("rb") as file:
            data = file.read(limits.PLAN_BYTES + 1)
    except OSError as error:
        raise UsageError(f"The plan {path} cannot be read: {error.strerror}.") from None
    if len(data) > limits.PLAN_BYTES:
        raise DreamPassError(f"The plan {path} is over 5 MB, which is the limit.")
    try:
        return replies.parse(data.decode(), Plan)
    except UnicodeDecodeError:
        raise DreamPassError(f"The plan {path} is not UTF-8. Save it as UTF-8.") from None
    except ReplyError as error:
        raise DreamPassError(f"The plan {path} cannot be used: {error}.") from None
