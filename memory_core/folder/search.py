"""Ranking texts by a query that a person typed, in any script.

There is no word index to build or to go stale. A query has a few words, and looking for each in every text is quick.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memory_core.base.errors import UsageError
from memory_core.base.patterns import regex
from memory_core.folder import ranking, words
from memory_core.folder.snapshot import Note

QUERY_CHARACTERS = 500

_ENDING = regex(
    r"(?<=\w{3})(?:ments?|ing|ies|ed|es|(?<!s)s|e|y"
    r"|[ая]ми|[ое]го|[ое]му|[ыи]ми|[аяие]ть|[ео]в|[аяыи]х|[аяоеыи]м|[оеыи]й|[аи]я|[оыи]е|[уи]ю|ии|[аяуюоеыиьйіїє])$"
)
_FILLER = regex("a|an|the|of|to|in|on|for|and|or|is|are|do|does|how|what|we|i|my|it|и|в|на|с|по|как|что")
# Arabic and Hebrew write "the", "and" and "in" as part of the next word.
_ARABIC_ARTICLE = "[وف]?(?:[بك]?ال|لل)(?=..)"
_JOINED_WORDS = "(?:[وف]?[بكل]?(?:ال|ل)?|[והבלמשכ]{0,4})"

# How much a hit counts when it is another form of the word, or lies inside a longer one.
_OTHER_FORM = 0.7
_INSIDE = 0.2
# A hit in the name, the title or the description counts as this many in the body.
_HEADING = 3
_PHRASE = 1.5
_CHARACTERS_A_WORD = 6


def fold(text: str) -> str:
    """Without case, accents or width, since people leave those out of a query. No line is added or lost."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f](?<!и\u0306)", "", unicodedata.normalize("NFD", words.normal(text)))
    return unicodedata.normalize("NFC", bare).replace("ı", "i")


class Term:
    """One word of a query."""

    def __init__(self, word: str, *, is_literal: bool = False) -> None:
        self.word = word
        self.stem = word
        self._pattern = None
        if not is_literal:
            self.word = re.sub(f"^{_ARABIC_ARTICLE}", "", word)
            self.stem = _ENDING.sub("", self.word)
            # The stem comes first, so that the engine can skip ahead to it.
            stem = re.escape(self.stem)
            letter = words.letter()
            self._pattern = re.compile(f"{stem}(?<!{letter}{stem})({letter}*)")
            if re.match("[א-תء-ي]", word):
                self._pattern = re.compile(f"(?<!{letter}){_JOINED_WORDS}{stem}({letter}*)")

    def hits(self, folded: str) -> float:
        anywhere = folded.count(self.stem)
        if not anywhere or self._pattern is None:
            return anywhere
        endings = self._pattern.findall(folded)
        exact = endings.count(self.word.removeprefix(self.stem))
        if len(self.word) < 3:
            return exact
        other_forms = sum(len(ending) <= min(5, len(self.stem) - 1) for ending in endings) - exact
        hits = exact + _OTHER_FORM * max(0, other_forms)
        if not hits and len(self.word) > 3 and self.word in folded:
            return _INSIDE
        return hits


class Text(NamedTuple):
    """Something to search: a note, and what the index says of it."""

    note: Note
    listed_as: str = ""
    # An index's name says nothing of what is in it.
    is_named: bool = True

    @property
    def heading(self) -> str:
        if not self.is_named:
            return ""
        header = self.note.header
        stated = [header.get(key, "") for key in ("name", "title", "description")]
        return "\n".join([self.note.name[:-3], *stated, self.listed_as])


class Query:
    def __init__(self, typed: str) -> None:
        if len(typed) > QUERY_CHARACTERS:
            raise UsageError(f"A search takes at most {QUERY_CHARACTERS} characters.")
        self.phrase = " ".join((fold(typed).strip() or typed).split())
        if not self.phrase:
            raise UsageError("Give something to search for.")
        self.terms = _terms(self.phrase)

    def rank(self, texts: Sequence[Text]) -> list[tuple[int, float]]:
        """The place in `texts` and the score of each that matches, best first."""
        hits_by_word: list[dict[int, float]] = [{} for _ in self.terms]
        has_phrase = set()
        for place, text in enumerate(texts):
            folded = fold(f"{text.note.name}\n{text.listed_as}\n{text.note.text}")
            # Most texts end here, with their headers unparsed.
            if not any(term.stem in folded for term in self.terms):
                continue
            heading, body = fold(text.heading), fold(text.note.body)
            for term, hits in zip(self.terms, hits_by_word, strict=True):
                if number := _HEADING * min(1, term.hits(heading)) + term.hits(body):
                    hits[place] = number
            if len(self.terms) > 1 and (self.phrase in heading or self.phrase in body):
                has_phrase.add(place)

        lengths = {place: len(text.note.text) / _CHARACTERS_A_WORD for place, text in enumerate(texts)}
        scores = ranking.scores(hits_by_word, lengths)
        for place in scores:
            # All the words beat one word many times.
            share = sum(min(1, hits.get(place, 0)) for hits in hits_by_word) / len(self.terms)
            scores[place] *= share**2
            if place in has_phrase:
                scores[place] *= _PHRASE
        return [(place, scores[place]) for place in ranking.best_first(scores)]

    def is_all_in(self, text: Text) -> bool:
        folded = fold(f"{text.heading}\n{text.note.body}")
        return all(term.hits(folded) for term in self.terms)

    def best_line(self, lines: Mapping[int, str]) -> int | None:
        """The number of the first line that has most of the query."""
        best, most = None, 0.0
        for number, line in lines.items():
            folded = fold(line)
            worth = sum(min(1, term.hits(folded)) for term in self.terms)
            if worth and self.phrase in folded:
                worth += 0.5
            if worth > most:
                best, most = number, worth
        return best

    def excerpt(self, line: str, characters: int) -> str:
        """The line or, if it is too long, the part of it where the match is."""
        line = " ".join(line.split())
        if len(line) <= characters:
            return line
        folded = fold(line)
        wanted = [self.phrase, *sorted((term.stem for term in self.terms), key=len, reverse=True)]
        at = next((folded.index(each) for each in wanted if each in folded), 0)
        start = max(0, min(at * len(line) // len(folded) - characters // 4, len(line) - characters))
        part = line[start : start + characters].strip()
        if start:
            part = "…" + part
        if start + characters < len(line):
            part += "…"
        return part


def _terms(phrase: str) -> list[Term]:
    letter = words.letter()
    terms = {}
    for unspaced, word in re.findall(f"([{words.UNSPACED}]+)|({letter}+(?:[.'’]{letter}+)*[+#]*)", phrase):
        if word:
            terms[word] = Term(word)
        for pair in words.pairs(unspaced):
            terms[pair] = Term(pair, is_literal=True)
    telling = [term for word, term in terms.items() if not _FILLER.fullmatch(word)]
    return telling or list(terms.values()) or [Term(phrase, is_literal=True)]
