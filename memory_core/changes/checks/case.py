"""One proposed change, with all that a check may know about it, and the verdict on it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from memory_core.base.text import new_lines
from memory_core.changes import wording
from memory_core.changes.change import Author, Change, Piece
from memory_core.changes.forgotten import Forgotten, Likeness, statements_of
from memory_core.changes.runs import Quote
from memory_core.changes.vetoes import Vetoes
from memory_core.claude import quotes
from memory_core.claude.quotes import Said
from memory_core.folder.frontmatter import is_true
from memory_core.folder.index import Entry
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot

# What could help: showing the model its mistake, or showing it the file as it is now.
Remedy = Literal["mend", "show", ""]


@dataclass(frozen=True)
class CheckContext:
    """What the checks know besides the folder."""

    author: Author
    said: Sequence[Said] = ()
    instructions: Mapping[str, str] = field(default_factory=dict)
    vetoes: Vetoes = field(default_factory=Vetoes)
    # Which changes are held. "none" is for those that the user has accepted.
    review: Literal["risky", "all", "none"] = "risky"
    has_read_outside: bool = False
    is_asked_to_forget: bool = False
    # Whether a person wrote the prompts. A program's prompt is not the user's word.
    is_attended: bool = True
    # The memories that were too long to show whole.
    shown_in_part: Collection[str] = ()
    # Whether a change takes out what was said or written after the words behind it.
    is_overtaken: Callable[[Change, Snapshot], bool] | None = None


@dataclass(frozen=True)
class Case:
    change: Change
    snapshot: Snapshot
    context: CheckContext
    # The plan's other changes that name one of its files.
    clashing: Sequence[Change]
    known: Links
    entries: Mapping[str, Entry]
    # Every change of its plan.
    plan: Sequence[Change]

    @property
    def is_claudes(self) -> bool:
        return self.context.author == "claude"

    @property
    def is_dreamt(self) -> bool:
        return self.context.author == "dream"

    @cached_property
    def created(self) -> tuple[str, ...]:
        """The files that must not exist yet."""
        change = self.change
        if change.kind == "split":
            return change.files[1:]
        is_known = change.file in self.snapshot.notes or change.file in change.bases
        if change.kind in {"added", "renamed"} or (change.kind == "merged" and not is_known):
            return (change.file,)
        return ()

    @cached_property
    def needed(self) -> tuple[str, ...]:
        """The files that must already exist."""
        if self.change.kind == "index_edited":
            return (wording.index_holding(self.change.edits[0], self.snapshot),)
        return tuple(name for name in self.change.files if name not in self.created)

    @cached_property
    def parts(self) -> list[Note]:
        return [self.snapshot.notes[name] for name in self.needed]

    @cached_property
    def results(self) -> list[Note]:
        texts = wording.results(self.change, self.snapshot, self.context.author)
        return [Note(name, text) for name, text in texts.items()]

    @cached_property
    def result_text(self) -> str:
        return "\n".join(note.text for note in self.results)

    @cached_property
    def result_body(self) -> str:
        return "\n".join(note.body for note in self.results)

    @cached_property
    def new_lines(self) -> list[str]:
        """What it writes that its files did not say."""
        earlier = [part.text for part in self.parts]
        return [line for note in self.results for line in new_lines(note.text, earlier)]

    @cached_property
    def entry_words(self) -> str:
        worded: list[Change | Piece] = [self.change, *self.change.pieces]
        return "\n".join(f"{each.title}\n{each.hook}" for each in worded)

    @cached_property
    def backing(self) -> tuple[tuple[str, Said], ...]:
        """Each quote that the user really typed, with its message. A message counts once."""
        if not self.context.is_attended:
            return ()
        found = {
            (said.session, said.flat): (quote, said)
            for quote in self.change.quotes
            for said in quotes.sources(quote, self.context.said)
        }
        return tuple(found.values())

    @cached_property
    def likeness_to_forgotten(self) -> Likeness:
        """How much it brings back what the user had forgotten, and has not said again since."""
        stones = self.context.vetoes.forgotten
        if not stones:
            return ""
        # Claude's own write has no quotes, so any of the turn's prompts may back it.
        prompts = self.context.said if self.is_claudes and self.context.is_attended else ()
        echoes = Forgotten(stones if prompts else ())
        said_again = {stone for said in prompts for stone in echoes.echoed_in(said.text) if said.at > stone.at}
        quoted_at = [said.at for _, said in self.backing]
        standing = [stone for stone in stones if stone not in said_again and all(at <= stone.at for at in quoted_at)]
        written = "\n".join([self.entry_words, *map(statements_of, self.results)])
        return Forgotten(standing, self.snapshot).in_text(written, before="\n".join(map(statements_of, self.parts)))


@dataclass(frozen=True)
class Verdict:
    change: Change
    outcome: Literal["applied", "held", "refused"]
    reason: str = ""
    remedy: Remedy = ""
    # Those of its quotes that the user really typed.
    quotes: tuple[Quote, ...] = ()
    # If it is held as a part of a large clean-up: why that is held.
    clean_up: str = ""
    # The held changes that take in its facts.
    needs: tuple[Change, ...] = ()


def is_pinned(note: Note) -> bool:
    return is_true(note.header.get("pinned"))
