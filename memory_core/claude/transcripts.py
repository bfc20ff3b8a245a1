"""Reading Claude Code's transcripts, streamed: what the user said, and the tool calls with their results."""

from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from memory_core.base.patterns import regex
from memory_core.base.text import clip
from memory_core.claude import noted, rows
from memory_core.claude.listener import Listener
from memory_core.claude.quotes import Said
from memory_core.claude.rows import Row
from memory_core.claude.said import INTERRUPTION, REFUSALS

_RESULT_BYTES = 2_000
_FAILED = regex(rb'"is_error": ?true')


class Used(NamedTuple):
    """Claude called a tool."""

    id: str
    tool: str
    input: dict[str, Any]
    cwd: str
    at: datetime | None
    # Calls that Claude made in one breath share this.
    message: str


class Returned(NamedTuple):
    """The result of the call with this id. Of a long one, the text has both ends."""

    id: str
    text: str
    has_failed: bool
    at: datetime | None = None

    @property
    def was_refused_by_user(self) -> bool:
        return self.has_failed and self.text.startswith((REFUSALS[0], INTERRUPTION))


class Interrupted(NamedTuple):
    """The user stopped the turn."""


class Answered(NamedTuple):
    """Claude ended its turn."""


Event = Said | Used | Returned | Interrupted | Answered


def typed_in(conversations: Iterable[Path]) -> list[Said]:
    """What the user said, oldest first. Rows that a forked conversation repeats count once."""
    found: dict[object, Said] = {}
    for conversation in conversations:
        for transcript in with_subagents(conversation):
            for messages in _said_by_line(transcript).values():
                for said in messages:
                    found.setdefault((said.row or said.at, said.text), said)
    return sorted(found.values(), key=lambda said: said.at)


def events_in(transcript: Path, *, with_successes: bool | Collection[str] = False) -> Iterator[Event]:
    """All that happened, in order.

    The results of calls that went well are most of a transcript, so ask for those: all, or only those of some tools.
    """
    said = _said_by_line(transcript)
    tools = () if isinstance(with_successes, bool) else with_successes
    awaited: set[bytes] = set()
    for number, line in enumerate(rows.lines(transcript)):
        if b'"tool_result"' in line:
            answered = {call for call in awaited if call in line}
            awaited -= answered
            is_wanted = with_successes is True or bool(answered) or _FAILED.search(line) is not None
        else:
            is_wanted = b'"assistant"' in line or INTERRUPTION.encode() in line
        if is_wanted and b'"api-request' not in line[:30] and (row := rows.parse(Row, line)):
            for event in _events(row, bool(with_successes)):
                if isinstance(event, Used) and event.tool in tools:
                    awaited.add(f'"{event.id}"'.encode())
                yield event
        yield from said.get(number, ())


def with_subagents(conversation: Path) -> list[Path]:
    return [conversation, *sorted(conversation.with_suffix("").glob("subagents/**/*.jsonl"))]


def is_a_persons(transcript: Path) -> bool:
    """Whether a person typed anything in it. It reads no further than their first message."""
    listener = _listener(transcript)
    for number, line in enumerate(rows.lines(transcript)):
        listener.hear(number, line)
        if listener.heard:
            return True
    return bool(listener.finish())


def working_directory(transcript: Path) -> Path | None:
    """Where the conversation began."""
    for line in rows.lines(transcript):
        if b'"cwd"' in line and (row := rows.parse(Row, line)) and row.cwd:
            return Path(row.cwd)
    return None


def _said_by_line(transcript: Path) -> dict[int, list[Said]]:
    """Words can be taken back at any later line, so they take a pass of their own."""
    listener = _listener(transcript)
    for number, line in enumerate(rows.lines(transcript)):
        listener.hear(number, line)
    heard = listener.finish()
    taken_back = noted.taken_back(listener.session) if heard else set()
    return {number: messages for number, messages in heard.items() if messages[0].row not in taken_back}


def _listener(transcript: Path) -> Listener:
    subagents = next((parent for parent in transcript.parents if parent.name == "subagents"), None)
    session = subagents.parent.name if subagents and transcript.name.startswith("agent-") else transcript.stem
    try:
        return Listener(session, datetime.fromtimestamp(transcript.stat().st_mtime, UTC))
    except OSError:  # It has gone, and has no rows to date.
        return Listener(session, datetime.now(UTC))


def _events(row: Row, with_successes: bool) -> Iterator[Event]:
    if row.type == "assistant":
        for call in row.blocks("tool_use"):
            if isinstance(call.input, dict):
                yield Used(call.id, call.name, call.input, row.cwd or "", row.at, row.message.id or "")
        if row.message.stop_reason == "end_turn" and row.text:
            yield Answered()
    elif row.type == "user":
        for result in row.blocks("tool_result"):
            if result.is_error or with_successes:
                text = clip(rows.text_of(result.content), _RESULT_BYTES)
                yield Returned(result.tool_use_id, text, bool(result.is_error), row.at)
        if row.text.startswith(INTERRUPTION):
            yield Interrupted()
