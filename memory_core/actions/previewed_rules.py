"""The rules that a preview proposed. They are kept with it, and offered once it is accepted."""

from collections.abc import Sequence

from memory_core.claude.workspace import Workspace
from memory_core.rules.offering import Offered
from memory_core.rules.proposed import Malformed, Proposed
from memory_core.store import preview


def keep(workspace: Workspace, proposals: Sequence[Proposed | Malformed], offered: Offered) -> None:
    """With their examples, so that they can be tested again on the day."""
    passed = {(rule.pattern.tool, rule.pattern.matches) for rule in offered.offers}
    kept = [each for each in proposals if isinstance(each, Proposed) and (each.tool, each.matches) in passed]
    preview.of(workspace.folder).set(rules=tuple(each.model_dump(mode="json") for each in kept))


def kept(workspace: Workspace) -> list[Proposed]:
    return [Proposed.model_validate(each) for each in preview.of(workspace.folder).load().rules]
