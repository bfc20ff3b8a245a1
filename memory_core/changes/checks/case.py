"""One proposed change, with all that a rule may know about it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from memory_core.changes import wording
from memory_core.changes.change import Author, Change
from memory_core.changes.vetoes import Vetoes
from memory_core.claude import quotes
from memory_core.claude.quotes import Said
from memory_core.folder.index import Entry
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot

# What could help: showing the model its mistake, or showing it the file as it is now.
Remedy = Literal["mend", "show", ""]


@dataclass(frozen=True)
class CheckContext:
    """What the rules know besides the folder."""

    author: Author
    said: Sequence[Said] = ()
    instructions: Mapping[str, str] = field(default_factory=dict)
    vetoes: Vetoes = field(default_factory=Vetoes)
    # Which changes are held. "none" is for those that the user has accepted.
    review: Literal["risky", "all", "none"] = "risky"
    has_read_outside: bool = False
    is_asked_to_forget: bool = False


@dataclass(frozen=True)
class Case:
    change: Change
    snapshot: Snapshot
    context: CheckContext
    # How many of the plan's changes name each file.
    uses: Counter[str]
    known: Links
    entries: Mapping[str, Entry]

    @cached_property
    def is_creating(self) -> bool:
        kind = self.change.kind
        is_known = self.change.file in self.snapshot.notes or self.change.file in self.change.bases
        return kind in {"added", "renamed"} or (kind == "merged" and not is_known)

    @cached_property
    def needed(self) -> tuple[str, ...]:
        """The files that must already exist."""
        return self.change.sources if self.is_creating else self.change.files

    @cached_property
    def parts(self) -> list[Note]:
        return [self.snapshot.notes[name] for name in self.needed]

    @cached_property
    def result(self) -> Note:
        text = wording.result(self.change, self.snapshot) if self.change.has_text else ""
        return Note(self.change.file, text)

    @cached_property
    def backing(self) -> tuple[tuple[str, Said], ...]:
        """Each quote that the user really typed, with its message. A message counts once."""
        found = {
            (said.session, said.flat): (quote, said)
            for quote in self.change.quotes
            for said in quotes.sources(quote, self.context.said)
        }
        return tuple(found.values())


# A rule returns its reason, or None. Each may assume that those before it passed.
Rules = tuple[tuple[Callable[[Case], str | None], Remedy], ...]
