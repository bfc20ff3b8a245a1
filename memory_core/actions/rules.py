"""What a user can do with rules: add, see, try, answer and pause them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from memory_core.actions import Done, naming
from memory_core.actions.offers import Offer
from memory_core.base import damage, failures, log, notices
from memory_core.base.errors import DreamPassError, UsageError, describe_invalid
from memory_core.base.text import one_line
from memory_core.claude.workspace import Workspace
from memory_core.rules import book, enforcing, everywhere, following, outcomes, replay, wording
from memory_core.rules.book import Action, Book, Choice, Fired, Replay, Rule
from memory_core.rules.enforcing import Placed
from memory_core.rules.pattern import Pattern
from memory_core.rules.proposed import fault_of
from memory_core.store.folder import Store

_EXAMPLES = 50


@dataclass(frozen=True)
class Listed:
    placed: Placed
    fired: Fired


def pattern_of(fields: Mapping[str, object]) -> Pattern:
    try:
        pattern = Pattern.model_validate(fields)
    except ValidationError as error:
        fault = describe_invalid(error).replace("Value error, ", "")
        raise UsageError(f"That cannot be a rule ({fault}).") from None
    if found := fault_of(pattern):
        raise UsageError(f"That cannot be a rule: {found}.")
    return pattern


def add(workspace: Workspace, typed: str, pattern: Pattern, action: Action) -> tuple[Rule, Replay]:
    """Asking for it is the user's consent. If the memory has that pattern already, this changes its answer."""
    folder = workspace.folder
    pattern = pattern.from_top(str(workspace.top or ""))
    store = Store.of(workspace)
    memory = naming.in_folder(typed, store, store.read()).name
    new = following.new_rule(folder, memory, pattern)
    for known in following.current(folder).rules:
        if (known.memory, known.pattern.key) == (memory, pattern.key):
            new = new.but(id=known.id, former=known.former, fired=known.fired)
    rule = following.answered(folder, new, action)
    book.update(folder, lambda old: old.adding(rule))
    return rule, replay.replay(workspace, [pattern])[0]


def answer(workspace: Workspace, rule_id: str, choice: Choice) -> Rule:
    """Removing a rule is a No, so that it is not offered again."""
    placed = called(workspace, rule_id)
    rule = following.answered(placed.folder, placed.rule, choice)
    promoted = {each.rule.id for each in enforcing.in_force(workspace) if each.promoted_words}

    def with_the_answer(old: Book) -> Book:
        # The narrower rule stays where it does more than this one would: in every project, or by asking.
        for narrower in old.rules:
            does_no_more = choice in {"ask", narrower.answer} and narrower.id not in promoted
            if narrower.id == placed.rule.widens and narrower.is_accepted and does_no_more:
                return old.without([narrower.id]).adding(rule.but(fired=narrower.fired))
        return old.adding(rule)

    book.update(placed.folder, with_the_answer)
    return rule


def pause(workspace: Workspace, rule_id: str) -> Rule:
    """For the rest of this conversation, its subagents included."""
    placed = called(workspace, rule_id)
    if not placed.rule.is_on:
        raise UsageError(f"Rule {placed.rule.id} is not on, so there is nothing to pause.")
    book.change_rule(placed.folder, placed.rule.id, lambda rule: rule.quieted(workspace.session))
    return placed.rule


def try_out(workspace: Workspace, rule_id: str) -> tuple[Rule, Replay]:
    """Replay a rule, or an offer, over the project's transcripts as they are today."""
    rule = called(workspace, rule_id).rule
    return rule, replay.replay(workspace, [rule.pattern], _EXAMPLES)[0]


def forget(folder: Path, memory: str) -> None:
    """Erase its rules and the calls that they caught. Call it before the memory goes, while they lead to it."""
    ids = {rule.id for rule in following.current(folder).rules if rule.memory == memory}
    if not ids:
        return
    everywhere.withdraw(folder, memory)
    book.update(folder, lambda old: old.without(ids))


def tell_of_changes(workspace: Workspace) -> bool:
    """Whether there were any. A front end calls it as a job ends, so that no rule stops holding in silence."""
    try:
        found = enforcing.untold(workspace)
        for placed, state in found:
            notices.tell(wording.now(placed.rule, state))
            book.change_rule(placed.folder, placed.rule.id, partial(Rule.but, told=state))
    except (DreamPassError, OSError) as error:  # The job's own result stands, and the next one tries again.
        log.warning(f"The rules were not looked at: {error}")
        return False
    return bool(found)


def listed(workspace: Workspace) -> list[Listed]:
    return [Listed(placed, outcomes.up_to_date(placed)) for placed in enforcing.in_force(workspace)]


def damaged_copies(workspace: Workspace) -> list[Path]:
    """Books that were set aside. The job that did so may have had nobody to tell."""
    copies = [damage.aside(book.of(each.folder).path) for each in workspace.both()]
    return [path for path in copies if path.exists()]


def waiting(workspace: Workspace) -> list[Placed]:
    """A book that cannot be read must not hide the held changes that are shown beside these. `rule list` reports it."""
    with failures.going_on("Proposed rules are left out", is_told=True):
        return enforcing.offers(workspace)
    return []


def of_memory(workspace: Workspace, memory: str) -> list[Listed]:
    """Its rules and its offers. As with `offers`, a book that cannot be read gives none."""
    found = []
    with failures.going_on("Its rules are left out", is_told=True):
        for placed in [*enforcing.in_force(workspace), *enforcing.offers(workspace)]:
            if placed.rule.memory == memory and placed.folder.resolve() == workspace.folder.resolve():
                found.append(Listed(placed, outcomes.up_to_date(placed)))
    return found


def called(workspace: Workspace, rule_id: str) -> Placed:
    for placed in [*enforcing.in_force(workspace), *enforcing.offers(workspace)]:
        if placed.rule.id == rule_id.strip().lower():
            return placed
    raise UsageError(f"There is no rule {rule_id} here. `rule list` shows their ids.")


def offers(workspace: Workspace) -> list[Offer]:
    """The rules that wait, as `review` shows them."""
    return [_offer(workspace, placed) for placed in waiting(workspace)]


def _offer(workspace: Workspace, placed: Placed) -> Offer:
    rule = placed.rule
    # A suspended rule goes back to what it did.
    usual: Choice = "ask" if rule.answer == "ask" else "remind"

    def give(choice: Choice) -> str:
        return wording.answered(answer(workspace, rule.id, choice))

    def accept() -> list[Done]:
        give(usual)
        return []

    def reject() -> None:
        give("no")

    return Offer(
        id=rule.id,
        label=wording.heading(rule),
        lines=[
            f"Stop Claude when it {wording.in_words(rule.pattern)}?",
            f"The memory says: {one_line(placed.words, 1_500)}",
            *wording.why_it_waits(rule),
            wording.CHOICES,
        ],
        accept=accept,
        reject=reject,
        accepted=wording.answered(rule.but(answer=usual)),
        answers={"remind": partial(give, "remind"), "ask": partial(give, "ask"), "no": partial(give, "no")},
    )
