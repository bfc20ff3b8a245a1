"""What a model proposes, in the one form that both halves check, hold and apply."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from memory_core.base.secrets import Masked
from memory_core.base.text import digest
from memory_core.base.values import Value
from memory_core.claude import quotes
from memory_core.folder.snapshot import Note

Kind = Literal["merged", "rewritten", "removed", "added", "renamed", "indexed"]
Author = Literal["dream", "save"]


class Edit(Value):
    old: str
    new: str


class Change(Value):
    kind: Kind
    # The file that results, or that is removed.
    file: str
    # The files that go: those merged in, or the name before a rename.
    sources: tuple[str, ...] = ()
    content: str | None = None
    edits: tuple[Edit, ...] = ()
    dropped: tuple[Masked, ...] = ()
    quotes: tuple[Masked, ...] = ()
    why: Masked = ""
    # The wording of the file's index entry.
    title: str = ""
    hook: str = ""
    # Digests of its files as the model was shown them.
    bases: dict[str, str] = Field(default_factory=dict)

    @property
    def files(self) -> tuple[str, ...]:
        return (self.file, *self.sources)

    @property
    def departing(self) -> tuple[str, ...]:
        return (self.file,) if self.kind == "removed" else self.sources

    @property
    def has_text(self) -> bool:
        return self.kind in {"merged", "rewritten", "added"}

    @property
    def new_text(self) -> str:
        """Everything that it would put in a memory."""
        return "\n".join([self.content or "", *(edit.new for edit in self.edits)])

    @property
    def label(self) -> str:
        return _LABELS[self.kind].format(file=self.file, sources=", ".join(self.sources))

    def shown(self, notes: Mapping[str, Note]) -> "Change":
        bases = {name: notes[name].digest for name in self.files if name in notes}
        return self.model_copy(update={"bases": bases})

    def mark(self, author: Author) -> str:
        """Equal for two proposals of the same thing, so that one turned down is known again.

        A dream words a change differently each time, so its files and their state stand for it.
        A save is known by the words behind it: a later correction of the same file is a new one.
        """
        if author == "save":
            return digest(f"{self.kind}{self.file}{self.bases}{quotes.flatten(self.new_text + str(self.quotes))}")
        if self.kind == "added":
            return digest(f"added{sorted(map(quotes.flatten, self.quotes)) or self.file}")
        return digest(f"{self.kind}{sorted(self.bases.items()) or self.file}")


_LABELS = {
    "merged": "merge {sources} into {file}",
    "rewritten": "rewrite {file}",
    "removed": "remove {file}",
    "added": "add {file}",
    "renamed": "rename {sources} to {file}",
    "indexed": "reword the index entry of {file}",
}


class Conflict(Value):
    """A question that only the user can settle."""

    files: tuple[Masked, ...]
    why: Masked = ""

    @property
    def label(self) -> str:
        return f"conflict: {' and '.join(self.files)}"

    def mark(self, notes: Mapping[str, Note]) -> str:
        return digest(str([(name, name in notes and notes[name].digest) for name in sorted(self.files)]))


class Proposal(Value):
    changes: tuple[Change, ...] = ()
    conflicts: tuple[Conflict, ...] = ()

    def __add__(self, other: "Proposal") -> "Proposal":
        return Proposal(changes=self.changes + other.changes, conflicts=self.conflicts + other.conflicts)
