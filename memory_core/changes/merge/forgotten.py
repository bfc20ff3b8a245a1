"""Whether a text from elsewhere says what the user has had forgotten here."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from memory_core.base.values import now
from memory_core.changes.vetoes import Tombstone, tombstones
from memory_core.folder.snapshot import Note, Snapshot

Likeness = Literal["same", "like", ""]

# How much of a forgotten sentence one sentence must hold.
_SAME = 0.85
_LIKE = 2 / 3
_FEWEST_WORDS = 3


class Forgotten:
    """Stricter than the check on a model's changes, since to refuse a memory by mistake would leave it behind."""

    def __init__(self, stones: Sequence[Tombstone], here: Snapshot) -> None:
        self._stones = stones
        self._here = here

    def in_note(self, note: Note) -> Likeness:
        return self.in_text(f"{note.description}\n{note.body}")

    def in_text(self, text: str) -> Likeness:
        found: set[Likeness] = set()
        sentences = _sentences(text) if self._stones else set()
        every_word = frozenset().union(*sentences)
        for stone in self._stones:
            if len(stone.words & every_word) < _LIKE * len(stone.words):
                continue
            for words in sentences:
                if (likeness := _likeness(words, stone.words)) and words not in self._still_said:
                    found.add(likeness)
        if "same" in found:
            return "same"
        return "like" if found else ""

    @cached_property
    def _still_said(self) -> set[frozenset[str]]:
        """What the folder says anyway, such as a heading that many memories share, is not brought back."""
        said: set[frozenset[str]] = set()
        for note in self._here.notes.values():
            said |= _sentences(f"{note.description}\n{note.body}")
        return said


def _sentences(text: str) -> set[frozenset[str]]:
    return {stone.words for stone in tombstones(text, now())}


def _likeness(words: frozenset[str], forgotten: frozenset[str]) -> Likeness:
    shared = len(words & forgotten)
    if words == forgotten:
        return "same"
    if shared < _FEWEST_WORDS:
        return ""
    if shared >= _SAME * len(forgotten):
        return "same" if shared >= len(words) / 3 else "like"
    return "like" if shared >= _LIKE * len(forgotten) and shared >= len(words) / 2 else ""
