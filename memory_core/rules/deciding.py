"""What becomes of a call: nothing, a reminder, or a question to the user. A rule never allows anything.

A reminder stops every call that breaks its rule, until Claude insists by making the stopped call again at once.
That call goes through, and the rule is quiet for the rest of that conversation.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from memory_core.base.text import one_line, printable
from memory_core.rules import matching
from memory_core.rules.book import Action
from memory_core.rules.in_force import Placed
from memory_core.rules.pattern import Call

# A rule's id follows this, by which a call's result shows which rule stopped it.
MARK = "[dream-pass rule "
_SECOND_CHANCE = (
    "This call was stopped before it ran. Do as that memory says. If it does not apply here, "
    "or the user has since asked for this, make the very same call as your next one, and it will go through."
)


@dataclass(frozen=True)
class Decision:
    action: Action
    rules: list[Placed]
    text: str


def broken_by(rules: Sequence[Placed], calls: Sequence[Call]) -> list[Placed]:
    """`calls` are the forms of one call: as Claude wrote it, and as another hook has rewritten it."""
    return [placed for placed in rules if any(matching.catches(placed.rule.pattern, call) for call in calls)]


def was_reminded_of(placed: Placed, result: str) -> bool:
    return placed.rule.answer == "remind" and f"{MARK}{placed.rule.id}]" in result


def decide(broken: Sequence[Placed]) -> Decision | None:
    """Reminders come first, since Claude may change course, and then nobody need be asked."""
    if reminders := [placed for placed in broken if placed.rule.answer == "remind"]:
        # On the heading's line, since Claude Code shows the user only the first.
        texts = [f"{_heading(placed)} {placed.words}" for placed in reminders]
        return Decision("remind", reminders, "\n\n".join([*texts, _SECOND_CHANCE]))
    if questions := [placed for placed in broken if placed.rule.answer == "ask"]:
        return Decision("ask", questions, "\n".join(map(_question, questions)))
    return None


def _question(placed: Placed) -> str:
    pause = f"To quiet this rule for this conversation: /dream rule pause {placed.rule.id}"
    return f"{_heading(placed)} {one_line(placed.words, 400)}\n{pause}"


def _heading(placed: Placed) -> str:
    return f"{MARK}{placed.rule.id}] The memory {printable(placed.rule.memory)} says:"
