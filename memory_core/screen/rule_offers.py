"""Offering a rule in the band and in the review pane, with Remind, Ask and No."""

from memory_core.actions import rules
from memory_core.base.text import count, one_line
from memory_core.claude.workspace import Workspace
from memory_core.rules import wording
from memory_core.rules.book import Choice
from memory_core.screen.deeds import Outcome
from memory_core.screen.view import Button, Deed, Press, Row, line, row

_LONGEST_LABEL = 90
_BUTTONS: dict[str, Deed] = {"Remind": "remind", "Ask": "ask", "No": "decline"}
_MEANINGS: dict[Deed | None, Choice] = {"remind": "remind", "ask": "ask", "decline": "no"}


def band_rows(workspace: Workspace) -> list[Row]:
    """The latest offer. The next takes its place once it is answered."""
    offers = rules.offers(workspace)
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
    return [Button(key=f"{where}-{deed}", label=label, press=at.but(deed=deed)) for label, deed in _BUTTONS.items()]


def answer(workspace: Workspace, press: Press) -> Outcome:
    rule = rules.answer(workspace, press.id, _MEANINGS[press.deed])
    return Outcome(notices=[wording.answered(rule)])
