"""Word overlap, in any script. It suggests what to read and never decides a change."""

import math
import re
import sys
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property
from itertools import chain
from typing import TypeVar

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"

_WORD = re.compile(rf"[^\W_{CJK}]{{2,}}")
# These scripts have no spaces, so every two characters stand for a word.
_PAIR = re.compile(f"(?=([{CJK}]{{2}}))")
_COMMON_WORDS = """
    about after all also an and any apply are as at be because been before but by can could did do does for
    from had has have he her his how if in into is it its just me my no not of on one only or our out please
    she should so than that the their them then there these they this to up us user was we were what when
    which who why will with would you your
"""
_COMMON = frozenset(_COMMON_WORDS.split())

# A text is compared with those that share most of its 40 rarest words, at most 48 for each word.
_SIGNATURE = 40
_CROWD = 48

Key = TypeVar("Key", str, tuple[str, str])

_ASCII_GAPS = str.maketrans({code: " " for code in range(128) if not chr(code).isalnum()})


@cache
def _stem(word: str) -> str:
    """Cut short, so that most inflections agree. Interned, since a large folder repeats each many times."""
    return "" if len(word) < 2 or word in _COMMON else sys.intern(word[:6].removesuffix("s"))


def terms(text: str) -> set[str]:
    folded = text.casefold()
    if folded.isascii():  # The same words, in a third of the time.
        return set(map(_stem, folded.translate(_ASCII_GAPS).split())) - {""}
    return {*map(_stem, _WORD.findall(folded)), *map(sys.intern, _PAIR.findall(folded))} - {""}


def share(part: Collection[str], whole: Collection[str]) -> float:
    """How much of `part` is in `whole`, from 0 to 1."""
    return sum(term in whole for term in part) / len(part) if part else 0.0


class Corpus:
    """Texts by key, with each word weighted by its rarity."""

    def __init__(self, texts: Iterable[tuple[str, str]]) -> None:
        # Tuples of interned words take a tenth of the room of sets.
        self._terms = {key: tuple(sorted(terms(text))) for key, text in texts}
        self._counts = Counter(chain.from_iterable(self._terms.values()))
        self._weights = {term: math.log(1 + len(self._terms) / n) ** 2 for term, n in self._counts.items()}

    def search(self, query: str) -> list[str]:
        """The keys of the texts that share a word with the query, best first."""
        wanted = terms(query)
        scores = {
            key: self._weigh(shared) / math.log(8 + len(own))
            for key, own in self._terms.items()
            if (shared := wanted.intersection(own))
        }
        return _best_first(scores)

    def matches(self, query: str) -> dict[str, float]:
        """The texts that share two or more uncommon words with the query, each with a score. Quick to ask often."""
        scores: dict[str, float] = defaultdict(float)
        shared: Counter[str] = Counter()
        for term in sorted(terms(query)):
            if 0 < self._counts[term] <= _CROWD:
                shared.update(self._holders[term])
                for key in self._holders[term]:
                    scores[key] += self._weights[term]
        return {key: scores[key] / math.log(8 + len(self._terms[key])) for key in shared if shared[key] > 1}

    def neighbours(self, key: str, most: int) -> dict[str, float]:
        """The texts that share most rare words with this one, each with its cosine, closest first."""
        scores = {other: self._cosine(key, other) for other, _ in self._votes(key).most_common(most)}
        return {other: scores[other] for other in _best_first(scores)}

    def pairs(self, among: Collection[str], least: float) -> list[tuple[str, str]]:
        """Pairs with a cosine of `least` or more and a member in `among`, closest first."""
        candidates = set()
        for key in among:
            # In a long text, a word or two in common is chance.
            enough = len(self._signatures[key]) // 10
            for other, shared in self._votes(key).most_common(3):
                if shared >= enough:
                    candidates.add((min(key, other), max(key, other)))
        scores = {pair: self._cosine(*pair) for pair in candidates}
        return _best_first({pair: score for pair, score in scores.items() if score >= least})

    def _votes(self, key: str) -> Counter[str]:
        """Comparing all with all is quadratic. Related texts share rare words, so count only those."""
        votes = Counter(chain.from_iterable(self._signers[term][:_CROWD] for term in self._signatures[key]))
        del votes[key]
        return votes

    @cached_property
    def _signatures(self) -> dict[str, list[str]]:
        """Each text's rarest words, among those that another text has too."""
        signatures = {}
        for key, own in self._terms.items():
            by_rarity = sorted(own, key=self._counts.__getitem__)
            first_shared = bisect_left(by_rarity, 2, key=self._counts.__getitem__)
            signatures[key] = by_rarity[first_shared : first_shared + _SIGNATURE]
        return signatures

    @cached_property
    def _signers(self) -> dict[str, list[str]]:
        return _by_term(self._signatures)

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        return _by_term(self._terms)

    def _cosine(self, one: str, other: str) -> float:
        first, second = self._terms[one], self._terms[other]
        return self._weigh(set(first).intersection(second)) / math.sqrt(self._weigh(first) * self._weigh(second))

    def _weigh(self, some: Iterable[str]) -> float:
        return math.fsum(map(self._weights.__getitem__, some))


def _by_term(terms_by_key: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    keys = defaultdict(list)
    for key, own in terms_by_key.items():
        for term in own:
            keys[term].append(key)
    return keys


def _best_first(scores: Mapping[Key, float]) -> list[Key]:
    return sorted(scores, key=lambda key: (-scores[key], key))
