"""What memory did and cost lately. Every figure was counted when it happened, and none is an estimate."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import takewhile

from memory_core.actions import review, rules
from memory_core.changes.runs import ChangedFile, Run, Tokens
from memory_core.claude.workspace import Workspace
from memory_core.llm import spending
from memory_core.rules.book import Rule
from memory_core.store.folder import Store
from memory_core.store.local import activity

SPANS = (1, 7, 30)


@dataclass(frozen=True)
class Learnt:
    """A memory that a save or a dream added or corrected, and that was not undone."""

    store: Store
    run: Run
    changed: ChangedFile


@dataclass(frozen=True)
class Span:
    """So many days, of which today is one."""

    # Newest first.
    saved: list[Learnt]
    corrected: list[Learnt]
    # By memory.
    shown: Counter[str]
    read: Counter[str]
    stopped: list[tuple[Rule, int]]
    # These are of every project on this machine.
    tokens: Tokens
    models: dict[str, Tokens]
    # Our tokens over the conversations' own, on the days for which Claude Code gave those.
    share: float | None


@dataclass(frozen=True)
class Status:
    spans: dict[int, Span]
    waiting: int


def status(workspace: Workspace) -> Status:
    learnt = sorted(_learnt(workspace), key=lambda each: each.run.at, reverse=True)
    used = [activity.so_far(each.folder) for each in workspace.both()]
    stops = [(each.placed.rule, each.fired.stops_by_day) for each in rules.listed(workspace)]
    spent = spending.ledger().load()
    today = workspace.today

    def span(length: int) -> Span:
        days = {today - timedelta(days=ago) for ago in range(length)}
        own = [each for each in learnt if _day(each.run) in days]
        stopped = [(rule, sum(by_day[day] for day in days)) for rule, by_day in stops]
        return Span(
            saved=[each for each in own if each.changed.action == "added"],
            corrected=[each for each in own if each.changed.action == "rewritten"],
            shown=sum((each.times_shown(today, length) for each in used), Counter()),
            read=sum((each.times_read(today, length) for each in used), Counter()),
            stopped=sorted((each for each in stopped if each[1]), key=lambda each: -each[1]),
            tokens=_total(spent.days.get(day) for day in days),
            models=_by_model(spent.models.get(day, {}) for day in days),
            share=_share(spent, days),
        )

    return Status({length: span(length) for length in SPANS}, review.total(workspace))


def _learnt(workspace: Workspace) -> Iterator[Learnt]:
    for store in map(Store.of, workspace.both()):
        for past in takewhile(lambda past: (workspace.today - _day(past.run)).days < SPANS[-1], store.history):
            if past.run.kind in {"save", "dream"}:
                yield from (Learnt(store, past.run, changed) for changed in past.standing)


def _day(run: Run) -> date:
    return run.at.astimezone().date()


def _total(some: Iterable[Tokens | None]) -> Tokens:
    return sum(filter(None, some), Tokens())


def _by_model(days: Iterable[dict[str, Tokens]]) -> dict[str, Tokens]:
    total: dict[str, Tokens] = {}
    for models in days:
        for name, tokens in models.items():
            total[name] = total.get(name, Tokens()) + tokens
    return total


def _share(spent: spending.Spending, days: set[date]) -> float | None:
    known = days & spent.conversations.keys()
    theirs = _total(spent.conversations[day] for day in known).counted
    return _total(spent.days.get(day) for day in known).counted / theirs if theirs else None
