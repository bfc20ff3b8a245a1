"""What an earlier conversation can teach: the user's words, the calls that went wrong, and the commands that worked."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from memory_core.claude import error_lines, transcripts
from memory_core.claude.error_lines import Call, Failure
from memory_core.claude.quotes import Said
from memory_core.claude.transcripts import Returned, Used

_COMMAND_CHARACTERS = 1_000
_UNDATED = datetime.fromtimestamp(0, UTC)


@dataclass
class Conversation:
    said: list[Said] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    worked: set[str] = field(default_factory=set)
    # The keys of the lines that passing tests printed.
    harmless: set[str] = field(default_factory=set)


class Reader:
    """A forked conversation repeats its parent's rows. Each counts once, in whichever is read first."""

    def __init__(self) -> None:
        self._met: set[object] = set()

    def read(self, path: Path) -> Conversation:
        """Its subagents' calls are its own."""
        conversation = Conversation()
        for transcript in transcripts.with_subagents(path):
            calls = self._calls(transcript, conversation.said)
            conversation.failures += error_lines.failures_among(calls, path.stem)
            conversation.worked.update(call.command for _, call in calls if call.is_a_command_that_worked)
            conversation.harmless.update(error_lines.key(line) for _, call in calls for line in call.harmless)
        conversation.said.sort(key=lambda said: said.at)
        return conversation

    def _calls(self, transcript: Path, said: list[Said]) -> list[tuple[datetime, Call]]:
        calls = []
        waiting: dict[str, Used] = {}
        for event in transcripts.events_in(transcript, with_successes=True):
            if isinstance(event, Said) and self._is_new((event.row or event.at, event.text)):
                said.append(event)
            elif isinstance(event, Used) and self._is_new((event.id, event.at)):
                waiting[event.id] = event
            elif isinstance(event, Returned) and (used := waiting.pop(event.id, None)):
                subject = used.input.get("command") or used.input.get("skill") or used.input.get("file_path") or ""
                call = Call.of(used.tool, str(subject)[:_COMMAND_CHARACTERS], event.text, has_failed=event.has_failed)
                calls.append((used.at or _UNDATED, call))
        return calls

    def _is_new(self, row: object) -> bool:
        is_new = row not in self._met
        self._met.add(row)
        return is_new
