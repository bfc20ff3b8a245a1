"""Whether a text says what the user has had forgotten. A save, a dream, an import and a move all ask here.

A statement is matched against a statement, since a long note shares half the words of almost any sentence. Words
count by how seldom the folder uses them, so that a project's own vocabulary proves nothing, in any language.

    Likeness   The two statements                                          So a change is
    "same"     have nearly the same words, or one repeats the other        refused
    "like"     share most of the words that set the forgotten one apart    held

A lesser likeness is an echo. It stops no change, but an old message that has one is not shown to a model.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from pydantic import AwareDatetime

from memory_core.base import sentences
from memory_core.base.patterns import regex
from memory_core.base.text import digest
from memory_core.base.values import Value
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import terms, terms_as_first_cut

Likeness = Literal["", "like", "same"]
Words = frozenset[str]

_HEADING_OR_LABEL = regex(r"#+ .*|.*[:：][*_]*")


class Tombstone(Value):
    """One forgotten sentence, as unordered short hashes of its words, so that no search finds it here."""

    at: AwareDatetime
    words: Words


class _Statement(NamedTuple):
    text: str
    words: Words
    is_joined: bool = False


class _Match(NamedTuple):
    statement: _Statement
    stone: Tombstone
    likeness: Likeness


def tombstones(text: str, at: AwareDatetime) -> list[Tombstone]:
    distinct = dict.fromkeys(each.words for each in _cut(text, terms) if not each.is_joined)
    return [Tombstone(at=at, words=words) for words in distinct]


def statements_of(note: Note) -> str:
    """All of a note that can state a fact, which the rest of its header cannot."""
    return f"{note.description}\n{note.body}"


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
        return self.in_text(statements_of(note))

    def in_text(self, text: str, before: str = "") -> Likeness:
        """If the text takes the place of `before`, then to reword what that said brings nothing back."""
        found = [match for match in self._matches(text) if not self._is_still_said(match.statement)]
        was = {(match.stone, match.likeness) for match in self._matches(before)} if found else set()
        new = {
            match.likeness for match in found if was.isdisjoint({(match.stone, "same"), (match.stone, match.likeness)})
        }
        if "same" in new:
            return "same"
        return "like" if new else ""

    def echoed_in(self, text: str) -> set[Tombstone]:
        return {
            stone
            for statement in (_statements(text) if self._by_word else ())
            for stone in self._sharing(statement.words)
            if is_echo(statement.words, stone.words)
        }

    def _matches(self, text: str) -> Iterator[_Match]:
        for statement in _statements(text) if self._by_word else ():
            for stone in self._sharing(statement.words):
                # Two sentences together would resemble too much, so they must be all but the same.
                if statement.is_joined and len(statement.words ^ stone.words) > len(stone.words) // 4:
                    continue
                if likeness := self._likeness(statement.words, stone.words):
                    yield _Match(statement, stone, likeness)

    def _likeness(self, words: Words, forgotten: Words) -> Likeness:
        """The numbers were chosen with `benchmarks/forgetting`."""
        shared = words & forgotten
        of_forgotten, of_own = len(shared) / len(forgotten), len(shared) / len(words)
        of_both = 2 * len(shared) / (len(words) + len(forgotten))
        is_long = len(shared) > 3
        if words == forgotten or (shared == forgotten and is_long and of_own >= 1 / 3):
            return "same"
        if max(of_forgotten, of_own) < 1 / 2:
            return ""

        evidence = self._weigh(shared)
        kept = evidence / self._weigh(forgotten)
        if is_long and of_both >= 0.75 and kept >= 0.6:
            return "same" if of_both >= 0.8 and kept >= 0.75 else "like"
        is_reworded = of_both > 0.55 and kept >= 0.45
        is_inside_it = min(of_forgotten, kept) >= 0.75 and (of_own >= 1 / 5 or len(shared) > 4)
        is_a_part_of_it = is_long and of_own >= 0.8 and evidence >= 1.7
        return "like" if evidence >= 1.2 and (is_reworded or is_inside_it or is_a_part_of_it) else ""

    def _weigh(self, words: Words) -> float:
        """A word that has left the folder counts for 1, and one that a tenth of its notes use for a half."""
        tenth = max(2, len(self._notes) / 10)
        return math.fsum(1 / (1 + self._uses[word] / tenth) for word in words)

    @cached_property
    def _uses(self) -> Counter[str]:
        notes_by_word = Counter(chain.from_iterable(terms(note.text) for note in self._notes))
        return Counter({_hashed(word): number for word, number in notes_by_word.items()})

    def _sharing(self, words: Words) -> list[Tombstone]:
        shared = Counter(stone for word in words for stone in self._by_word.get(word, ()))
        return [stone for stone, number in shared.items() if number > 1]

    def _is_still_said(self, statement: _Statement) -> bool:
        bare = statement.text.strip("-*+>|.!?。 ")
        holders = (note for note in self._notes if bare in note.text)
        return any(each.words == statement.words for note in holders for each in _statements(statements_of(note)))


def _statements(text: str) -> Iterable[_Statement]:
    """A tombstone does not say which release cut its words. Outside ASCII they differ, so both ways are tried."""
    if text.isascii():
        return _cut(text, terms)
    return dict.fromkeys([*_cut(text, terms), *_cut(text, terms_as_first_cut)])


def _cut(text: str, into_words: Callable[[str], set[str]]) -> Iterator[_Statement]:
    """Each sentence, and each with the next, since one may have been wrapped over two lines or cut in two.

    One word states nothing, and nor does a short heading such as "Next steps".
    """
    last: _Statement | None = None
    for sentence in sentences.split(text):
        own = _Statement(sentence, frozenset(map(_hashed, into_words(sentence))))
        if len(own.words) < 3 and _HEADING_OR_LABEL.fullmatch(sentence):
            continue
        if len(own.words) > 1:
            yield own
        if last and len(joined := last.words | own.words) > max(len(last.words), len(own.words)):
            yield _Statement(sentence, joined, is_joined=True)
        last = own


@lru_cache(maxsize=50_000)
def _hashed(word: str) -> str:
    """Users have these on disk, so neither this nor the stems of `terms` can change."""
    return digest(word)[:6]
