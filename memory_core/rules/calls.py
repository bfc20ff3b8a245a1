"""Reading tool calls out of Claude Code's transcripts, with how each was answered and what the user typed between."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

# How Claude Code words the result of a call that the user turned down or interrupted.
_REFUSALS = (b"The user doesn't want to proceed", b"[Request interrupted by user")


@dataclass(frozen=True)
class Used:
    id: str
    tool: str
    input: dict[str, Any]
    cwd: str
    at: datetime | None
    # Calls that Claude made in one breath share this.
    message: str


@dataclass(frozen=True)
class Failed:
    id: str
    was_refused_by_user: bool
    text: str


@dataclass(frozen=True)
class Prompted:
    text: str


@dataclass(frozen=True)
class Answered:
    """Claude ended its turn."""


Event = Used | Failed | Prompted | Answered


def with_subagents(transcript: Path) -> list[Path]:
    return [transcript, *sorted(transcript.with_suffix("").glob("subagents/**/*.jsonl"))]


def events_in(transcript: Path) -> Iterator[Event]:
    try:
        with transcript.open("rb", buffering=1 << 20) as file:
            for line in file:
                # Results are most of a transcript, and searching is far cheaper than parsing.
                if b'"tool_result"' in line and b'"is_error":true' not in line and b'"is_error": true' not in line:
                    continue
                yield from _events(line)
    except OSError:  # Claude Code deletes old transcripts when it likes.
        return


def _events(line: bytes) -> Iterator[Event]:
    try:
        row = json.loads(line.decode("utf-8-sig", errors="replace"))
        message = row["message"]
        content = message["content"]
    except (ValueError, KeyError, TypeError, RecursionError):  # Another kind of row, or a half-written one.
        return
    if not isinstance(content, list):
        content = [{"type": "text", "text": content}]
    for part in content:
        match row.get("type"), part:
            case "assistant", {"type": "tool_use", "name": str(tool), "input": dict(given)}:
                cwd = str(row.get("cwd") or "")
                yield Used(str(part.get("id") or ""), tool, given, cwd, _time(row), str(message.get("id") or ""))
            case "user", {"type": "tool_result", "is_error": True, "tool_use_id": str(call_id)}:
                yield Failed(call_id, any(words in line for words in _REFUSALS), str(part.get("content"))[:2_000])
            case "user", {"type": "text", "text": str(text)} if not row.get("isMeta"):
                if not row.get("isCompactSummary"):
                    yield Prompted(text)
            case "assistant", {"type": "text"} if message.get("stop_reason") == "end_turn":
                yield Answered()


def _time(row: dict[str, Any]) -> datetime | None:
    try:
        at = datetime.fromisoformat(row["timestamp"])
    except (KeyError, TypeError, ValueError):
        return None
    return at.replace(tzinfo=at.tzinfo or UTC)
