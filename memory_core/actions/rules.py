"""Seeing the rules: those in force, with what became of each firing, and those that wait for an answer."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memory_core.base import damage
from memory_core.base.errors import FolderError, UsageError
from memory_core.claude.workspace import Workspace
from memory_core.rules import book, in_force, outcomes
from memory_core.rules.book import Fired
from memory_core.rules.in_force import Placed


@dataclass(frozen=True)
class Listed:
    placed: Placed
    fired: Fired


def listed(workspace: Workspace) -> list[Listed]:
    return [Listed(placed, outcomes.up_to_date(placed)) for placed in in_force.rules(workspace)]


def damaged_copies(workspace: Workspace) -> list[Path]:
    """Books that were set aside. The job that did so may have had nobody to tell."""
    copies = [damage.aside(book.of(each.folder).path) for each in workspace.both()]
    return [path for path in copies if path.exists()]


def offers(workspace: Workspace) -> list[Placed]:
    """A book that cannot be read must not hide the held changes that are shown beside these. `rule list` reports it."""
    with suppress(FolderError):
        return in_force.offers(workspace)
    return []


def of_memory(workspace: Workspace, memory: str) -> list[Listed]:
    """Its rules and its offers. As with `offers`, a book that cannot be read gives none."""
    found = []
    with suppress(FolderError):
        for placed in [*in_force.rules(workspace), *in_force.offers(workspace)]:
            if placed.rule.memory == memory and placed.folder.resolve() == workspace.folder.resolve():
                found.append(Listed(placed, outcomes.up_to_date(placed)))
    return found


def called(workspace: Workspace, rule_id: str) -> Placed:
    for placed in [*in_force.rules(workspace), *in_force.offers(workspace)]:
        if placed.rule.id == rule_id.strip().lower():
            return placed
    raise UsageError(f"There is no rule {rule_id} here. `rule list` shows their ids.")
