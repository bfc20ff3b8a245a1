"""Rules on the screen: an offer with Remind, Ask and No, and what came of a rule's firings."""

from collections.abc import Sequence

from memory_core.actions import rules
from memory_core.actions.rules import Listed
from memory_core.base.text import count, one_line
from memory_core.claude.workspace import Workspace
from memory_core.rules import book, wording
from memory_core.rules.book import Choice, Firing
from memory_core.rules.enforcing import Placed
from memory_core.screen.buttons import Outcome
from memory_core.screen.view import Button, Press, Row, Verb, line, row

_LONGEST_LABEL = 90
_BUTTONS: dict[str, Verb] = {"Remind": "remind", "Ask": "ask", "No": "decline"}
_MEANINGS: dict[Verb | None, Choice] = {"remind": "remind", "ask": "ask", "decline": "no"}
_FIRINGS_SHOWN = 3
_OUTCOMES: dict[book.Outcome, str] = {
    "changed course": "Claude changed course",
    "stopped": "Claude made no further call",
    "went ahead": "Claude went ahead",
    "allowed": "it was allowed",
    "refused": "it was refused",
}


def band_rows(workspace: Workspace) -> list[Row]:
    """The latest offer. The next takes its place once it is answered."""
    offers = rules.waiting(workspace)
    if not offers:
        return []
    rule = offers[-1].rule
    at = Press(folder=str(workspace.folder), id=rule.id, slot="notice")
    # A rule that is too long for the band is answered in the pane, where all of it can be read.
    label, answers = rule.pattern.label, buttons(at)
    if len(label) > _LONGEST_LABEL:
        label, answers = f"some {rule.pattern.tool} calls", []
    kind = "Wider rule" if rule.widens else "Rule"
    text = f"{kind} for {rule.memory}: stop {one_line(label)}? {wording.would_have(rule.replay)}"
    if rule.is_suspended:
        text = f"{rule.memory} has changed, so its rule is suspended. Still stop {one_line(label)}?"
    if len(offers) > 1:
        text += f" ({count(len(offers) - 1, 'more waits', 'more wait')}.)"
    opener = Button(key="rule-open", label="Open", press=at.but(page="held"))
    return [line(text, "suggestion"), row(opener, *answers, Button(key="rule-hide", label="Hide"))]


def buttons(at: Press) -> list[Button]:
    """They have no hot keys, so that no stray letter switches a rule on."""
    where = at.page or "band"
    return [Button(key=f"{where}-{verb}", label=label, press=at.but(verb=verb)) for label, verb in _BUTTONS.items()]


def answer(workspace: Workspace, press: Press) -> Outcome:
    rule = rules.answer(workspace, press.id, _MEANINGS[press.verb])
    return Outcome(notices=[wording.answered(rule)])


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
