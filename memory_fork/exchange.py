"""One turn, as the judge and the writer see it."""

import re
from collections.abc import Sequence

from pydantic import AwareDatetime

from memory_core import secrets
from memory_core.prompts import block
from memory_core.quotes import Said
from memory_core.relay.jobs import Turn
from memory_core.text import clip
from memory_core.values import Value
from memory_fork import requests

_ANSWER_BYTES = 6_000
_READS_OUTSIDE = re.compile(r"Web(?:Fetch|Search)$|mcp__|\w*Mcp")
_FETCHES = re.compile(r"\b(?:curl|wget|Invoke-WebRequest|gh (?:api|issue|pr) )")


class Exchange(Value):
    session: str
    at: AwareDatetime
    said: tuple[Said, ...]
    answer: str
    has_read_outside: bool = False
    # Whether Claude had been told to leave the saving to us.
    was_held_back: bool = False
    attempts: int = 0

    @classmethod
    def of(cls, turn: Turn, session: str, *, was_held_back: bool) -> "Exchange":
        return cls(
            session=session,
            at=turn.at,
            said=tuple(turn.said(session)),
            answer=clip(secrets.mask(turn.answer), _ANSWER_BYTES),
            has_read_outside=any(
                _READS_OUTSIDE.match(call.tool) or _FETCHES.search(call.command) for call in turn.calls
            ),
            was_held_back=was_held_back,
        )

    @property
    def key(self) -> tuple[str, str, AwareDatetime]:
        return self.session, self.typed, self.at

    @property
    def typed(self) -> str:
        return "\n".join(said.text for said in self.said)

    @property
    def asks_to_forget(self) -> bool:
        return requests.asks_to_forget(self.typed)

    @property
    def is_request(self) -> bool:
        return self.asks_to_forget or requests.asks_to_remember(self.typed)


def shown(exchanges: Sequence[Exchange], typed_bytes: int, answer_bytes: int) -> str:
    """The turns as data, sharing the budgets. With no budget for answers, only what the user typed."""
    blocks = []
    for exchange in exchanges:
        blocks += [block("Claude had proposed", said.proposal[-600:]) for said in exchange.said[:1]]
        blocks.append(block("the user typed", clip(exchange.typed, max(1_000, typed_bytes // len(exchanges)))))
        if answer_bytes:
            label = "Claude answered, after reading outside text" if exchange.has_read_outside else "Claude answered"
            blocks.append(block(label, clip(exchange.answer, max(500, answer_bytes // len(exchanges)))))
    return "\n".join(filter(None, blocks))
