"""Rules that go with a promoted memory into every project.

Such a rule stays in its own folder's book, where it is answered and removed. This file only says where to look.
"""

from pathlib import Path

from memory_core.base.records import Record
from memory_core.base.values import Stored, Value
from memory_core.rules import following, places
from memory_core.rules.book import Rule


class Carried(Value):
    folder: Path
    memory: str
    rule_ids: tuple[str, ...]
    # The promoted line. The rules hold elsewhere only while the personal file has it, and show no other words.
    words: str


class Everywhere(Stored):
    items: tuple[Carried, ...] = ()

    def without(self, folder: Path, memory: str) -> "Everywhere":
        return Everywhere(items=tuple(item for item in self.items if (item.folder, item.memory) != (folder, memory)))


def record() -> Record[Everywhere]:
    return Record(places.everywhere(), Everywhere)


def carry(folder: Path, memory: str, words: str) -> list[Rule]:
    """Make the memory's rules that are on hold in every project. The user must have agreed to that."""
    rules = [rule for rule in following.current(folder).rules if rule.memory == memory and rule.is_on]
    if rules:
        item = Carried(folder=folder.resolve(), memory=memory, rule_ids=tuple(rule.id for rule in rules), words=words)
        record().update(lambda old: Everywhere(items=(*old.without(item.folder, memory).items, item)))
    return rules


def withdraw(folder: Path, memory: str) -> None:
    if not record().load().items:
        return
    # The memory may have had another name when it was promoted.
    ids = {rule.id for rule in following.current(folder).rules if rule.memory == memory}
    record().update(lambda old: Everywhere(items=tuple(item for item in old.items if ids.isdisjoint(item.rule_ids))))
