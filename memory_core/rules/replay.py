"""Running patterns over the project's transcripts, to see what each would have caught."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from memory_core.base.patterns import regex
from memory_core.claude import transcripts
from memory_core.claude.quotes import Said
from memory_core.claude.transcripts import Interrupted, Returned, Used
from memory_core.claude.workspace import Workspace
from memory_core.rules import matching
from memory_core.rules.book import Caught, Replay
from memory_core.rules.enforcing import MARK
from memory_core.rules.pattern import Call, Pattern

BYTES_READ = 200_000_000

# A pattern fires on routine work if the user let this many of its catches pass, and they are this share of all calls.
_ROUTINE_CATCHES = 8
_ROUTINE_SHARE = 0.02
_ROUTINE_WHATEVER_THE_SHARE = 100
# One complaint is about the last few calls, not about everything that a long turn did.
_CALLS_TO_AN_OBJECTION = 5
_OBJECTION = regex(
    r"\b(?:no|not|never|stop|don'?t|didn'?t|shouldn'?t|instead|again|why|wrong|undo|revert|leave|told|avoid"
    r"|nicht|nie|nunca|não|pas|jamais|не|нет|никогда)\b|[不别別]|ないで|禁止",
    re.IGNORECASE,
)


@dataclass
class _Tally:
    pattern: Pattern
    # Each call that it catches, by its id.
    caught: dict[str, Caught] = field(default_factory=dict)
    objected_to: set[str] = field(default_factory=set)
    this_turn: list[str] = field(default_factory=list)

    def end_turn(self, *, with_objection: bool) -> None:
        if with_objection:
            self.objected_to.update(self.this_turn[-_CALLS_TO_AN_OBJECTION:])
        self.this_turn = []

    def latest(self, how_many: int) -> tuple[Caught, ...]:
        examples = [caught.but(was_objected_to=call_id in self.objected_to) for call_id, caught in self.caught.items()]
        examples.sort(key=lambda caught: caught.at or datetime.min.replace(tzinfo=UTC), reverse=True)
        return tuple(examples[:how_many])


def replay(workspace: Workspace, patterns: Sequence[Pattern], examples: int = 5) -> list[Replay]:
    """One pass over the newest transcripts, subagents' included, for all the patterns."""
    tallies = [_Tally(pattern) for pattern in patterns]
    seen: set[str] = set()
    budget = BYTES_READ
    is_partial = False
    for conversation in workspace.conversations() if patterns else ():
        if budget <= 0:
            is_partial = True
            break
        for transcript in transcripts.with_subagents(conversation):
            _read(transcript, conversation.stem, tallies, seen, str(workspace.top or ""))
            with suppress(OSError):
                budget -= transcript.stat().st_size
    return [
        Replay(
            calls=len(seen),
            caught=len(tally.caught),
            objected_to=len(tally.objected_to & tally.caught.keys()),
            examples=tally.latest(examples),
            is_partial=is_partial,
        )
        for tally in tallies
    ]


def is_routine(found: Replay) -> bool:
    let_pass = found.caught - found.objected_to
    if let_pass >= _ROUTINE_WHATEVER_THE_SHARE:
        return True
    return let_pass >= _ROUTINE_CATCHES and let_pass > found.calls * _ROUTINE_SHARE


def _read(transcript: Path, session: str, tallies: Sequence[_Tally], seen: set[str], project: str) -> None:
    for event in transcripts.events_in(transcript):
        # A forked conversation repeats the calls of the one that it came from.
        if isinstance(event, Used) and event.id not in seen:
            call_id = event.id or str(len(seen))
            seen.add(call_id)
            call = Call(event.tool, event.input, project or event.cwd, event.cwd)
            for tally in tallies:
                if matching.catches(tally.pattern, call):
                    tally.caught[call_id] = Caught(at=event.at, call=call.summary, session=session)
                    tally.this_turn.append(call_id)
        elif isinstance(event, Returned) and (event.was_refused_by_user or MARK in event.text):
            for tally in tallies:
                tally.objected_to.add(event.id)
        elif isinstance(event, Said | Interrupted):
            is_objection = isinstance(event, Interrupted) or bool(_OBJECTION.search(event.text[:2_000]))
            for tally in tallies:
                tally.end_turn(with_objection=is_objection)
    for tally in tallies:
        tally.end_turn(with_objection=False)
