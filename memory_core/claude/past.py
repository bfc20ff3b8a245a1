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
        calls: dict[str, tuple[datetime, Call]] = {}
        for event in transcripts.events_in(transcript, with_successes=error_lines.TOOLS):
            if isinstance(event, Said) and self._is_new((event.row or event.at, event.text)):
                said.append(event)
            elif isinstance(event, Used) and self._is_new((event.id, event.at)):
                subject = event.input.get("command") or event.input.get("skill") or event.input.get("file_path") or ""
                # Until its result comes, nobody has seen a command work.
                call = Call(
                    tool=event.tool,
                    command=str(subject)[:_COMMAND_CHARACTERS],
                    has_failed=event.tool in error_lines.TOOLS,
                )
                calls[event.id] = event.at or _UNDATED, call
            elif isinstance(event, Returned) and event.id in calls:
                at, call = calls[event.id]
                calls[event.id] = at, Call.of(call.tool, call.command, event.text, has_failed=event.has_failed)
        return list(calls.values())

    def _is_new(self, row: object) -> bool:
        is_new = row not in self._met
        self._met.add(row)
        return is_new
