"""`promote` and `demote`: into and out of the personal file."""

from collections.abc import Sequence

from dream_pass.verbs import Call, Output, Question
from memory_core.actions import Done
from memory_core.actions import promote as promoting
from memory_core.actions.promote import Promotion
from memory_core.base.errors import UsageError
from memory_core.screen import promotion, report, story
from memory_core.screen.view import Press


def promote(call: Call, file: str, text: str, with_rules: bool, yes: bool) -> Output | Question:
    proposed = promoting.propose(call.workspace, file, text)
    if with_rules and not proposed.rules:
        raise UsageError(f"{proposed.name} has no rule that is switched on, so none can go with it.")
    if proposed.is_there_already and not with_rules:
        return Output(f"{proposed.name} is in {proposed.file} already.")
    if not yes:
        page = Press(folder=str(call.workspace.folder), page="promote", file=proposed.name, words=text)
        return Question(_question(proposed, with_rules), declined="Nothing was promoted.", page=page)

    runs = promoting.promote(call.workspace, proposed, with_rules=with_rules)
    rows = [promotion.FROM_NEXT_CONVERSATION]
    if with_rules:
        rows += [f"This rule now holds in every project: {story.rule_words(rule)}" for rule in proposed.rules]
    elif proposed.rules:
        rows.append("Its rules stay in this project. Add --with-rules to take them along.")
    return _saying(runs, rows)


def demote(call: Call, file: str) -> Output:
    return _saying(promoting.demote(call.workspace, file), [])


def _question(proposed: Promotion, with_rules: bool) -> str:
    rows = [f"This goes into {proposed.file}, which Claude Code loads in every project:", f"  {proposed.words}"]
    rows += promotion.replaced(proposed)
    if with_rules:
        rows += [f"This rule goes with it: {story.rule_words(rule)}" for rule in proposed.rules]
    return "\n".join([*rows, f"Promote {proposed.name}?"])


def _saying(runs: Sequence[Done], rows: list[str]) -> Output:
    return Output("\n".join([*(report.details(done.run) for done in runs), *rows]), runs=runs)
