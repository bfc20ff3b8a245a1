"""Giving a memory a rule by hand. Asking for it is the user's consent."""

from collections.abc import Mapping
from dataclasses import dataclass

from pydantic import ValidationError

from memory_core.actions import naming
from memory_core.base.errors import UsageError, describe_invalid
from memory_core.claude.workspace import Workspace
from memory_core.rules import book, faults, following, replay
from memory_core.rules.book import Action, Replay, Rule
from memory_core.rules.pattern import Pattern
from memory_core.store.folder import Store


@dataclass(frozen=True)
class Added:
    rule: Rule
    replay: Replay


def pattern_of(fields: Mapping[str, object]) -> Pattern:
    try:
        pattern = Pattern.model_validate(fields)
    except ValidationError as error:
        fault = describe_invalid(error).replace("Value error, ", "")
        raise UsageError(f"That cannot be a rule ({fault}).") from None
    if found := faults.of_pattern(pattern):
        raise UsageError(f"That cannot be a rule: {found}.")
    return pattern


def add(workspace: Workspace, typed: str, pattern: Pattern, action: Action) -> Added:
    """If the memory has that pattern already, whether on, offered or removed, this changes its answer."""
    folder = workspace.folder
    pattern = pattern.from_top(str(workspace.top or ""))
    store = Store.of(workspace)
    memory = naming.in_folder(typed, store, store.read()).name
    rule = following.new_rule(folder, memory, pattern)
    for known in following.current(folder).rules:
        if (known.memory, known.pattern.key) == (memory, pattern.key):
            rule = rule.but(id=known.id, former=known.former, fired=known.fired)
    rule = rule.but(answer=action)
    book.update(folder, lambda old: old.adding(rule))
    return Added(rule, replay.replay(workspace, [pattern])[0])
