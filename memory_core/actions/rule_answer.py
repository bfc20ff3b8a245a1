"""Answering an offer with Remind, Ask or No. Removing a rule is a No, so that it is not offered again."""

from memory_core.actions import rules
from memory_core.base.errors import UsageError
from memory_core.base.values import now
from memory_core.claude.workspace import Workspace
from memory_core.rules import book
from memory_core.rules.book import Choice, Rule


def answer(workspace: Workspace, rule_id: str, choice: Choice) -> Rule:
    placed = rules.called(workspace, rule_id)
    answered = {"answer": choice, "at": now(), "replay": None}
    book.change_rule(placed.folder, placed.rule.id, lambda rule: rule.but(**answered))
    return placed.rule.but(**answered)


def pause(workspace: Workspace, rule_id: str) -> Rule:
    """For the rest of this conversation, its subagents included."""
    placed = rules.called(workspace, rule_id)
    if not placed.rule.is_on:
        raise UsageError(f"Rule {placed.rule.id} is not on, so there is nothing to pause.")
    book.change_rule(placed.folder, placed.rule.id, lambda rule: rule.quieted(workspace.session))
    return placed.rule
