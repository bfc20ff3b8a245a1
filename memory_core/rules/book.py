"""A folder's rules, and what the user said to each.

The book is kept outside the memory folder, so that a folder which is cloned or synced cannot switch a rule on.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, Field

from memory_core.base import state
from memory_core.base.errors import FolderError
from memory_core.base.records import Record, parse
from memory_core.base.text import digest
from memory_core.base.values import Stored, Value, now
from memory_core.rules import places
from memory_core.rules.pattern import Pattern

Action = Literal["remind", "ask"]
Choice = Literal["remind", "ask", "no"]
# Only the user moves a rule out of "offered". One that they declined or removed is kept, so as not to be offered again.
Answer = Literal["offered", "remind", "ask", "no"]


class Caught(Value):
    at: AwareDatetime | None = None
    call: str
    was_objected_to: bool = False


class Replay(Value):
    """What a pattern would have done in the project's transcripts."""

    calls: int = 0
    caught: int = 0
    objected_to: int = 0
    # The latest few.
    examples: tuple[Caught, ...] = ()
    # Whether older transcripts went unread for their size.
    is_partial: bool = False


class Rule(Value):
    id: str
    memory: str
    pattern: Pattern
    answer: Answer = "offered"
    at: AwareDatetime = Field(default_factory=now)
    replay: Replay | None = None
    # The last run of the folder that it has been followed through, and its memory's earlier names.
    followed_to: str = ""
    former: tuple[str, ...] = ()
    # Whether a run took its memory away. A new memory of the same name does not inherit the rule.
    has_ended: bool = False
    # A digest of its memory's text, by which a file that was renamed by hand is known again.
    fingerprint: str = ""

    @property
    def is_on(self) -> bool:
        return self.answer in {"remind", "ask"}

    def but(self, **changed: Any) -> "Rule":
        return self.model_copy(update=changed)


class Book(Stored):
    rules: tuple[Rule, ...] = ()

    def adding(self, *new: Rule) -> "Book":
        """A rule takes the place of the one with its id."""
        return Book(rules=tuple({rule.id: rule for rule in [*self.rules, *new]}.values()))

    def without(self, ids: Collection[str]) -> "Book":
        return Book(rules=tuple(rule for rule in self.rules if rule.id not in ids))


class Hooked(Stored):
    """The tools that have a rule or an offer in any folder. The relay reads this as it starts, and hooks no others."""

    tools: tuple[str, ...] = ()


def new_id(folder: Path, memory: str, pattern: Pattern) -> str:
    """The letter tells it from a held change's id in `review`."""
    return "r" + digest(f"{folder.resolve()}\n{memory}\n{pattern.key}\n{now()}")[:7]


def of(folder: Path) -> Record[Book]:
    return Record(places.book(folder), Book)


def hooked() -> Record[Hooked]:
    return Record(state.directory() / "rule-tools.json", Hooked)


def update(folder: Path, change: Callable[[Book], Book]) -> Book:
    book = of(folder).update(change)
    publish_tools()
    return book


def publish_tools() -> None:
    hooked().update(lambda _: Hooked(tools=_tools_in_every_book()))


def _tools_in_every_book() -> tuple[str, ...]:
    tools: set[str] = set()
    for path in state.directory().glob(f"folders/*/{places.BOOK}"):
        with suppress(FolderError, OSError):  # It is reported in its own project.
            for rule in parse(Book, path.read_bytes(), path).rules:
                if rule.answer != "no" and not rule.has_ended:
                    tools.update(rule.pattern.tools)
                    if rule.pattern.covers_shell_edits:
                        tools.add("Bash")
    return tuple(sorted(tools))
