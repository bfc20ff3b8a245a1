"""The rules that wait in `review`."""

from functools import partial

from memory_core.actions import Done, rule_answer, rules
from memory_core.actions.offers import Offer
from memory_core.base.text import one_line
from memory_core.claude.workspace import Workspace
from memory_core.rules import wording
from memory_core.rules.book import Choice
from memory_core.rules.in_force import Placed


def offers(workspace: Workspace) -> list[Offer]:
    return [_offer(workspace, placed) for placed in rules.offers(workspace)]


def _offer(workspace: Workspace, placed: Placed) -> Offer:
    rule = placed.rule

    def answer(choice: Choice) -> str:
        return wording.answered(rule_answer.answer(workspace, rule.id, choice))

    def accept() -> list[Done]:
        answer("remind")
        return []

    def reject() -> None:
        answer("no")

    return Offer(
        id=rule.id,
        label=f"A rule for {rule.memory}",
        lines=[
            f"It stops {rule.pattern.label}.",
            f"The memory says: {one_line(placed.words, 1_500)}",
            *wording.replayed(rule.replay),
            wording.CHOICES,
        ],
        accept=accept,
        reject=reject,
        accepted=wording.answered(rule.but(answer="remind")),
        answers={"remind": partial(answer, "remind"), "ask": partial(answer, "ask"), "no": partial(answer, "no")},
    )
