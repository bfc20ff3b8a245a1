"""What Claude did after a rule fired, read from the transcript afterwards, which costs its next calls nothing."""

from collections.abc import Iterator
from functools import partial
from itertools import dropwhile
from pathlib import Path

from memory_core.claude import transcripts
from memory_core.claude.quotes import Said
from memory_core.claude.transcripts import Answered, Event, Interrupted, Returned, Used
from memory_core.rules import firings, matching, replay
from memory_core.rules.deciding import MARK
from memory_core.rules.firings import Fired, Firing, Firings, Outcome
from memory_core.rules.in_force import Placed
from memory_core.rules.pattern import Call, Pattern


def up_to_date(placed: Placed, only_in: Path | None = None) -> Fired:
    """The rule's firings, with every outcome that the transcripts show by now."""
    record, rule = firings.of(placed.folder), placed.rule
    known = record.load()
    for firing in known.of(rule.id).latest:
        is_wanted = firing.transcript and (only_in is None or firing.transcript == str(only_in))
        if firing.outcome is None and is_wanted and (found := _outcome(firing, rule.pattern)):
            outcome, instead = found
            change = partial(
                Firings.concluding, rule_id=rule.id, call_id=firing.call_id, outcome=outcome, instead=instead
            )
            known = record.update(change)
    return known.of(rule.id)


def _outcome(firing: Firing, pattern: Pattern) -> tuple[Outcome, str] | None:
    def is_earlier(event: Event) -> bool:
        return not (isinstance(event, Used) and event.id == firing.call_id)

    main, *subagents = transcripts.with_subagents(Path(firing.transcript))
    for transcript in subagents if firing.is_subagent else [main]:
        events = dropwhile(is_earlier, transcripts.events_in(transcript))
        stopped = next(events, None)
        if isinstance(stopped, Used) and firing.action == "ask":
            return _after_question(stopped, events)
        if isinstance(stopped, Used):
            return _after_reminder(stopped, events, pattern)
    return None


def _after_question(asked: Used, events: Iterator[Event]) -> tuple[Outcome, str] | None:
    for event in events:
        if isinstance(event, Returned):
            if event.id == asked.id and (event.was_refused_by_user or MARK in event.text):
                return "refused", ""
        elif not _is_beside(event, asked):
            return "allowed", ""
    return None


def _after_reminder(stopped: Used, events: Iterator[Event], pattern: Pattern) -> tuple[Outcome, str] | None:
    """Up to the end of the turn. Claude may look around first, and then go ahead after all."""
    later: list[Call] = []
    for event in events:
        if isinstance(event, Used) and not _is_beside(event, stopped):
            later.append(Call(event.tool, event.input, replay.top_of(event.cwd, "")))
            if matching.catches(pattern, later[-1]):
                return "went ahead", ""
        elif isinstance(event, Said | Interrupted | Answered):
            if not later:
                return "stopped", ""
            instead = next((call for call in later if call.tool in pattern.tools), later[0])
            return "changed course", instead.summary
    return None


def _is_beside(event: Event, call: Used) -> bool:
    """Whether Claude made both calls at once, before it could read the answer to either."""
    return isinstance(event, Used) and bool(call.message) and event.message == call.message
