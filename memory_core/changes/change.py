"""What a model proposes, in the one form that both halves check, hold and apply."""

from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import Field

from memory_core.base.secrets import Masked, mask
from memory_core.base.text import digest, one_line
from memory_core.base.values import Value
from memory_core.changes.declarations import Traits
from memory_core.changes.proof import Printed, Proof
from memory_core.claude import quotes
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note

# "indexed" words one file's entry. "index_edited" replaces any text of the index.
Kind = Literal["merged", "rewritten", "removed", "added", "renamed", "split", "indexed", "index_edited"]
# "claude" is a Write or an Edit of Claude's own, whose content is the whole file.
# "import" is another machine's or an old folder's version of a file, which the user takes or leaves as it is.
Author = Literal["dream", "save", "claude", "import"]


class Edit(Value):
    old: str
    new: str


class Piece(Value):
    """One of the files that a split results in."""

    file: str
    content: str
    title: str = ""
    hook: str = ""


class Change(Value):
    kind: Kind
    # The file that results, or that is removed or split.
    file: str
    # The files that go: those merged in, or the name before a rename.
    sources: tuple[str, ...] = ()
    content: str | None = None
    edits: tuple[Edit, ...] = ()
    pieces: tuple[Piece, ...] = ()
    # What the model says that it leaves out on purpose.
    dropped: tuple[Masked, ...] = ()
    quotes: tuple[Masked, ...] = ()
    why: Masked = ""
    # The wording of the file's index entry.
    title: str = ""
    hook: str = ""
    # Digests of its files as the model was shown them.
    bases: dict[str, str] = Field(default_factory=dict)
    # What the model said that those files are, as far as their texts bore it out.
    declared: dict[str, Traits] = Field(default_factory=dict)
    proof: tuple[Proof, ...] = ()
    # If the model had looked at the code: the passages of the look-ups that the new text repeats.
    copied: tuple[Masked, ...] | None = None
    errors: tuple[Printed, ...] = ()
    # If the model had been shown what calls printed: the commands in the new text that were not seen to work.
    untried: tuple[Masked, ...] | None = None
    # Whether it was learnt from earlier conversations, of which two must back it.
    is_from_history: bool = False
    # The memories whose rules the model says still hold after it.
    rules_stand: tuple[str, ...] = ()
    # For another folder's version of a file: its permissions there.
    mode: int | None = None

    @classmethod
    def of_index_edit(cls, old: str, new: str, why: str = "", quote: str = "") -> "Change":
        quoted = (quote,) if quote else ()
        return cls(kind="index_edited", file=INDEX, edits=(Edit(old=old, new=new),), why=why, quotes=quoted)

    @classmethod
    def of_claudes_write(cls, name: str, content: str, notes: Mapping[str, Note]) -> "Change":
        """`content` is all that the file is to hold, and `notes` the folder that it was worked out from."""
        kind: Kind = "rewritten" if name in notes else "added"
        return cls(kind=kind, file=name, content=content).shown(notes)

    @property
    def files(self) -> tuple[str, ...]:
        others = [piece.file for piece in self.pieces if piece.file != self.file]
        return (self.file, *self.sources, *others)

    @property
    def departing(self) -> tuple[str, ...]:
        """The files that are gone afterwards."""
        if self.kind == "removed":
            return (self.file,)
        return tuple(self.moves)

    @property
    def moves(self) -> dict[str, str]:
        """Where the pointers to each departing file are to lead."""
        if self.pieces and all(piece.file != self.file for piece in self.pieces):
            return {self.file: self.pieces[0].file}
        return dict.fromkeys(self.sources, self.file)

    @property
    def has_text(self) -> bool:
        return self.kind in {"merged", "rewritten", "added", "split"}

    @property
    def new_text(self) -> str:
        """Everything that it would put in a file."""
        texts = [self.content or ""]
        texts += [edit.new for edit in self.edits]
        texts += [piece.content for piece in self.pieces]
        return "\n".join(texts)

    @property
    def label(self) -> str:
        return _LABELS[self.kind].format(
            file=self.file,
            sources=", ".join(self.sources),
            pieces=", ".join(piece.file for piece in self.pieces),
            old=one_line(mask(self.edits[0].old), 50) if self.edits else "",
        )

    def shown(self, notes: Mapping[str, Note]) -> "Change":
        bases = {name: notes[name].digest for name in self.files if name in notes}
        return self.but(bases=bases)

    def declaring(self, declared: Mapping[str, Traits]) -> "Change":
        return self.but(declared={name: declared[name] for name in self.files if name in declared})

    def with_rules_standing(self, listed: Sequence[str]) -> "Change":
        """A removal keeps the whole list, which may name the duplicate that stays."""
        names = tuple(name for name in listed if name == self.file or self.kind == "removed")
        return self.but(rules_stand=names)

    def is_record(self, name: str) -> bool:
        return "record" in self.declared.get(name, ())

    def mark(self, author: Author) -> str:
        """Equal for two proposals of the same thing, so that one turned down is known again.

        A dream words a change differently each time, so its files and their state stand for it.
        A save is known by the words behind it: a later correction of the same file is a new one.
        """
        if self.kind == "index_edited":
            return digest(f"{self.kind}{quotes.flatten(self.edits[0].old + str(self.quotes))}")
        if self.kind == "indexed" and not self.bases:
            return digest(f"{self.kind}{self.file}{quotes.flatten(self.title + self.hook)}")
        if author != "dream":
            return digest(f"{self.kind}{self.file}{self.bases}{quotes.flatten(self.new_text + str(self.quotes))}")
        if self.kind == "added":
            evidence = [*self.quotes, *(each.text for each in self.errors)]
            return digest(f"added{sorted(map(quotes.flatten, evidence)) or self.file}")
        return digest(f"{self.kind}{sorted(self.bases.items()) or self.file}")


_LABELS = {
    "merged": "merge {sources} into {file}",
    "rewritten": "rewrite {file}",
    "removed": "remove {file}",
    "added": "add {file}",
    "renamed": "rename {sources} to {file}",
    "split": "split {file} into {pieces}",
    "indexed": "reword the index entry of {file}",
    "index_edited": "edit “{old}” in {file}",
}


class Conflict(Value):
    """A question that only the user can settle."""

    files: tuple[Masked, ...]
    why: Masked = ""
    # How much harm the wrong answer does. Among equals, the one that a plan lists first is worse.
    severity: Literal["high", "medium", "low"] = "medium"

    @property
    def label(self) -> str:
        return f"conflict: {' and '.join(self.files)}"

    def mark(self, notes: Mapping[str, Note]) -> str:
        return digest(str([(name, name in notes and notes[name].digest) for name in sorted(self.files)]))


class Unsaved(Value):
    """A request that could not be saved, in the user's own words."""

    words: Masked
    # Saving a request to forget would do the opposite of what was asked.
    is_to_forget: bool = False

    @property
    def files(self) -> tuple[str, ...]:
        return ()

    @property
    def label(self) -> str:
        return f"your request: “{one_line(self.words, 80)}”"


class Proposal(Value):
    changes: tuple[Change, ...] = ()
    conflicts: tuple[Conflict, ...] = ()

    def __add__(self, other: "Proposal") -> "Proposal":
        return Proposal(changes=self.changes + other.changes, conflicts=self.conflicts + other.conflicts)
