"""Answering an offer with Remind, Ask or No. Removing a rule is a No, so that it is not offered again."""

from memory_core.actions import rules
from memory_core.base.values import now
from memory_core.claude.workspace import Workspace
from memory_core.rules import book
from memory_core.rules.book import Choice, Rule


def answer(workspace: Workspace, rule_id: str, choice: Choice) -> Rule:
    placed = rules.called(workspace, rule_id)
    rule = placed.rule.but(answer=choice, at=now(), replay=None)
    book.update(placed.folder, lambda old: old.adding(rule))
    return rule
