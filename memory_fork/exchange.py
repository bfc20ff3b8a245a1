"""One turn, as the judge and the writer see it."""

import re
from collections.abc import Sequence

from memory_core.base import secrets
from memory_core.base.text import clip
from memory_core.llm.prompts import block
from memory_core.relay.jobs import ToolCall, Turn
from memory_core.store.queue import Exchange

_ANSWER_BYTES = 6_000
_READS_OUTSIDE = re.compile(r"Web(?:Fetch|Search)$|mcp__|\w*Mcp")
_FETCHES = re.compile(r"\b(?:curl|wget|Invoke-WebRequest|gh (?:api|issue|pr) )")


def exchange_of(turn: Turn, session: str, *, was_held_back: bool) -> Exchange:
    return Exchange(
        session=session,
        at=turn.at,
        said=tuple(turn.said(session)),
        answer=clip(secrets.mask(turn.answer), _ANSWER_BYTES),
        has_read_outside=any(map(reads_outside, turn.calls)),
        was_held_back=was_held_back,
    )


def reads_outside(call: ToolCall) -> bool:
    return not call.has_failed and bool(_READS_OUTSIDE.match(call.tool) or _FETCHES.search(call.command))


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
