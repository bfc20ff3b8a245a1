"""Each time that a rule stopped a call, and what Claude did next."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, Field

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored, Value, now
from memory_core.rules.book import Action

_KEPT_FOR_A_RULE = 20

Outcome = Literal["changed course", "went ahead", "stopped", "allowed", "refused"]


class Firing(Value):
    action: Action
    call: str
    call_id: str
    at: AwareDatetime = Field(default_factory=now)
    transcript: str = ""
    is_subagent: bool = False
    # None until the transcript shows it.
    outcome: Outcome | None = None
    # The call that Claude made instead.
    instead: str = ""


class Fired(Value):
    times: int = 0
    outcomes: dict[Outcome, int] = Field(default_factory=dict)
    latest: tuple[Firing, ...] = ()


class Firings(Stored):
    by_rule: dict[str, Fired] = Field(default_factory=dict)

    def of(self, rule_id: str) -> Fired:
        return self.by_rule.get(rule_id, Fired())

    def adding(self, rule_id: str, firing: Firing) -> "Firings":
        old = self.of(rule_id)
        if firing.call_id and any(each.call_id == firing.call_id for each in old.latest):
            return self
        new = Fired(times=old.times + 1, outcomes=old.outcomes, latest=(*old.latest, firing)[-_KEPT_FOR_A_RULE:])
        return Firings(by_rule={**self.by_rule, rule_id: new})

    def concluding(self, rule_id: str, call_id: str, outcome: Outcome, instead: str) -> "Firings":
        old = self.of(rule_id)
        outcomes = dict(old.outcomes)
        latest = []
        for firing in old.latest:
            if firing.call_id == call_id and firing.outcome is None:
                firing = firing.model_copy(update={"outcome": outcome, "instead": instead})
                outcomes[outcome] = outcomes.get(outcome, 0) + 1
            latest.append(firing)
        new = Fired(times=old.times, outcomes=outcomes, latest=tuple(latest))
        return Firings(by_rule={**self.by_rule, rule_id: new})

    def without(self, rule_ids: Collection[str]) -> "Firings":
        return Firings(by_rule={rule_id: fired for rule_id, fired in self.by_rule.items() if rule_id not in rule_ids})


def of(folder: Path) -> Record[Firings]:
    """By the folder that the rule's memory is in, wherever it fired."""
    return Record(state.of_folder(folder, "rule-firings.json"), Firings)


def note(folder: Path, rule_id: str, firing: Firing) -> None:
    of(folder).update(lambda old: old.adding(rule_id, firing))
