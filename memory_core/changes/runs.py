"""The record of a run: what it touched, why, and what it cost."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import AwareDatetime, Field

from memory_core.base.secrets import Masked
from memory_core.base.text import lines, saved_like
from memory_core.base.values import Stored, Value, now
from memory_core.changes.change import Change, Conflict, Unsaved
from memory_core.changes.proof import Printed, Proof
from memory_core.claude.quotes import Said
from memory_core.folder.snapshot import Note

RunKind = Literal[
    "dream",
    "repair",
    "save",
    "lock",
    "forget",
    "undo",
    "redo",
    "legacy",
    "archive",
    "restore",
    "edit",
    "import",
    "move",
    "promote",
    "demote",
    "outside",
]
Action = Literal[
    "merged",
    "merged away",
    "rewritten",
    "removed",
    "added",
    "renamed",
    "renamed away",
    "split",
    "archived",
    "promoted",
    "demoted",
    "restored",
    "reverted",
    "locked",
    "unlocked",
    "links",
    "index",
]
# Each file as it was saved before and after a run. None is absence.
Texts = Mapping[str, tuple[str | None, str | None]]


class Tokens(Value):
    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0

    @property
    def counted(self) -> int:
        """What counts towards the daily cap. Cache reads cost a tenth, and do not."""
        return self.input + self.output + self.cache_write

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(**{name: number + getattr(other, name) for name, number in self})


class Quote(Value):
    text: str
    at: AwareDatetime
    session: str = ""
    # The proposal of Claude's that these words said yes to, if that is what they did.
    agreed: str = ""

    @property
    def said(self) -> Said:
        return Said(text=self.text, at=self.at, session=self.session, proposal=self.agreed)


class PersonalItem(Value):
    """A preference that a run put into the personal file, or took out of it."""

    id: str
    file: str
    # Its lines, and where they stood.
    source: Masked
    place: int | None = None
    # A digest of the memory's own wording then, by which a change of mind is noticed.
    basis: str = ""


class ChangedFile(Value):
    """One file of a run."""

    file: str
    action: Action
    why: str = ""
    # The changes that it belongs to, by number. The files of one change are undone together.
    groups: tuple[int, ...] = ()
    sources: tuple[str, ...] = ()
    quotes: tuple[Quote, ...] = ()
    # What the code showed.
    proof: tuple[Proof, ...] = ()
    errors: tuple[Printed, ...] = Field(default=(), exclude_if=lambda errors: not errors)
    added: int = 0
    removed: int = 0
    # As they were before the run.
    mtime_ns: int | None = None
    mode: int | None = None
    # Its mode after the run, if the run changed that.
    new_mode: int | None = None
    # If set, the run changed the personal file, and left this memory as it was.
    personal: PersonalItem | None = None
    # The memories whose rules the model said still hold after this change.
    rules_stand: tuple[str, ...] = Field(default=(), exclude_if=lambda names: not names)

    @property
    def is_upkeep(self) -> bool:
        return self.action in {"links", "index"}


class Notice(Value):
    what: Masked
    why: Masked


class Mark(Value):
    """How to know an applied change again, should the user undo it."""

    group: int
    mark: str
    label: str


class ClaudesWrite(Value):
    prompt: Masked = ""
    is_subagent: bool = False
    has_read_outside: bool = False


class Run(Stored):
    kind: RunKind
    id: str = ""
    status: Literal["applied", "unchanged", "failed", "preview"] = "unchanged"
    at: AwareDatetime = Field(default_factory=now)
    session: str = ""
    note: str = ""
    files: tuple[ChangedFile, ...] = ()
    held: tuple[Notice, ...] = ()
    refused: tuple[Notice, ...] = ()
    # Files that an undo left alone.
    left: tuple[Notice, ...] = ()
    # Those of them that another program had open, which the next undo tries again.
    left_for_now: tuple[str, ...] | None = None
    tokens: Tokens = Field(default_factory=Tokens)
    # The same tokens, by the model that spent them.
    models: dict[str, Tokens] = Field(default_factory=dict)
    # For a save that Claude wrote itself: the prompt that it followed, which is not a quote.
    by_claude: ClaudesWrite | None = None
    undoes: str = ""
    marks: tuple[Mark, ...] = ()

    @property
    def is_dream(self) -> bool:
        return self.kind in {"dream", "repair"}

    @property
    def is_by_hand(self) -> bool:
        """Whether it only records what the user, or a tool of theirs, did in the folder."""
        return self.kind == "outside" and not self.by_claude

    @property
    def notices(self) -> list[tuple[str, Notice]]:
        kinds = {"held": self.held, "refused": self.refused, "left alone": self.left}
        return [(outcome, notice) for outcome, some in kinds.items() for notice in some]


@dataclass(frozen=True)
class Write:
    """One file's step from `before` to `after`. None is absence."""

    changed: ChangedFile
    before: Note | None
    after: str | None
    # The time to show, when the edit must not make a memory look fresh.
    mtime_ns: int | None = None
    mode: int | None = None
    # The saved text whose BOM and line endings it takes, if not those of `before`. A copy names its original.
    like: str | None = None

    @property
    def name(self) -> str:
        return self.changed.file

    @property
    def texts(self) -> tuple[str | None, str | None]:
        return self.before.saved if self.before else None, self.note.saved if self.note else None

    @cached_property
    def note(self) -> Note | None:
        """The file afterwards. This is where a text gets its BOM and line endings back."""
        if self.after is None:
            return None
        original = self.before.saved if self.before else self.after
        return Note(self.name, saved_like(original if self.like is None else self.like, self.after))

    @property
    def takes_out_a_memory(self) -> bool:
        """By deleting it or by leaving it empty."""
        if self.before is None or self.before.is_index or not self.before.body.strip():
            return False
        return self.note is None or not self.note.body.strip()

    @property
    def record(self) -> ChangedFile:
        old, new = (Counter(lines(text or "")) for text in self.texts)
        facts = {
            "added": (new - old).total(),
            "removed": (old - new).total(),
            "mtime_ns": self.before and self.before.mtime_ns,
            "mode": self.before and self.before.mode,
            "new_mode": self.mode if self.before and self.mode != self.before.mode else None,
        }
        return self.changed.but(**facts)


@dataclass(frozen=True)
class PersonalWrite:
    """The personal file's step from `before` to `after`. An empty text is absence."""

    path: Path
    before: str
    after: str


class ForReview(NamedTuple):
    """Something that only the user can settle. `store/waiting/inbox.py` makes an item of it."""

    subject: Change | Conflict | Unsaved
    reason: str
    quotes: tuple[Quote, ...] = ()
    # If it is a part of a large clean-up: why that is held.
    clean_up: str = ""
    # The held changes that take in its facts.
    needs: tuple[Change, ...] = ()


class Hold(NamedTuple):
    """Why the commit will not let a file be changed unasked."""

    reason: str
    is_clean_up: bool = False


@dataclass(frozen=True)
class Draft:
    """A run that is decided and not yet on disk, with what the commit must know about its source."""

    run: Run
    writes: list[Write]
    personal: PersonalWrite | None = None
    # The user has seen it in review and said yes.
    is_accepted: bool = False
    # The user took it out by their own hand or word, so what leaves is not archived.
    is_wanted_gone: bool = False
    # For an undo or a redo: the kind of the run that it goes back to.
    original_kind: RunKind | None = None
    # Other versions of files, which lost to the folder's own.
    not_taken: Sequence[Note] = ()
    # The draft again, with the changes to these files waiting in review. A source with no such way is refused.
    holding: Callable[[Mapping[str, Hold]], "Draft"] | None = None

    @property
    def texts(self) -> Texts:
        return {write.name: write.texts for write in self.writes}

    @property
    def record(self) -> Run:
        personal = [changed for changed in self.run.files if changed.personal]
        return self.run.but(files=(*(write.record for write in self.writes), *personal))
