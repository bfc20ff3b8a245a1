"""The rules that wait in `review`."""

from functools import partial

from memory_core.actions import Done, rules
from memory_core.actions.offers import Offer
from memory_core.base.text import one_line
from memory_core.claude.workspace import Workspace
from memory_core.rules import wording
from memory_core.rules.book import Choice
from memory_core.rules.enforcing import Placed


def offers(workspace: Workspace) -> list[Offer]:
    return [_offer(workspace, placed) for placed in rules.offers(workspace)]


def _offer(workspace: Workspace, placed: Placed) -> Offer:
    rule = placed.rule
    # A suspended rule goes back to what it did.
    usual: Choice = "ask" if rule.answer == "ask" else "remind"

    def answer(choice: Choice) -> str:
        return wording.answered(rules.answer(workspace, rule.id, choice))

    def accept() -> list[Done]:
        answer(usual)
        return []

    def reject() -> None:
        answer("no")

    return Offer(
        id=rule.id,
        label=wording.heading(rule),
        lines=[
            f"It stops {rule.pattern.label}.",
            f"The memory says: {one_line(placed.words, 1_500)}",
            *wording.why_it_waits(rule),
            wording.CHOICES,
        ],
        accept=accept,
        reject=reject,
        accepted=wording.answered(rule.but(answer=usual)),
        answers={"remind": partial(answer, "remind"), "ask": partial(answer, "ask"), "no": partial(answer, "no")},
    )
