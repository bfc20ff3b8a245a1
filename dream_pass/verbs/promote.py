"""`promote` and `demote`: into and out of the personal file."""

import textwrap
from collections.abc import Sequence

from dream_pass.verbs import Call, Output, Question
from memory_core.actions import Done
from memory_core.actions import promote as promoting
from memory_core.actions.promote import Promotion
from memory_core.base.errors import UsageError
from memory_core.base.secrets import mask
from memory_core.base.text import one_line
from memory_core.screen import promotion, report, story
from memory_core.screen.view import Press

_DECLINED = "Nothing was promoted."


def promote(call: Call, file: str, text: str, replace: str, with_rules: bool, yes: bool) -> Output | Question:
    proposed = promoting.propose(call.workspace, file, text, replace)
    if with_rules and not proposed.rules:
        raise UsageError(f"{proposed.name} has no rule that is switched on, so none can go with it.")
    if proposed.is_there_already and not with_rules and not replace:
        return Output("\n".join([f"{proposed.name} is in {proposed.file} already.", *_rivals(proposed, call)]))
    if not yes and call.ask and proposed.rivals:
        answer = call.ask(f"{_question(proposed, with_rules)} [y/N, or the number of a line to replace] ").lower()
        by_number = {str(number): rival for number, rival in enumerate(proposed.rivals, 1)}
        if answer in by_number:
            proposed = proposed.replacing(by_number[answer])
        elif answer not in {"y", "yes"}:
            return Output(_DECLINED, 1)
    elif not yes:
        page = Press(folder=str(call.workspace.folder), page="promote", file=proposed.name, words=text, id=replace)
        return Question(_question(proposed, with_rules, call), declined=_DECLINED, page=page)

    runs = promoting.promote(call.workspace, proposed, with_rules=with_rules)
    rows = [promotion.FROM_NEXT_CONVERSATION]
    if yes:  # They may have seen no question.
        rows += [*proposed.doubts, *_rivals(proposed, call)]
    if with_rules:
        rows += [f"This rule now holds in every project: {story.rule_words(rule)}" for rule in proposed.rules]
    elif proposed.rules:
        rows.append("Its rules stay in this project. Add --with-rules to take them along.")
    return _saying(runs, rows)


def demote(call: Call, file: str) -> Output:
    return _saying(promoting.demote(call.workspace, file), [])


def _question(proposed: Promotion, with_rules: bool, call: Call | None = None) -> str:
    rows = [f"This goes into {proposed.file}, which Claude Code loads in every project:"]
    rows += [textwrap.indent(proposed.words, "  "), promotion.CONSIDER, *promotion.warnings(proposed)]
    rows += _rivals(proposed, call)
    if with_rules:
        rows += [f"This rule goes with it: {story.rule_words(rule)}" for rule in proposed.rules]
    return "\n".join([*rows, f"Promote {proposed.name}?"])


def _rivals(proposed: Promotion, call: Call | None) -> list[str]:
    """With a `call`, they come with the command that replaces one."""
    if not proposed.rivals:
        return []
    rows = [promotion.MAY_CONTRADICT]
    rows += [f"  {number}. {one_line(mask(rival.words))}" for number, rival in enumerate(proposed.rivals, 1)]
    if call:
        rows.append(f'To replace one, use `{call.command("promote")} {proposed.name} --replace "some of its words"`.')
    return rows


def _saying(runs: Sequence[Done], rows: list[str]) -> Output:
    return Output("\n".join([*(report.details(done.run) for done in runs), *rows]), runs=runs)
