"""Whether a text says what the user has had forgotten. A save, a dream, an import and a move all ask here.

A statement is matched against a statement, since a long note shares half the words of almost any sentence.

    Likeness   The two statements                                          So a change is
    "same"     have nearly the same words, or one repeats the other        refused
    "like"     share most of their words, or a word that left with it      held

A lesser likeness is an echo. It stops no change, but an old message that has one is not shown to a model.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal

from pydantic import AwareDatetime

from memory_core.base import sentences
from memory_core.base.text import digest
from memory_core.base.values import Value
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import terms

Likeness = Literal["", "like", "same"]
Words = frozenset[str]

_RISING: tuple[Likeness, ...] = ("", "like", "same")
_HEADING_OR_LABEL = re.compile(r"#+ .*|.*[:：][*_]*")


class Tombstone(Value):
    """One forgotten sentence, as unordered short hashes of its words, so that no search finds it here."""

    at: AwareDatetime
    words: Words

    def is_stated_in(self, text: str) -> bool:
        return bool(Forgotten([self]).in_text(text))


def tombstones(text: str, at: AwareDatetime) -> list[Tombstone]:
    return [Tombstone(at=at, words=words) for words in dict.fromkeys(words for _, words in _statements(text))]


def likeness(words: Words, forgotten: Words) -> Likeness:
    """How much one statement is the forgotten one, by their words alone."""
    shared = len(words & forgotten)
    if words == forgotten:
        return "same"
    if shared < 3:
        return ""
    of_forgotten, of_own = shared / len(forgotten), shared / len(words)
    of_both = 2 * shared / (len(words) + len(forgotten))
    if of_both >= 0.8 or (of_forgotten >= 0.85 and of_own >= 1 / 3 and shared > 3):
        return "same"
    is_inside_it = of_forgotten >= 0.75 and (of_own >= 1 / 4 or shared > 4)
    is_a_part_of_it = of_own >= 0.8 and shared > 3
    return "like" if of_both >= 0.6 or is_inside_it or is_a_part_of_it else ""


def is_echo(words: Collection[str], forgotten: Collection[str]) -> bool:
    """Whether they share half the words of the shorter. It is for where a mistake costs little."""
    shared = sum(word in forgotten for word in words)
    return shared >= max(2, min(3, len(forgotten)), min(len(words), len(forgotten)) / 2)


class Forgotten:
    """What the user has had forgotten. `here` is their folder, and what that still says is never brought back."""

    def __init__(self, stones: Iterable[Tombstone], here: Snapshot | None = None) -> None:
        self._notes = here.notes.values() if here else ()
        self._by_word: dict[str, list[Tombstone]] = defaultdict(list)
        for stone in stones:
            for word in stone.words:
                self._by_word[word].append(stone)

    def in_note(self, note: Note) -> Likeness:
        return self.in_text(f"{note.description}\n{note.body}")

    def in_text(self, text: str, before: str = "") -> Likeness:
        """If the text takes the place of `before`, then to reword what that said brings nothing back."""
        found = self._likenesses(text, counts_the_folders=False)
        was = self._likenesses(before, counts_the_folders=True) if found else {}
        return _RISING[max((rank for stone, rank in found.items() if rank > was.get(stone, 0)), default=0)]

    def echoed_in(self, text: str) -> set[Tombstone]:
        if not self._by_word:
            return set()
        own = [words for _, words in _statements(text)]
        return {
            stone
            for words in [*own, *_neighbours(own)]
            for stone in self._sharing(words)
            if is_echo(words, stone.words)
        }

    def _likenesses(self, text: str, *, counts_the_folders: bool) -> dict[Tombstone, int]:
        found: dict[Tombstone, int] = defaultdict(int)
        own = []
        for sentence, words in _statements(text) if self._by_word else ():
            alike = {stone: each for stone in self._sharing(words) if (each := self._likeness(words, stone.words))}
            if alike and not counts_the_folders and self._is_still_said(sentence, words):
                continue
            own.append(words)
            for stone, each in alike.items():
                found[stone] = max(found[stone], _RISING.index(each))
        # A sentence may have been wrapped over two lines, or cut in two.
        for words in _neighbours(own):
            for stone in self._sharing(words):
                if len(stone.words) > 3 and len(words ^ stone.words) <= len(stone.words) / 3:
                    found[stone] = max(found[stone], _RISING.index(likeness(words, stone.words)))
        return found

    def _likeness(self, words: Words, forgotten: Words) -> Likeness:
        """A short fact has too few words to go by, unless one of them left the folder with it."""
        if found := likeness(words, forgotten):
            return found
        shared = words & forgotten
        is_close = shared == forgotten or 2 * len(shared) / (len(words) + len(forgotten)) > 0.55
        return "like" if is_close and not shared <= self._vocabulary else ""

    def _sharing(self, words: Words) -> list[Tombstone]:
        shared = Counter(stone for word in words for stone in self._by_word.get(word, ()))
        return [stone for stone, number in shared.items() if number > 1]

    def _is_still_said(self, sentence: str, words: Words) -> bool:
        bare = sentence.strip("-*+>|.!?。 ")
        return any(words == each for note in self._notes if bare in note.text for _, each in _statements(note.text))

    @cached_property
    def _vocabulary(self) -> Words:
        words: set[str] = set()
        for note in self._notes:
            words |= terms(note.text)
        return frozenset(map(_hashed, words))


def _statements(text: str) -> Iterator[tuple[str, Words]]:
    """One word states nothing, and nor does a short heading such as "Next steps"."""
    for sentence in sentences.split(text):
        words = terms(sentence)
        if len(words) > 2 or (len(words) == 2 and not _HEADING_OR_LABEL.fullmatch(sentence)):
            yield sentence, frozenset(map(_hashed, words))


def _neighbours(statements: list[Words]) -> Iterator[Words]:
    return (first | second for first, second in pairwise(statements))


@lru_cache(maxsize=50_000)
def _hashed(word: str) -> str:
    """Users have these on disk, so neither this nor the stems of `terms` can change."""
    return digest(word)[:6]
