"""The verbs, as the shell and `/dream` share them.

`table.py` lists them. Each has a file here, which calls its action and puts the result into words.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from memory_core.claude.workspace import Workspace

# Every verb imports this file, so it imports no more than the lightest verb needs.
if TYPE_CHECKING:
    from memory_core.actions import Done
    from memory_core.relay.jobs import Facts
    from memory_core.relay.wire import Wire
    from memory_core.rules.offering import Offered
    from memory_core.screen.view import Page, Press


@dataclass(frozen=True)
class Output:
    text: str = ""
    exit_code: int = 0
    # Where there is a screen, each of these goes to the band, and the page opens in place of the text.
    runs: Sequence["Done"] = ()
    page: "Press | None" = None

    @classmethod
    def of_run(cls, done: "Done") -> "Output":
        from memory_core.screen import report

        return cls(report.details(done.run), int(done.run.status == "failed"), [done])

    @classmethod
    def of_json(cls, data: dict[str, Any], exit_code: int = 0) -> "Output":
        return cls(json.dumps({"version": 1, **data}, indent=2), exit_code)


class Question(NamedTuple):
    """The verb wants a yes first. The front end asks in its own way, and calls the verb again with `yes`."""

    text: str
    # What to say after a no.
    declined: str
    # A pane that asks the same, for where there is a screen.
    page: "Press | None" = None


class Host(NamedTuple):
    facts: "Facts"
    wire: "Wire"


@dataclass(frozen=True)
class Call:
    """Where a verb was typed."""

    workspace: Workspace
    # The Claude Code that it was typed in. None in a shell.
    host: Host | None = None
    progress: Callable[[str], None] = lambda _: None
    # Shows a text and returns the line that the user types. Only a terminal has it.
    ask: Callable[[str], str] | None = None

    @property
    def has_screen(self) -> bool:
        return self.host is not None and self.host.facts.has_screen

    def command(self, shell: str, slash: str = "") -> str:
        """A command as the user would type it where they are. Give `slash` only if its words differ."""
        if self.host:
            return f"/dream {slash or shell}"
        return f"dream-pass {shell}"

    def press(self, page: "Page", id: str = "", file: str = "") -> "Press":
        from memory_core.screen.view import Press

        return Press(folder=str(self.workspace.folder), page=page, id=id, file=file)


def waiting_rows(call: Call) -> list[str]:
    from memory_core.actions import review

    number = review.total(call.workspace)
    return [f"{review.in_words(number)}: `{call.command('review')}`."] if number else []


def rule_rows(rules: "Offered") -> list[str]:
    """They line up under the files of a run's details."""
    rows = [f"  {'rule':<12} {rule.pattern.label}  for {rule.memory}" for rule in rules.offers]
    return rows + [f"  {'no rule':<12} {notice.what}: {notice.why}" for notice in rules.refused]
