"""What becomes of a call: nothing, a reminder, or a question to the user. A rule never allows anything."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from memory_core.base.text import one_line, printable
from memory_core.rules import matching
from memory_core.rules.book import Action
from memory_core.rules.in_force import Placed
from memory_core.rules.pattern import Call

# A rule's id follows this. The relay looks for it in the conversation, to know which reminders Claude has before it.
MARK = "[dream-pass rule "
_SECOND_CHANCE = (
    "This call was stopped before it ran. Do as that memory says. "
    "If it does not apply here, or the user has since asked for this, make the call again: it is stopped only once."
)


@dataclass(frozen=True)
class Decision:
    action: Action
    rules: list[Placed]
    text: str


def decide(rules: Sequence[Placed], call: Call, heard: Collection[str]) -> Decision | None:
    """Reminders come first, since Claude may change course, and then nobody need be asked."""
    caught = [placed for placed in rules if matching.catches(placed.rule.pattern, call)]
    reminders = [placed for placed in caught if placed.rule.answer == "remind" and placed.rule.id not in heard]
    if reminders:
        # On the heading's line, since Claude Code shows the user only the first.
        texts = [f"{_heading(placed)} {placed.words}" for placed in reminders]
        return Decision("remind", reminders, "\n\n".join([*texts, _SECOND_CHANCE]))
    questions = [placed for placed in caught if placed.rule.answer == "ask"]
    if questions:
        texts = [f"{_heading(placed)} {one_line(placed.words, 400)}" for placed in questions]
        return Decision("ask", questions, "\n".join(texts))
    return None


def _heading(placed: Placed) -> str:
    return f"{MARK}{placed.rule.id}] The memory {printable(placed.rule.memory)} says:"
