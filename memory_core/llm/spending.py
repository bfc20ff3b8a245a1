"""Tokens spent by day, across every conversation, and when automatic work must pause."""

from collections.abc import Iterable
from datetime import date, timedelta

from pydantic import AwareDatetime, Field

from memory_core.base import failures, state
from memory_core.base.records import Record
from memory_core.base.values import Stored, now
from memory_core.changes.runs import Tokens

_DAYS_KEPT = 90
_NEARLY_SPENT_PERCENT = 90
_FIRST_WAIT = timedelta(minutes=1)
_LONGEST_WAIT = timedelta(hours=1)


class Spending(Stored):
    days: dict[date, Tokens] = Field(default_factory=dict)
    # The same tokens, by model. Days from before this was kept are missing.
    models: dict[date, dict[str, Tokens]] = Field(default_factory=dict)
    # What the conversations' own turns took, as Claude Code reported it. Their subagents are not in it.
    conversations: dict[date, Tokens] = Field(default_factory=dict)
    # Rate limits met in a row. Each doubles the wait.
    strikes: int = 0
    resume_at: AwareDatetime | None = None

    @property
    def today(self) -> Tokens:
        return self.days.get(date.today(), Tokens())


def ledger() -> Record[Spending]:
    return Record(state.directory() / "spending.json", Spending)


def record(tokens: Tokens, model: str = "", *, is_throttled: bool) -> None:
    def add(old: Spending) -> Spending:
        today = date.today()
        days = dict(sorted({**old.days, today: old.today + tokens}.items())[-_DAYS_KEPT:])
        models = {day: dict(old.models.get(day, {})) for day in days}
        if model and tokens != Tokens():
            models[today][model] = models[today].get(model, Tokens()) + tokens
        counted = Spending(days=days, models=models, conversations=old.conversations)
        if not is_throttled:
            return counted
        wait = min(_FIRST_WAIT * 2 ** min(old.strikes, 10), _LONGEST_WAIT)
        return counted.but(strikes=old.strikes + 1, resume_at=now() + wait)

    ledger().update(add)


def record_turn(tokens: Tokens) -> None:
    def add(old: Spending) -> Spending:
        today = date.today()
        days = old.conversations | {today: old.conversations.get(today, Tokens()) + tokens}
        return old.but(conversations=dict(sorted(days.items())[-_DAYS_KEPT:]))

    if tokens != Tokens():
        with failures.going_on("What the turn took is not counted"):
            ledger().update(add)


def pause(daily_tokens: int, plan_usage: Iterable[float] = ()) -> str | None:
    """Why automatic work may not call a model now, if it may not."""
    spending = ledger().load()
    if spending.today.counted >= daily_tokens:
        return f"today's cap of {daily_tokens:,} tokens is reached"
    if spending.resume_at and now() < spending.resume_at:
        return f"the API is rate limiting; waiting until {spending.resume_at.astimezone():%H:%M}"
    if max(plan_usage, default=0) >= _NEARLY_SPENT_PERCENT:
        return "your plan's usage is nearly spent"
    return None
