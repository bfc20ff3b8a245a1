"""What the writer and the dream are told about rules, and their one chance to mend a proposal that fails."""

from collections.abc import Collection, Sequence

from pydantic import ConfigDict

from memory_core.base import log
from memory_core.base.errors import DreamPassError, ModelError
from memory_core.base.text import clip, within
from memory_core.claude.workspace import Workspace
from memory_core.llm.model import Model
from memory_core.llm.prompts import Prompt, block
from memory_core.llm.replies import Reply
from memory_core.rules import places, proposed
from memory_core.rules.book import Rule
from memory_core.rules.proposed import Malformed, Proposed, ProposedRules

_RULES_BYTES = 3_000
_FAULTY_BYTES = 12_000


class _Mended(Reply):
    # A model may give its whole first reply again.
    model_config = ConfigDict(extra="ignore")

    rules: ProposedRules = ()


def switched_on(workspace: Workspace) -> list[Rule]:
    if not places.book(workspace.folder).exists():
        return []
    from memory_core.rules import following

    try:
        return [rule for rule in following.standing(workspace.folder) if rule.is_on]
    except (DreamPassError, OSError):  # `rule list` and the band report a book that cannot be read.
        return []


def shown(rules: Sequence[Rule], memories: Collection[str]) -> list[str]:
    """The parts of a prompt that show these memories' rules. Nothing, if they have none."""
    rules = [rule for rule in rules if rule.memory in memories]
    if not rules:
        return []
    rows = (clip(f"{rule.memory}: {rule.pattern.model_dump_json(exclude_defaults=True)}", 1_000) for rule in rules)
    return [proposed.paragraph("in_force"), block("rules that are on", within(_RULES_BYTES, rows))]


def after_second_look(
    proposals: Sequence[Proposed | Malformed], workspace: Workspace, model: Model, first: Prompt
) -> tuple[Proposed | Malformed, ...]:
    """Only the faulty ones are sent, under the tag of the `first` prompt. One that is not mended stays as it was.

    After that look, a check that stops some of its examples and nothing that it should spare is better than none.
    """
    top = str(workspace.top or "")
    faults = [each.faults(top) for each in proposals]
    faulty = [(each, found) for each, found in zip(proposals, faults, strict=True) if found]
    if not faulty:
        return tuple(proposals)
    opening = first.fixed.partition("\n")[0]
    described = (block("proposed", [each.as_given, *(f"FAULT: {fault}" for fault in found)]) for each, found in faulty)
    prompt = Prompt("\n\n".join([opening, proposed.paragraph(), proposed.paragraph("second_look")]))
    try:
        reply = model.draft(prompt.then(*within(_FAULTY_BYTES, described)), _Mended, may_fork=False)
    except ModelError as error:
        log.warning(f"The second look at proposed rules failed: {error}")
        return tuple(proposals)
    in_question = {each.memory for each, _ in faulty}
    second = [each for each in reply.rules if isinstance(each, Proposed) and each.memory in in_question]
    mended = [each for each in (each.without_its_misses(top) for each in second) if not each.faults(top)]
    replaced = {each.memory for each in mended}
    kept = [each for each, found in zip(proposals, faults, strict=True) if not found or each.memory not in replaced]
    return (*kept, *mended)
