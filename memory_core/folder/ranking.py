"""Ranking texts by the words that they share with a query. It suggests what to read and never decides a change.

`scores` is the one formula. `search.Query` feeds it what a person typed, and `Corpus` feeds it whole passages.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import chain
from typing import TypeVar

from memory_core.folder.words import terms

# How soon further hits of one word stop counting, as in BM25.
_SATURATION = 1.2
# A text is compared with those that share most of its 40 rarest words, at most 48 for each word.
_SIGNATURE = 40
_CROWD = 48

Key = TypeVar("Key", int, str, tuple[str, str])


def scores(hits_by_word: Iterable[Mapping[Key, float]], lengths: Mapping[Key, float]) -> dict[Key, float]:
    """Each word of the query comes with its hits in the texts that have it. `lengths` has every text's, in words.

    A passage has many words that match by chance, so one rare word must outweigh several common ones.
    """
    weights: dict[Key, list[float]] = defaultdict(list)
    for hits in filter(None, hits_by_word):
        weight = _weight(len(hits), len(lengths))
        for key, number in hits.items():
            weights[key].append(weight * (number * (1 + _SATURATION) / (number + _SATURATION)))
    return {key: _score(own, lengths[key]) for key, own in weights.items()}


def _score(weights: Iterable[float], length: float) -> float:
    return math.fsum(weights) / math.log(8 + length)


def _weight(holders: int, texts: int) -> float:
    return math.log(1 + texts / holders) ** 2


class Corpus:
    """Texts by key, cut into words once so that they can be asked about often."""

    def __init__(self, texts: Iterable[tuple[str, str]]) -> None:
        # Tuples of interned words take a tenth of the room of sets.
        self._terms = {key: tuple(terms(text)) for key, text in texts}
        self._counts = Counter(chain.from_iterable(self._terms.values()))
        self._lengths = {key: len(own) for key, own in self._terms.items()}
        self._whole_weights: dict[str, float] = {}

    def search(self, query: str) -> list[str]:
        """The keys of the texts that share a word with the query, best first."""
        wanted = terms(query)
        holders = _by_term({key: wanted.intersection(own) for key, own in self._terms.items()})
        return best_first(scores((dict.fromkeys(holders[term], 1) for term in sorted(holders)), self._lengths))

    def neighbours(self, key: str, most: int) -> dict[str, float]:
        """The texts that share most rare words with this one, each with its cosine, closest first."""
        cosines = {other: self._cosine(key, other) for other, _ in self._votes(key).most_common(most)}
        return {other: cosines[other] for other in best_first(cosines)}

    def pairs(self, among: Collection[str], least: float) -> list[tuple[str, str]]:
        """Pairs with a cosine of `least` or more and a member in `among`, closest first."""
        candidates = set()
        for key in among:
            # In a long text, a word or two in common is chance.
            enough = len(self._signatures[key]) // 10
            for other, shared in self._votes(key).most_common(3):
                if shared >= enough:
                    candidates.add((min(key, other), max(key, other)))
        cosines = {pair: self._cosine(*pair) for pair in candidates}
        return best_first({pair: cosine for pair, cosine in cosines.items() if cosine >= least})

    def _votes(self, key: str) -> Counter[str]:
        """Comparing all with all is quadratic. Related texts share rare words, so count only those."""
        votes = Counter(chain.from_iterable(self._signers[term][:_CROWD] for term in self._signatures[key]))
        del votes[key]
        return votes

    @cached_property
    def _signatures(self) -> dict[str, list[str]]:
        """Each text's rarest words, among those that another text has too."""
        by_rarity = sorted(sorted(self._counts), key=self._counts.__getitem__)
        first_shared = bisect_left(by_rarity, 2, key=self._counts.__getitem__)
        place_of = {term: place for place, term in enumerate(by_rarity)}
        signatures = {}
        for key, own in self._terms.items():
            places = sorted(map(place_of.__getitem__, own))  # Numbers sort several times faster than words.
            start = bisect_left(places, first_shared)
            signatures[key] = [by_rarity[place] for place in places[start : start + _SIGNATURE]]
        return signatures

    @cached_property
    def _signers(self) -> dict[str, list[str]]:
        return _by_term(self._signatures)

    @cached_property
    def _weights(self) -> dict[str, float]:
        by_number = {number: _weight(number, len(self._terms)) for number in set(self._counts.values())}
        return {term: by_number[number] for term, number in self._counts.items()}

    def _cosine(self, one: str, other: str) -> float:
        shared = set(self._terms[one]).intersection(self._terms[other])
        return self._weigh(shared) / math.sqrt(self._whole_weight(one) * self._whole_weight(other))

    def _whole_weight(self, key: str) -> float:
        if key not in self._whole_weights:
            self._whole_weights[key] = self._weigh(self._terms[key])
        return self._whole_weights[key]

    def _weigh(self, some: Iterable[str]) -> float:
        return math.fsum(map(self._weights.__getitem__, some))


def _by_term(terms_by_key: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    keys = defaultdict(list)
    for key, own in terms_by_key.items():
        for term in own:
            keys[term].append(key)
    return keys


def best_first(scored: Mapping[Key, float]) -> list[Key]:
    return sorted(scored, key=lambda key: (-scored[key], key))
