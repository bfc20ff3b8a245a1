"""An offer, its answer, and what has since become of a rule, in words."""

from memory_core.base.text import one_line
from memory_core.rules.book import Replay, Rule, State
from memory_core.rules.pattern import Pattern

CHOICES = "Yes: Claude is stopped and shown the memory, and you are not disturbed. Ask me: you decide each time."
_VERBS = {"Bash": "runs", "Edit": "edits", "Write": "edits", "Read": "reads", "WebFetch": "fetches"}


def in_words(pattern: Pattern) -> str:
    """What Claude does to set it off, such as "runs `npm`"."""
    return _VERBS.get(pattern.tool, f"uses {pattern.tool} with") + pattern.label.removeprefix(pattern.tool)


def in_few_words(pattern: Pattern, room: int) -> str:
    """A model lists every spelling of a command. If those do not fit, the first stands for them, and it says so."""
    if len(whole := in_words(pattern)) <= room:
        return whole
    first = pattern.but(also=(), having=pattern.having[:1], unless=())
    is_one_of_several = pattern.also or pattern.having[1:]
    return in_words(first) + " or the like" * bool(is_one_of_several) + ", with exceptions" * bool(pattern.unless)


def answered(rule: Rule) -> str:
    if rule.answer == "remind":
        return f"Rule {rule.id} is on: when Claude {in_words(rule.pattern)}, it is stopped."
    if rule.answer == "ask":
        return f"Rule {rule.id} is on: for {rule.memory}, you are asked before Claude {in_words(rule.pattern)}."
    return f"Rule {rule.id} for {rule.memory} is off, and will not be offered again."


def now(rule: Rule, state: State) -> str:
    what = f"Rule {rule.id} ({one_line(rule.pattern.label, 80)})"
    if state == "suspended":
        return f"{what} is suspended, since what {rule.memory} says of it has changed. It waits in review."
    if state == "ended":
        return f"{what} has ended, since {rule.memory} has left the folder. It comes back if that does."
    return f"{what} holds again, for {rule.memory}."


def heading(rule: Rule) -> str:
    if rule.is_suspended:
        return f"A suspended rule for {rule.memory}"
    if rule.widens:
        return f"A wider rule for {rule.memory}"
    return f"A rule for {rule.memory}"


def why_it_waits(rule: Rule) -> list[str]:
    if rule.is_suspended:
        return ["It stops nothing now, since the memory has changed. Should it still hold?"]
    if rule.widens:
        return [f"It catches all that rule {rule.widens} does, and more.", *replayed(rule.replay)]
    return replayed(rule.replay)


def would_have(replay: Replay | None) -> str:
    if replay is None or not replay.calls:
        return "There are no earlier calls to try it on."
    where = "the latest conversations" if replay.is_partial else "your conversations"
    if not replay.caught:
        return f"Claude has not done this in {where}."
    return f"It would have stopped Claude {times(replay.caught)} in {where}."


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


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")
