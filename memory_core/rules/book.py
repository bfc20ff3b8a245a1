"""A folder's rules, what the user said to each, and each time that one stopped a call.

The book is kept outside the memory folder, so that a folder which is cloned or synced cannot switch a rule on.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, Field

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.text import digest
from memory_core.base.values import Stored, Value, now
from memory_core.rules import places
from memory_core.rules.pattern import Pattern

_QUIET_KEPT = 20
_FIRINGS_KEPT = 20
_DAYS_KEPT = 30

Action = Literal["remind", "ask"]
Choice = Literal["remind", "ask", "no"]
# Only the user moves a rule out of "offered". One that they declined or removed is kept, so as not to be offered again.
Answer = Literal["offered", "remind", "ask", "no"]
# Digests of the sentences of a memory that name a rule's words.
Wording = tuple[str, ...]
State = Literal["on", "suspended", "ended"]
Outcome = Literal["changed course", "went ahead", "stopped", "allowed", "refused"]


class Caught(Value):
    at: AwareDatetime | None = None
    call: str
    was_objected_to: bool = False
    # The conversation that it was made in. 0.2.0 did not say, and no transcript has this name.
    session: str = "unknown"


class Replay(Value):
    """What a pattern would have done in the project's transcripts."""

    calls: int = 0
    caught: int = 0
    objected_to: int = 0
    # The latest few.
    examples: tuple[Caught, ...] = ()
    # Whether older transcripts went unread for their size.
    is_partial: bool = False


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

    @property
    def has_stopped_it(self) -> bool:
        return self.outcome not in {"went ahead", "allowed"}


class Fired(Value):
    times: int = 0
    outcomes: dict[Outcome, int] = Field(default_factory=dict)
    latest: tuple[Firing, ...] = ()
    # By day, how many of those before the latest stopped their call.
    earlier_stops: dict[date, int] = Field(default_factory=dict)

    @property
    def stops_by_day(self) -> Counter[date]:
        return Counter(self.earlier_stops) + _stops(self.latest)


def _stops(firings: Sequence[Firing]) -> Counter[date]:
    return Counter(firing.at.astimezone().date() for firing in firings if firing.has_stopped_it)


class Rule(Value):
    id: str
    memory: str
    pattern: Pattern
    answer: Answer = "offered"
    at: AwareDatetime = Field(default_factory=now)
    replay: Replay | None = None
    # The last run of the folder that it has been followed through, and its memory's earlier names.
    followed_to: str = ""
    former: tuple[str, ...] = ()
    # Whether a run took its memory away. A new memory of the same name does not inherit the rule.
    has_ended: bool = False
    # A digest of its memory's text, by which a file that was renamed by hand is known again.
    fingerprint: str = ""
    # The wordings of its memory that it was agreed to for, and whether the memory has none of them now.
    agreed: tuple[Wording, ...] = ()
    is_suspended: bool = False
    # What the user last heard of it.
    told: State = "on"
    # For an offer: the conversation whose correction it answers, if a save proposed it.
    corrected_in: str | None = None
    # For an offer: the narrower rule whose place it would take.
    widens: str = ""
    # The latest sessions in which the user paused it, and conversations in which Claude insisted.
    quiet_in: tuple[str, ...] = ()
    fired: Fired = Field(default_factory=Fired)

    @property
    def is_accepted(self) -> bool:
        return self.answer in {"remind", "ask"}

    @property
    def is_on(self) -> bool:
        return self.is_accepted and not self.is_suspended

    @property
    def waits(self) -> bool:
        """Whether it is in review."""
        return self.answer == "offered" or (self.is_accepted and self.is_suspended)

    def quieted(self, where: str) -> "Rule":
        return self.but(quiet_in=tuple(dict.fromkeys([*self.quiet_in, where]))[-_QUIET_KEPT:])

    def firing(self, firing: Firing) -> "Rule":
        old = self.fired
        if firing.call_id and any(each.call_id == firing.call_id for each in old.latest):
            return self
        every = (*old.latest, firing)
        stops = Counter(old.earlier_stops) + _stops(every[:-_FIRINGS_KEPT])
        earlier = dict(sorted(stops.items())[-_DAYS_KEPT:])
        latest = every[-_FIRINGS_KEPT:]
        return self.but(fired=Fired(times=old.times + 1, outcomes=old.outcomes, latest=latest, earlier_stops=earlier))

    def concluding(self, call_id: str, outcome: Outcome, instead: str = "") -> "Rule":
        """An outcome stands, unless Claude comes back to the call in the next turn and goes ahead after all."""
        outcomes = Counter(self.fired.outcomes)
        latest = []
        for firing in self.fired.latest:
            if firing.call_id == call_id and (firing.outcome is None or outcome == "went ahead"):
                if firing.outcome:
                    outcomes[firing.outcome] -= 1
                outcomes[outcome] += 1
                firing = firing.but(outcome=outcome, instead=instead)
            latest.append(firing)
        return self.but(fired=self.fired.but(outcomes=dict(+outcomes), latest=tuple(latest)))


class Book(Stored):
    rules: tuple[Rule, ...] = ()

    def adding(self, *new: Rule) -> "Book":
        """A rule takes the place of the one with its id."""
        return Book(rules=tuple({rule.id: rule for rule in [*self.rules, *new]}.values()))

    def without(self, ids: Collection[str]) -> "Book":
        return Book(rules=tuple(rule for rule in self.rules if rule.id not in ids))


class _FiringsApart(Stored):
    by_rule: dict[str, Fired] = Field(default_factory=dict)


def new_id(folder: Path, memory: str, pattern: Pattern) -> str:
    """The letter tells it from a held change's id in `review`."""
    return "r" + digest(f"{folder.resolve()}\n{memory}\n{pattern.key}\n{now()}")[:7]


def of(folder: Path) -> Record[Book]:
    record = Record(places.book(folder), Book)
    _take_in_firings(record)
    return record


def update(folder: Path, change: Callable[[Book], Book]) -> Book:
    return of(folder).update(change)


def change_rule(folder: Path, rule_id: str, change: Callable[[Rule], Rule]) -> None:
    """From the rule as it stands under the lock, so that what another process has noted in it stays."""
    update(folder, lambda old: old.adding(*(change(rule) for rule in old.rules if rule.id == rule_id)))


def conversation_of(session: str, agent: str) -> str:
    """A subagent's conversation is its own. `hooks/rules.ts` spells it the same way."""
    return f"{session}/{agent}"


def _take_in_firings(record: Record[Book]) -> None:
    """Release 0.2.0 kept them in a file of their own, and beside the books a list of the tools that had rules."""
    apart = record.path.with_name("rule-firings.json")
    if not apart.exists() or not os.access(apart.parent, os.W_OK):
        return
    fired = Record(apart, _FiringsApart).load().by_rule
    record.update(lambda old: old.adding(*(rule.but(fired=fired[rule.id]) for rule in old.rules if rule.id in fired)))
    for path in (apart, state.directory() / "rule-tools.json"):
        path.unlink(missing_ok=True)
