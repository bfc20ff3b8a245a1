"""Rules on the screen: the question whether one is to hold, and what came of a rule's firings."""

from collections.abc import Sequence

from memory_core.actions import rules
from memory_core.actions.rules import Listed
from memory_core.claude.workspace import Workspace
from memory_core.rules import book, wording
from memory_core.rules.book import Choice, Firing
from memory_core.rules.enforcing import Placed
from memory_core.screen import bands
from memory_core.screen.buttons import Outcome
from memory_core.screen.view import Band, Button, Press, Verb

# The band of a terminal that has 80 columns, less a question mark.
_ROW = 74
_ANSWERS: dict[Verb, tuple[str, str]] = {"remind": ("Yes", "y"), "ask": ("Ask me", "a"), "decline": ("No", "n")}
_MEANINGS: dict[Verb | None, Choice] = {"remind": "remind", "ask": "ask", "decline": "no"}
_FIRINGS_SHOWN = 3
_OUTCOMES: dict[book.Outcome, str] = {
    "changed course": "Claude changed course",
    "stopped": "Claude made no further call",
    "went ahead": "Claude went ahead",
    "allowed": "it was allowed",
    "refused": "it was refused",
}


def question(workspace: Workspace) -> Band:
    """The latest rule that is worth an interruption and was not hidden. The others wait in review."""
    for placed in reversed(rules.waiting(workspace)):
        rule = placed.rule
        answers_a_correction = rule.corrected_in == workspace.session and rule.replay and rule.replay.caught
        if not (rule.is_suspended or answers_a_correction):
            continue
        opening = "Its memory has changed. Still stop" if rule.is_suspended else "Stop"
        opening += " Claude when it "
        text = f"{opening}{wording.in_few_words(rule.pattern, _ROW - len(opening))}?"
        at = Press(folder=str(workspace.folder), id=rule.id, slot="notice")
        asked = bands.asking("rule", text, *buttons(at), bands.key("Open", "o", at.but(page="held")))
        band = bands.unless_hidden(workspace.folder, asked, [f"{rule.id} {rule.fingerprint}"])
        if band.rows:
            return band
    return Band(slot="rule")


def buttons(at: Press) -> list[Button]:
    """In review they have no letters, since the page may follow another one's `y`."""
    keys = [bands.key(label, letter, at.but(verb=verb)) for verb, (label, letter) in _ANSWERS.items()]
    return [each.but(hotkey=None, is_plain=False) for each in keys] if at.page else keys


def answer(workspace: Workspace, press: Press) -> Outcome:
    rule = rules.answer(workspace, press.id, _MEANINGS[press.verb])
    return Outcome(notices=[wording.answered(rule)])


def history(listed: Listed) -> list[str]:
    fired = listed.fired
    if not fired.times:
        return ["It has not fired."]
    tallies = [
        f"{words} {wording.times(fired.outcomes[outcome])}"
        for outcome, words in _OUTCOMES.items()
        if outcome in fired.outcomes
    ]
    summary = f"It fired {wording.times(fired.times)}"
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
    action = "asks you" if placed.rule.answer == "ask" else "stops Claude"
    return f"{action}, in every project" if placed.promoted_words else action


def _firing(firing: Firing) -> str:
    row = f"{firing.at.astimezone():%Y-%m-%d}  {firing.call}"
    if firing.is_subagent:
        row += " (a subagent)"
    if firing.instead:
        return f"{row} → {firing.instead}"
    if firing.outcome:
        return f"{row} → {_OUTCOMES[firing.outcome]}"
    return row
