"""The calls that a book of rules quotes, which go when their transcripts do."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from memory_core.rules import book
from memory_core.rules.book import Book, Rule


def drop_calls(folder: Path, is_gone: Callable[[str], bool]) -> None:
    """The counts stay."""

    def cleaned(rule: Rule) -> Rule:
        latest = tuple(each for each in rule.fired.latest if not is_gone(Path(each.transcript).stem))
        rule = rule.but(fired=rule.fired.but(latest=latest))
        if rule.replay is None:
            return rule
        examples = tuple(each for each in rule.replay.examples if not is_gone(each.session))
        return rule.but(replay=rule.replay.but(examples=examples))

    book.update(folder, lambda old: old.adding(*map(cleaned, old.rules)))


def count_rules(folder: Path, before: datetime) -> int:
    return sum(rule.answer != "no" and rule.at <= before for rule in book.of(folder).load().rules)


def delete_rules(folder: Path, before: datetime) -> None:
    def without(old: Book) -> Book:
        return old.without({rule.id for rule in old.rules if rule.at <= before})

    book.update(folder, without)
