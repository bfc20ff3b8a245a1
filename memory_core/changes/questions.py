"""What the notes of a question say on its point, and whether a change has settled it."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memory_core.base import secrets, sentences
from memory_core.base.text import one_line
from memory_core.changes.change import Conflict
from memory_core.changes.runs import Write
from memory_core.folder.snapshot import Note
from memory_core.folder.words import terms

_LONGEST = 300
_MOST = 4


class Side(NamedTuple):
    file: str
    says: str


def sides(question: Conflict, notes: Mapping[str, Note]) -> list[Side]:
    """The sentence of each note that has most of the question's words. A note at odds with itself has two."""
    asked = question.why
    for name in question.files:
        asked = asked.replace(name, " ")
    wanted = _words(asked)
    own = [notes[name] for name in dict.fromkeys(question.files) if name in notes]
    found = []
    for note in own:
        shared = {each: wanted & _words(each) for each in _sentences(note)}
        # A value that the question names tells more than a word does.
        ranked = sorted(shared, key=lambda each: -sum(1 + word.isdigit() for word in shared[each]))
        found += [Side(note.name, each) for each in ranked[: 1 if len(own) > 1 else 2] if shared[each]]
    return found[:_MOST]


def is_settled_by(question: Conflict, writes: Sequence[Write], before: Mapping[str, Note]) -> bool:
    """Whether what one of its sides said is no longer in that note."""
    after = {write.name: write.note for write in writes if not write.changed.is_upkeep}
    if after.keys().isdisjoint(question.files):
        return False
    for side in sides(question, before):
        if side.file in after and ((note := after[side.file]) is None or side.says not in _sentences(note)):
            return True
    return False


def _sentences(note: Note) -> list[str]:
    text = secrets.mask(note.body.strip() or note.description)
    return [one_line(sentences.bare(each), _LONGEST) for each in sentences.split(text) if not each.startswith("#")]


def _words(text: str) -> set[str]:
    return terms(text) | set(re.findall(r"\d+", text))
