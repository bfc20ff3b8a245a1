"""Word overlap, in any script. It suggests what to read and never decides a change."""

import math
import re
import sys
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache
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

    def pairs(self, among: Collection[str], least: float) -> list[tuple[str, str]]:
        """Pairs with a cosine of `least` or more and a member in `among`, closest first."""
        scores = {pair: self._cosine(*pair) for pair in self._candidates(among)}
        return _best_first({pair: score for pair, score in scores.items() if score >= least})

    def _candidates(self, among: Collection[str]) -> set[tuple[str, str]]:
        """Comparing all with all is quadratic. Look-alikes share rare words, so compare only those."""
        holders = defaultdict(list)
        rarest = {}
        for key, own in self._terms.items():
            by_rarity = sorted(own, key=self._counts.__getitem__)
            first_shared = bisect_left(by_rarity, 2, key=self._counts.__getitem__)
            rarest[key] = by_rarity[first_shared : first_shared + _SIGNATURE]
            for term in rarest[key]:
                holders[term].append(key)
        found = set()
        for key in among:
            votes = Counter(chain.from_iterable(holders[term][:_CROWD] for term in rarest[key]))
            # In a long text, a word or two in common is chance.
            least = len(rarest[key]) // 10
            closest = (other for other, shared in votes.most_common(4) if other != key and shared >= least)
            found |= {(min(key, other), max(key, other)) for other in closest}
        return found

    def _cosine(self, one: str, other: str) -> float:
        first, second = self._terms[one], self._terms[other]
        return self._weigh(set(first).intersection(second)) / math.sqrt(self._weigh(first) * self._weigh(second))

    def _weigh(self, some: Iterable[str]) -> float:
        return math.fsum(map(self._weights.__getitem__, some))


def _best_first(scores: Mapping[Key, float]) -> list[Key]:
    return sorted(scores, key=lambda key: (-scores[key], key))
