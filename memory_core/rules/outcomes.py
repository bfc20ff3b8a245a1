"""What Claude did after a rule fired, read from the transcript afterwards, which costs its next calls nothing."""

from collections.abc import Iterator
from functools import partial
from itertools import dropwhile
from pathlib import Path

from memory_core.claude import transcripts
from memory_core.claude.quotes import Said
from memory_core.claude.transcripts import Answered, Event, Interrupted, Returned, Used
from memory_core.rules import book, matching
from memory_core.rules.book import Fired, Firing, Outcome, Rule
from memory_core.rules.enforcing import MARK, Placed
from memory_core.rules.pattern import Call, Pattern


def up_to_date(placed: Placed, only_in: Path | None = None) -> Fired:
    """The rule's firings, with every outcome that the transcripts show by now."""
    rule = placed.rule
    for firing in rule.fired.latest:
        is_wanted = firing.transcript and (only_in is None or firing.transcript == str(only_in))
        if firing.outcome is None and is_wanted and (found := _outcome(firing, rule.pattern)):
            outcome, instead = found
            conclude = partial(Rule.concluding, call_id=firing.call_id, outcome=outcome, instead=instead)
            book.change_rule(placed.folder, rule.id, conclude)
            rule = conclude(rule)
    return rule.fired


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
    """Up to the end of the turn. A later call that the rule catches is stopped too, and has an outcome of its own."""
    later: list[Call] = []
    is_next = True
    for event in events:
        if isinstance(event, Used) and not _is_beside(event, stopped):
            call = Call(event.tool, event.input, stopped.cwd, event.cwd)
            if is_next and call.repeats(Call(stopped.tool, stopped.input)):
                return "went ahead", ""
            is_next = False
            if not matching.catches(pattern, call):
                later.append(call)
        elif isinstance(event, Said | Interrupted | Answered):
            if not later:
                return "stopped", ""
            instead = next((call for call in later if call.tool == stopped.tool), later[0])
            return "changed course", instead.summary
    return None


def _is_beside(event: Event, call: Used) -> bool:
    """Whether Claude made both calls at once, before it could read the answer to either."""
    return isinstance(event, Used) and bool(call.message) and event.message == call.message
