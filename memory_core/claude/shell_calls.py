"""When Claude's shell was running. What changes in the memory folder at such a time is Claude's doing."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from memory_core.claude.workspace import Workspace

TOOLS = {"Bash", "PowerShell", "Monitor"}
# Claude Code ends a command by then, so one that has no result is no longer running.
_LONGEST = timedelta(minutes=10)
# A file's clock ticks more coarsely than the one that dates the rows.
_TICK = timedelta(milliseconds=20)


class ShellCall(NamedTuple):
    session: str
    command: str
    began: datetime
    ended: datetime
    # It went on after its result, for nobody knows how long.
    is_in_background: bool = False

    def was_running_at(self, at: datetime) -> bool:
        return self.began - _TICK <= at <= self.ended


def since(workspace: Workspace, at: datetime) -> list[ShellCall]:
    """Those of the project's conversations, and of their subagents, that may have run after this time."""
    from memory_core.claude import transcripts  # After most turns nothing has changed, and none is read.

    found: list[ShellCall] = []
    for conversation in workspace.conversations():
        # A subagent works on while its conversation's own transcript stands still.
        if _written_at(conversation) < at - timedelta(days=1):
            break
        for transcript in transcripts.with_subagents(conversation):
            if _written_at(transcript) >= at:
                found += _calls(transcript, conversation.stem)
    return [call for call in found if call.ended >= at or call.is_in_background]


def _calls(transcript: Path, session: str) -> Iterator[ShellCall]:
    from memory_core.claude.transcripts import Returned, Used, events_in

    used: dict[str, Used] = {}
    ended: dict[str, datetime | None] = {}
    for event in events_in(transcript, with_successes=True):
        if isinstance(event, Used) and event.tool in TOOLS:
            used[event.id] = event
        elif isinstance(event, Returned) and event.id in used:
            ended[event.id] = event.at
    for call in used.values():
        if call.at:
            is_in_background = call.tool == "Monitor" or bool(call.input.get("run_in_background"))
            command = str(call.input.get("command", ""))
            yield ShellCall(session, command, call.at, ended.get(call.id) or call.at + _LONGEST, is_in_background)


def _written_at(transcript: Path) -> datetime:
    try:
        return datetime.fromtimestamp(transcript.stat().st_mtime, UTC)
    except FileNotFoundError:
        return datetime.fromtimestamp(0, UTC)
