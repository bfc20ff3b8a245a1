"""An offer and its answer, in words."""

from memory_core.base.text import count
from memory_core.rules.book import Replay, Rule

CHOICES = "Remind stops such a call and shows Claude the memory. Ask brings up the permission prompt each time."


def answered(rule: Rule) -> str:
    if rule.answer == "remind":
        return f"Rule {rule.id} is on: Claude is reminded of {rule.memory} before {rule.pattern.label}."
    if rule.answer == "ask":
        return f"Rule {rule.id} is on: for {rule.memory}, you are asked before {rule.pattern.label}."
    return f"Rule {rule.id} for {rule.memory} is off, and will not be offered again."


def would_have(replay: Replay | None) -> str:
    if replay is None or not replay.calls:
        return "There are no earlier calls to try it on."
    which = "the latest " if replay.is_partial else ""
    return f"It would have caught {replay.caught:,} of {which}{count(replay.calls, 'call')}."


def caught(replay: Replay | None) -> list[str]:
    if replay is None:
        return []
    rows = []
    for example in replay.examples:
        row = example.call
        if example.at:
            row = f"{example.at.astimezone():%Y-%m-%d}  {row}"
        if example.was_objected_to:
            row += "  (you objected)"
        rows.append(row)
    if replay.caught > len(rows):
        rows.append(f"and {replay.caught - len(rows):,} more")
    return rows


def replayed(replay: Replay | None) -> list[str]:
    return [would_have(replay), *(f"  {row}" for row in caught(replay))]
