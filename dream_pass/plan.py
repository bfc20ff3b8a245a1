"""A dream's plan, as a model or a `--plan` file states it."""

import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from pydantic import Field, field_validator, model_validator

from memory_core.base import limits
from memory_core.base.errors import DreamPassError, ReplyError, UsageError
from memory_core.changes.change import Change, Conflict, Edit, Piece, Proposal
from memory_core.changes.declarations import Declaration, Declarations, verified
from memory_core.changes.proof import UNVERIFIED, Printed, Proof
from memory_core.code.look_ups import LookUp
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note
from memory_core.llm import replies
from memory_core.llm.replies import Name, Part, Reply
from memory_core.rules.proposed import ProposedRules


class _Proved(Part):
    proof: tuple[Proof, ...] = ()

    @field_validator("proof")
    @classmethod
    def _unverified(cls, proof: tuple[Proof, ...]) -> tuple[Proof, ...]:
        """Whatever the plan says of that."""
        return tuple(each.with_fault(UNVERIFIED) for each in proof)


class _Merged(_Proved):
    into: Name
    sources: tuple[Name, ...] = Field(alias="from", min_length=1)
    content: str
    dropped: tuple[str, ...] = ()
    why: str = ""

    def change(self) -> Change:
        sources = tuple(dict.fromkeys(name for name in self.sources if name != self.into))
        kind = "merged" if sources else "rewritten"
        return Change.model_validate(dict(self) | {"kind": kind, "file": self.into, "sources": sources})


class _Rewritten(_Proved):
    file: Name
    content: str | None = None
    edits: tuple[Edit, ...] = ()
    dropped: tuple[str, ...] = ()
    why: str = ""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.content is None) == (not self.edits):
            raise ValueError("give either content or edits")
        return self


class _Removed(_Proved):
    file: Name
    dropped: tuple[str, ...] = ()
    why: str = ""


class _Added(_Proved):
    file: Name
    content: str
    quotes: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    # Words of the line of the instructions that causes those errors.
    instruction: str = ""
    why: str = ""

    def change(self) -> Change:
        errors = tuple(Printed(text=text, instruction=self.instruction) for text in self.errors)
        return Change.model_validate(dict(self) | {"kind": "added", "errors": errors})


class _Renamed(Part):
    file: Name
    to: Name
    why: str = ""

    def change(self) -> Change:
        return Change(kind="renamed", file=_beside(self.file, self.to), sources=(self.file,), why=self.why)


class _Piece(Part):
    file: Name
    content: str


class _Split(Part):
    file: Name
    into: tuple[_Piece, ...]
    dropped: tuple[str, ...] = ()
    why: str = ""

    def change(self) -> Change:
        pieces = tuple(Piece(file=_beside(self.file, piece.file), content=piece.content) for piece in self.into)
        return Change(kind="split", file=self.file, pieces=pieces, dropped=self.dropped, why=self.why)


class _IndexEdit(_Proved):
    old: str
    new: str
    dropped: tuple[str, ...] = ()
    why: str = ""

    def change(self) -> Change:
        edits = (Edit(old=self.old, new=self.new),)
        return Change(
            kind="index_edited", file=INDEX, edits=edits, dropped=self.dropped, why=self.why, proof=self.proof
        )


class _Entry(Part):
    file: Name
    title: str = ""
    hook: str = ""


class News(Part):
    """Words that tell of a change, and the model's guess at the claim that they outdate."""

    now: str
    old: str = ""


class Plan(Reply):
    # With these, the rest of the reply is not yet the plan.
    look: tuple[LookUp, ...] = ()
    # Memories that the look-ups did not suffice for.
    unchecked: tuple[Name, ...] = ()
    merged: tuple[_Merged, ...] = ()
    rewritten: tuple[_Rewritten, ...] = ()
    removed: tuple[_Removed, ...] = ()
    added: tuple[_Added, ...] = ()
    renamed: tuple[_Renamed, ...] = ()
    split: tuple[_Split, ...] = ()
    index: tuple[_Entry, ...] = ()
    index_edits: tuple[_IndexEdit, ...] = ()
    conflicts: tuple[Conflict, ...] = ()
    rules: ProposedRules = ()
    rules_stand: tuple[Name, ...] = ()
    declared: Declarations = ()
    outdates: tuple[News, ...] = ()
    # Words from each of two promoted preferences that contradict each other.
    rivals: tuple[tuple[str, ...], ...] = ()

    def proposal(self, shown: Mapping[str, Note], declared_earlier: Sequence[Declaration] = ()) -> Proposal:
        changes = [
            *(item.change() for item in self.merged),
            *(Change(kind="rewritten", **dict(item)) for item in self.rewritten),
            *(Change(kind="removed", **dict(item)) for item in self.removed),
            *(item.change() for item in self.added),
            *(item.change() for item in self.renamed),
            *(item.change() for item in self.split),
        ]
        # An entry travels with the change to its file, and does not land without it.
        wordings = {entry.file: {"title": entry.title, "hook": entry.hook} for entry in self.index}
        changed = {name for change in changes for name in change.files}
        changes = [_worded(change, wordings) for change in changes]
        changes += [
            Change(kind="indexed", file=name, title=wording["title"], hook=wording["hook"])
            for name, wording in wordings.items()
            if name not in changed
        ]
        declared = verified([*declared_earlier, *self.declared], shown)
        changes = [change.shown(shown).declaring(declared).with_rules_standing(self.rules_stand) for change in changes]
        changes += [item.change() for item in self.index_edits]
        return Proposal(changes=tuple(changes), conflicts=self.conflicts)


def _worded(change: Change, wordings: Mapping[str, dict[str, str]]) -> Change:
    if change.kind == "split":
        pieces = tuple(piece.but(**wordings.get(piece.file, {})) for piece in change.pieces)
        return change.but(pieces=pieces)
    for name in change.files if change.kind == "renamed" else [change.file]:
        if name in wordings:
            return change.but(**wordings[name])
    return change


def _beside(file: str, name: str) -> str:
    """A bare name stays in the file's subfolder, where its relative links hold."""
    if "/" in name:
        return name
    return posixpath.join(posixpath.dirname(file), name)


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
