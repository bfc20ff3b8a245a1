"""What `queue.json` holds, and getting as much as can be got out of one that is damaged."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, Field, model_validator

from memory_core.base import damage, state
from memory_core.base.patterns import regex
from memory_core.base.records import Record
from memory_core.base.text import digest
from memory_core.base.values import Stored, Value, now
from memory_core.claude import requests
from memory_core.claude.error_lines import Failure
from memory_core.claude.quotes import Said

# "again" is a correction that the user had given before.
LessonKind = Literal["update", "remember", "forget", "again"]
_DAMAGED = "the queue file was damaged"
_TYPED_TEXT = regex(r'"text":\s*"((?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+)')


class Exchange(Value):
    """One turn: what was typed, and what Claude did and answered."""

    # The conversation that is to save it, and the process of that one's Claude Code.
    session: str
    host: int = 0
    at: AwareDatetime
    said: tuple[Said, ...]
    answer: str
    previous_answer: str = ""
    # An account of its tool calls, which shows what a finding cost.
    work: str = ""
    # Its failures whose errors another conversation met too, and that no memory has.
    repeated: tuple[Failure, ...] = Field(default=(), exclude_if=lambda failures: not failures)
    # When the turn before it ended. What Claude has written since then belongs to this one.
    began: AwareDatetime | None = None
    # Claude's calls that wrote in the memory folder.
    writes: tuple[str, ...] = ()
    has_read_outside: bool = False
    # Whether Claude had been told to leave the saving to us.
    was_held_back: bool = False
    # False if a program wrote its prompts.
    is_a_persons: bool = True
    # False if Claude Code keeps no transcript of its conversation.
    is_kept: bool = True
    # Set while only its prompt is known: the turn is still running, or never ended.
    prompt_id: str = ""
    # Whether other things may have been said and saved since.
    is_late: bool = False
    attempts: int = 0
    failure: str = ""
    # Whether its last try met a rate limit.
    is_throttled: bool = False
    # What the judge made of it, if a try got that far.
    judged: LessonKind | None = None
    # Its words come from a damaged file. They may be cut short or be anyone's, so the user must look at them.
    is_salvaged: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_earlier_releases(cls, stored: Any) -> Any:
        """0.1.0 kept the answer before a turn only if it was agreed to, and 0.2.0 had no `is_salvaged`."""
        match stored:
            case {"failure": failure} if failure == _DAMAGED:
                return stored | {"is_salvaged": True}
            case {"said": [{"proposal": proposal}, *_]} if "previous_answer" not in stored:
                return stored | {"previous_answer": proposal}
        return stored

    @property
    def key(self) -> tuple[str, str, AwareDatetime]:
        return self.session, self.typed, self.at

    @property
    def id(self) -> str:
        return digest(str(self.key))

    @property
    def typed(self) -> str:
        return "\n".join(said.text for said in self.said)

    @property
    def typed_in(self) -> str:
        """The conversation, which is not `session` once another has taken the turn over."""
        return self.said[0].session if self.said else self.session

    @property
    def asks_to_forget(self) -> bool:
        return self.is_a_persons and requests.asks_to_forget(self.typed)

    @property
    def is_request(self) -> bool:
        """Whether it is one unmistakably."""
        return self.asks_to_forget or (self.is_a_persons and requests.asks_to_remember(self.typed))

    @property
    def may_be_request(self) -> bool:
        return self.is_a_persons and requests.may_be_request(self.typed)

    @property
    def is_owed(self) -> bool:
        """Whether it is a request, as far as anyone has been able to tell."""
        if self.judged is None:
            return self.may_be_request
        return self.judged in {"remember", "forget"}

    @property
    def is_to_forget(self) -> bool:
        return self.judged == "forget" or self.asks_to_forget

    @property
    def asking(self) -> tuple[Said, ...]:
        """A turn can have several messages, of which one asks."""
        return tuple(said for said in self.said if requests.may_be_request(said.text)) or self.said

    @property
    def as_bare_request(self) -> "Exchange":
        """Without all else that was said and done in its turn."""
        return self.but(said=self.asking, answer="", previous_answer="", work="", writes=(), repeated=(), is_kept=False)


class Trouble(Value):
    """Saves that have failed in a row."""

    times: int
    reason: str
    at: AwareDatetime
    # Whether the judge answered, and it was the writer that failed.
    is_writers: bool = False


class Queued(Stored):
    exchanges: tuple[Exchange, ...] = ()
    # The ids of the latest turns and their prompts, so that none is queued again once it has been seen to.
    ended: tuple[str, ...] = ()
    # When each of the latest conversations last ended a turn.
    turn_ends: dict[str, AwareDatetime] = Field(default_factory=dict)
    # For the run of each of the latest saves, when its words were typed.
    said_at: dict[str, AwareDatetime] = Field(default_factory=dict)
    # And the ids of the rows that held them.
    said_in: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    trouble: Trouble | None = None


class QueueFile(Record[Queued]):
    """Damage must not stop saving, nor lose a request that can still be read."""

    def __init__(self, folder: Path) -> None:
        path = state.of_folder(folder, "queue.json")
        super().__init__(path, Queued, salvage=lambda text: Queued(exchanges=tuple(_salvaged(text))))

    def load(self) -> Queued:
        """A damaged file stays as it is until the next update."""
        return self._read()[0]


def _salvaged(text: str) -> Iterator[Exchange]:
    """Each turn that is whole, and of the others the words that were typed."""
    whole = list(damage.whole_parts(Exchange, text))
    yield from whole
    known = {said.text for exchange in whole for said in exchange.said}
    for found in _TYPED_TEXT.finditer(text):
        typed = json.loads(f'"{found[1]}"', strict=False).encode(errors="replace").decode()
        if typed not in known:
            said = (Said(text=typed, at=now()),)
            yield Exchange(
                session="", at=now(), said=said, answer="", failure=_DAMAGED, was_held_back=True, is_salvaged=True
            )
