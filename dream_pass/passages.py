"""Sentences of other memories that bear on those being read.

A correction hides in a note on another subject, and one sentence of the note that it outdates shows the clash.
Twenty such sentences cost what one whole memory does. The weights were fitted on `benchmarks/months/tuning`.
"""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from dream_pass.evidence import states_something
from memory_core.base import secrets, sentences
from memory_core.base.patterns import regex
from memory_core.base.text import size
from memory_core.folder.snapshot import Note
from memory_core.folder.words import terms

_LONGEST = 200
_BREAK = regex(r"\n\s*\n|\n(?=[ \t]*(?:[-*+|#>]|\d+[.)]))")
# For the tags and the date that go around one memory's passages.
_WRAPPING_BYTES = 55
# A word that more sentences have leads to none of them.
_CROWD = 60
_MATCHES_PER_SENTENCE = 12
_LIKE_A_GUESS = 6

# A correction tells of a change, and the claim that it outdates tells of none. This only orders what is shown.
_TELLS_OF_A_CHANGE = regex(
    r"\b(?:no longer|any ?more|instead|moved?|switched|changed|renamed|replaced|dropped|removed|deleted|raised|lowered"
    r"|since|now|old|new|gone|was|were|had|took|taken|used to|until"
    r"|ya no|ahora|desde|antes|désormais|depuis|jetzt|seit)\b"
    r"|(?![ -~])(?:不再|改|已|现在|迁|原来|之后|起"
    r"|больше не|теперь|вместо|переех|перешл|перенес|прежн|раньше|стар[ыаоу])"
)
_CHANGE_WEIGHT = 1.6
_OWN_CHANGE_WEIGHT = 0.7
_STATES_SOMETHING_WEIGHT = 1.5
# Most claims that go stale give a number, and their corrections give another, of the same thing.
_MEASURE = regex(r"(\d[\d.,:]*+)\s?([^\W\d]{1,6}|%|)")
_NUMBERS_WEIGHT = 1.4
_OTHER_MEASURE_WEIGHT = 1.3
# How much it counts that a sentence has words of the other memory's name or description.
_SUBJECT_POWER = 0.2


class _Sentence:
    def __init__(self, text: str, memory: str = "") -> None:
        self.text = text
        self.memory = memory
        self.terms = terms(text)

    @cached_property
    def tells_of_a_change(self) -> bool:
        return bool(_TELLS_OF_A_CHANGE.search(self.text.lower()))

    @cached_property
    def measures(self) -> dict[str, str]:
        """Its numbers, by the word that follows each."""
        return {unit: number for number, unit in _MEASURE.findall(self.text)}


def bearing_on(texts: Iterable[str], others: Sequence[Note], room: int) -> dict[str, list[str]]:
    """Each memory's sentences, word for word and in their own order."""
    claims = Claims(others)
    scores: dict[int, float] = {}
    for text in texts:
        for sentence in _sentences_of(text):
            for place, score in claims.outdated_by(sentence):
                scores[place] = max(scores.get(place, 0), score)

    chosen = []
    named = set()
    for place in sorted(scores, key=lambda place: (-scores[place], place)):
        claim = claims.all[place]
        cost = size(claim.text) + size("\n[…]\n")
        if claim.memory not in named:
            cost += _WRAPPING_BYTES + size(claim.memory)
        if cost <= room:
            room -= cost
            chosen.append(place)
            named.add(claim.memory)
    found: dict[str, list[str]] = {}
    for place in sorted(chosen):
        found.setdefault(claims.all[place].memory, []).append(claims.all[place].text)
    return found


def passages_of(text: str) -> Iterator[str]:
    """Paragraphs and list items, with long ones cut between sentences."""
    # A secret that was cut in two would no longer be recognised.
    for paragraph in _BREAK.split(secrets.mask(text)):
        ends = sentences.ends(paragraph)
        start = 0
        while start < len(paragraph):
            end = start + _LONGEST
            if end < len(paragraph):
                space = paragraph.rfind(" ", start + _LONGEST // 2, end)
                end = max(ends[bisect(ends, start) : bisect(ends, end)], default=end if space < 0 else space)
            if passage := paragraph[start:end].strip():
                yield passage
            start = end


def _sentences_of(text: str, memory: str = "") -> Iterator[_Sentence]:
    return (_Sentence(each, memory) for passage in passages_of(text) for each in sentences.split(passage))


class Claims:
    """The sentences of some memories, by their words."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self.all: list[_Sentence] = []
        for note in notes:
            self.all += _sentences_of(f"{note.header.get('description', '')}\n\n{note.body}", note.name)
        self._subjects = {note.name: terms(f"{note.name} {note.description}") for note in notes}
        places = defaultdict(list)
        for place, claim in enumerate(self.all):
            for term in claim.terms:
                places[term].append(place)
        self._places = {term: own for term, own in places.items() if len(own) <= _CROWD}
        # A word that one memory keeps repeating is its subject, and tells as much as a rare one.
        self._weights = {}
        for term, own in self._places.items():
            memories = len({self.all[place].memory for place in own})
            self._weights[term] = math.log(1 + len(self.all) / len(own)) * math.log(1 + len(notes) / memories)

    def like(self, guess: str, news: str) -> list[tuple[str, str]]:
        """The few that best fit a model's guess at an old claim and the words that outdate it, each with its memory."""
        scores = dict(self.outdated_by(_Sentence(f"{guess} {news}")))
        both = sorted(scores, key=lambda place: -scores[place])
        scores = dict(self.outdated_by(_Sentence(guess)))
        alone = sorted(scores, key=lambda place: -scores[place])
        places = list(dict.fromkeys([*both[: _LIKE_A_GUESS // 2], *alone, *both]))[:_LIKE_A_GUESS]
        return [(self.all[place].memory, self.all[place].text) for place in places]

    def outdated_by(self, sentence: _Sentence) -> Iterator[tuple[int, float]]:
        """The places of the likeliest, each with its score."""
        words = sorted(sentence.terms & self._places.keys())
        shared: dict[int, float] = defaultdict(float)
        for term in words:
            weight = self._weights[term]
            for place in self._places[term]:
                shared[place] += weight
        own_weight = 1.0
        if shared and sentence.tells_of_a_change:
            own_weight *= _CHANGE_WEIGHT
        if shared and states_something(sentence.text):
            own_weight *= _STATES_SOMETHING_WEIGHT
        for place in sorted(shared, key=shared.__getitem__, reverse=True)[:_MATCHES_PER_SENTENCE]:
            claim = self.all[place]
            subject = math.fsum(map(self._weights.__getitem__, self._subjects[claim.memory].intersection(words)))
            yield place, shared[place] * own_weight * (1 + subject) ** _SUBJECT_POWER * _clash(sentence, claim)


def _clash(sentence: _Sentence, claim: _Sentence) -> float:
    weight = _OWN_CHANGE_WEIGHT if claim.tells_of_a_change else 1.0
    if sentence.measures and claim.measures:
        weight *= _NUMBERS_WEIGHT
        if any(unit and claim.measures.get(unit, number) != number for unit, number in sentence.measures.items()):
            weight *= _OTHER_MEASURE_WEIGHT
    return weight
