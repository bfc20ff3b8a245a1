"""Ranking texts by a query that a person typed, in any script.

There is no word index to build or to go stale. A query has a few words, and looking for each in every text is quick.
"""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memory_core.base.errors import UsageError
from memory_core.folder.snapshot import Note
from memory_core.folder.words import CJK

QUERY_CHARACTERS = 500

# Chinese is written against the Latin words in it, so its characters count as a gap beside those.
_LETTER = rf"[^\W_{CJK}]"
_QUERY_WORD = re.compile(rf"(?P<unspaced>[{CJK}]+)|{_LETTER}+(?:[.'’]{_LETTER}+)*[+#]*")
_ENDING = re.compile(
    r"(?<=\w{3})(?:ments?|ing|ies|ed|es|(?<!s)s|e|y"
    r"|[ая]ми|[ое]го|[ое]му|[ыи]ми|[аяие]ть|[ео]в|[аяыи]х|[аяоеыи]м|[оеыи]й|[аи]я|[оыи]е|[уи]ю|ии|[аяуюоеыиьйіїє])$"
)
_FILLER = re.compile("a|an|the|of|to|in|on|for|and|or|is|are|do|does|how|what|we|i|my|it|и|в|на|с|по|как|что")

# How much a hit counts when it is another form of the word, or lies inside a longer one.
_OTHER_FORM = 0.7
_INSIDE = 0.2
# A hit in the name, the title or the description counts as this many in the body.
_HEADING = 3
# BM25's usual constants.
_SATURATION = 1.2
_LENGTH_EFFECT = 0.75


def fold(text: str) -> str:
    """Without case, accents or width, since people leave those out of a query. No line is added or lost."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f](?<!и\u0306)", "", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


class Term:
    """One word of a query."""

    def __init__(self, word: str, *, is_literal: bool = False) -> None:
        self.word = word
        self.stem = word
        self._pattern = None
        if not is_literal:
            self.stem = _ENDING.sub("", word)
            # The stem comes first, so that the engine can skip ahead to it.
            stem = re.escape(self.stem)
            self._pattern = re.compile(f"{stem}(?<!{_LETTER}{stem})({_LETTER}*)")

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


@dataclass(frozen=True)
class Text:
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
        self.phrase = " ".join(fold(typed).split())
        if not self.phrase:
            raise UsageError("Give something to search for.")
        self.terms = _terms(self.phrase)

    def rank(self, texts: Sequence[Text]) -> list[tuple[int, float]]:
        """The place in `texts` and the score of each that matches, best first."""
        hits, has_phrase = {}, set()
        for place, text in enumerate(texts):
            folded = fold(f"{text.note.name}\n{text.listed_as}\n{text.note.text}")
            # Most texts end here, with their headers unparsed.
            if not any(term.stem in folded for term in self.terms):
                continue
            heading, body = fold(text.heading), fold(text.note.body)
            own = [_HEADING * min(1, term.hits(heading)) + term.hits(body) for term in self.terms]
            if any(own):
                hits[place] = own
                if len(self.terms) > 1 and (self.phrase in heading or self.phrase in body):
                    has_phrase.add(place)
        if not hits:
            return []

        holders = [sum(map(bool, column)) for column in zip(*hits.values(), strict=True)]
        rarities = [math.log(1 + (len(texts) - number + 0.5) / (number + 0.5)) for number in holders]
        usual_length = sum(len(text.note.text) for text in texts) / len(texts) or 1
        scores = {}
        for place, own in hits.items():
            scores[place] = _score(own, rarities, len(texts[place].note.text) / usual_length)
            if place in has_phrase:
                scores[place] *= 1.5
        return sorted(scores.items(), key=lambda pair: -pair[1])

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
        at = next((folded.index(words) for words in wanted if words in folded), 0)
        start = max(0, min(at * len(line) // len(folded) - characters // 4, len(line) - characters))
        part = line[start : start + characters].strip()
        if start:
            part = "…" + part
        if start + characters < len(line):
            part += "…"
        return part


def _terms(phrase: str) -> list[Term]:
    terms = {}
    for found in _QUERY_WORD.finditer(phrase):
        word = found[0]
        if not found["unspaced"]:
            terms[word] = Term(word)
            continue
        # These scripts have no spaces, so every two characters stand for a word.
        for start in range(max(1, len(word) - 1)):
            pair = word[start : start + 2]
            terms[pair] = Term(pair, is_literal=True)
    telling = [term for word, term in terms.items() if not _FILLER.fullmatch(word)]
    return telling or list(terms.values()) or [Term(phrase, is_literal=True)]


def _score(hits: Sequence[float], rarities: Sequence[float], relative_length: float) -> float:
    """BM25, scaled by the share of the query that the text has, so that all the words beat one word many times."""
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * relative_length)
    total = sum(rarity * number / (number + damping) for number, rarity in zip(hits, rarities, strict=True))
    share = sum(min(1, number) for number in hits) / len(hits)
    return total * share**2
