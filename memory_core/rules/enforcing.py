"""The rules that hold in a project, and what they make of a call: nothing, a reminder, or a question to the user.

A rule never allows anything. A reminder stops every call that breaks its rule, until Claude insists by making
the stopped call again at once. That call goes through, and the rule is quiet in that conversation.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memory_core.base import secrets
from memory_core.base.text import clip, lines, one_line, printable, size, within
from memory_core.claude.workspace import Workspace
from memory_core.folder.words import terms
from memory_core.rules import book, everywhere, following, matching
from memory_core.rules.book import Action, Rule, State
from memory_core.rules.pattern import Call
from memory_core.store import personal

_WORDS_BYTES = 1_500
# A rule's id follows this, by which a call's result shows which rule stopped it.
MARK = "[dream-pass rule "
_SECOND_CHANCE = (
    "This call was stopped before it ran. Do as that memory says. If it does not apply here, "
    "or the user has since asked for this, make the very same call as your next one, and it will go through."
)


class Placed(NamedTuple):
    """A rule, and the folder whose book has it."""

    folder: Path
    rule: Rule
    # The line in the personal file, if the rule holds in every project.
    promoted_words: str | None = None

    @property
    def words(self) -> str:
        """What the memory says today. Of a long one, its description and the lines that bear on the rule."""
        note = following.note_of(self.folder, self.rule.memory)
        if self.promoted_words or note is None:
            return printable(secrets.mask(self.promoted_words or ""))
        body = secrets.mask(note.body.strip() or note.description)
        if size(body) > _WORDS_BYTES:
            wanted = terms(self.rule.pattern.words)
            bearing = [row.strip() for row in lines(body) if wanted.intersection(terms(row))] or [body]
            rows = [clip(row, _WORDS_BYTES // 3) for row in [secrets.mask(note.description), *bearing]]
            body = "\n".join(within(_WORDS_BYTES, rows))
        return printable(body)


def in_force(workspace: Workspace) -> list[Placed]:
    """Its own, and those that went everywhere with a promoted memory."""
    found = {placed.rule.id: placed for placed in _own(workspace) if placed.rule.is_on}
    for item in everywhere.record().load().items:
        if words := personal.words_now(item.words):
            for rule in book.of(item.folder).load().rules:
                if rule.id in item.rule_ids and rule.is_on:
                    found[rule.id] = Placed(item.folder, rule, words)
    return list(found.values())


def offers(workspace: Workspace) -> list[Placed]:
    return [placed for placed in _own(workspace) if placed.rule.waits]


def untold(workspace: Workspace) -> list[tuple[Placed, State]]:
    """The rules that have been suspended, have ended or hold again since the user last heard, and how each stands."""
    holding = {placed.rule.id for placed in in_force(workspace)}
    found = []
    for each in workspace.both():
        for rule in book.of(each.folder).load().rules:
            state: State = "ended"
            if rule.id in holding:
                state = "on"
            elif following.is_standing(each.folder, rule):
                state = "suspended"
            if rule.is_accepted and state != rule.told:
                found.append((Placed(each.folder, rule), state))
    return found


def _own(workspace: Workspace) -> list[Placed]:
    return [Placed(each.folder, rule) for each in workspace.both() for rule in following.standing(each.folder)]


class Decision(NamedTuple):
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
