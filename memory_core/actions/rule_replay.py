"""Replaying a rule, or an offer, over the project's transcripts as they are today."""

from memory_core.actions import rules
from memory_core.claude.workspace import Workspace
from memory_core.rules import replay as replaying
from memory_core.rules.book import Replay, Rule

_EXAMPLES = 50


def replay(workspace: Workspace, rule_id: str) -> tuple[Rule, Replay]:
    rule = rules.called(workspace, rule_id).rule
    return rule, replaying.replay(workspace, [rule.pattern], _EXAMPLES)[0]
