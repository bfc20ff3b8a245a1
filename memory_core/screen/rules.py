"""What came of a rule's firings, in words."""

from collections.abc import Sequence

from memory_core.actions.rules import Listed
from memory_core.rules.book import Firing, Outcome
from memory_core.rules.enforcing import Placed

_FIRINGS_SHOWN = 3
_OUTCOMES: dict[Outcome, str] = {
    "changed course": "Claude changed course",
    "stopped": "Claude made no further call",
    "went ahead": "Claude went ahead",
    "allowed": "it was allowed",
    "refused": "it was refused",
}


def history(listed: Listed) -> list[str]:
    fired = listed.fired
    if not fired.times:
        return ["It has not fired."]
    tallies = [
        f"{words} {_times(fired.outcomes[outcome])}"
        for outcome, words in _OUTCOMES.items()
        if outcome in fired.outcomes
    ]
    summary = f"It fired {_times(fired.times)}"
    if tallies:
        summary += f": {', '.join(tallies)}"
    return [f"{summary}.", *(f"  {_firing(firing)}" for firing in reversed(fired.latest[-_FIRINGS_SHOWN:]))]


def story(everything: Sequence[Listed]) -> list[str]:
    """For `why` and a memory's page. Nothing, if the memory has no rule."""
    rows = []
    for listed in everything:
        rule = listed.placed.rule
        if rule.is_on:
            rows.append(f"Rule {rule.id} ({action_of(listed.placed)}): {rule.pattern.label}")
            rows += [f"  {row}" for row in history(listed)]
        elif rule.is_suspended:
            rows.append(f"Rule {rule.id} is suspended until you answer it in review: {rule.pattern.label}")
        else:
            rows.append(f"Rule {rule.id} waits for your answer in review: {rule.pattern.label}")
    return rows


def action_of(placed: Placed) -> str:
    if placed.promoted_words:
        return f"{placed.rule.answer}, in every project"
    return placed.rule.answer


def _firing(firing: Firing) -> str:
    row = f"{firing.at.astimezone():%Y-%m-%d}  {firing.call}"
    if firing.is_subagent:
        row += " (a subagent)"
    if firing.instead:
        return f"{row} → {firing.instead}"
    if firing.outcome:
        return f"{row} → {_OUTCOMES[firing.outcome]}"
    return row


def _times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")
