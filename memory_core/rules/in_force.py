"""The rules that hold in a project: its own, and those that went everywhere with a promoted memory."""

from dataclasses import dataclass
from pathlib import Path

from memory_core.base import secrets
from memory_core.base.text import clip, lines, plain, printable, size, within
from memory_core.claude.workspace import Workspace
from memory_core.folder.words import terms
from memory_core.rules import book, everywhere, following
from memory_core.rules.book import Rule
from memory_core.store import personal

_WORDS_BYTES = 1_500


@dataclass(frozen=True)
class Placed:
    """A rule, and the folder whose book has it."""

    folder: Path
    rule: Rule
    # The line in the personal file, if the rule holds in every project.
    promoted_words: str | None = None

    @property
    def words(self) -> str:
        """What the memory says today. Of a long one, its description and the lines that bear on the rule."""
        note = following.note_of(self.folder, self.rule.memory)
        if self.promoted_words or note is None:
            return printable(secrets.mask(self.promoted_words or ""))
        body = secrets.mask(plain(note.body).strip() or note.description)
        if size(body) > _WORDS_BYTES:
            wanted = set(terms(" ".join([*self.rule.pattern.matches, *self.rule.pattern.having])))
            bearing = [row.strip() for row in lines(body) if wanted.intersection(terms(row))] or [body]
            rows = [clip(row, _WORDS_BYTES // 3) for row in [secrets.mask(note.description), *bearing]]
            body = "\n".join(within(_WORDS_BYTES, rows))
        return printable(body)


def rules(workspace: Workspace) -> list[Placed]:
    found = {placed.rule.id: placed for placed in _own(workspace) if placed.rule.is_on}
    for item in everywhere.record().load().items:
        if words := personal.words_now(item.words):
            for rule in book.of(item.folder).load().rules:
                if rule.id in item.rule_ids and rule.is_on:
                    found[rule.id] = Placed(item.folder, rule, words)
    return list(found.values())


def offers(workspace: Workspace) -> list[Placed]:
    return [placed for placed in _own(workspace) if placed.rule.answer == "offered"]


def _own(workspace: Workspace) -> list[Placed]:
    return [Placed(each.folder, rule) for each in workspace.both() for rule in following.standing(each.folder)]
