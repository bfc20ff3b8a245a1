"""Finding a secret again where no label gives it away. Only a value that looks random can be found so."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from memory_core.base.patterns import regex
from memory_core.base.secrets.values import Span

SHORTEST = 10
_LONG_RUN = regex(rf"\S{{{SHORTEST},}}")
_WORD = regex(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}(?![a-z])|[^\W\d_A-Za-z]+")
_UNSAYABLE = regex(r"(?i)^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]")


def may_hold_one(text: str) -> bool:
    """Much quicker than a search for labels. Such a value has a digit, a sign, an inner capital or few vowels."""
    runs = " ".join([run for run in text.split() if len(run) >= SHORTEST])
    return bool(re.search(r"[\d!@#$%^&*+]|[a-z][A-Z]|(?i:[b-df-hj-np-tv-xz]{5})", runs))


def looks_random(value: str) -> bool:
    """Whether it is long and not made of words. A password such as `postgres` is also a word that notes need."""
    if not _LONG_RUN.fullmatch(value):
        return False
    if re.search(r"[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d", value):
        return True
    words = _WORD.findall(value)
    in_words = sum(len(word) for word in words if not (word.isascii() and _UNSAYABLE.search(word)))
    return in_words < 0.7 * len(re.sub(r"[-_.]", "", value))


class Values:
    """Values to find in any text, in a time that does not depend on how many they are."""

    def __init__(self, some: Iterable[str] = ()) -> None:
        self._by_opening: dict[str, set[str]] = defaultdict(set)
        for value in some:
            self.add(value)

    def add(self, value: str) -> None:
        if looks_random(value):
            self._by_opening[value[:SHORTEST]].add(value)

    def find(self, text: str) -> Iterator[Span]:
        for run in _LONG_RUN.finditer(text) if self._by_opening else ():
            for start in range(run.start(), run.end() - SHORTEST + 1):
                for value in tuple(self._by_opening.get(text[start : start + SHORTEST], ())):
                    if text.startswith(value, start):
                        yield start, start + len(value)

    def clear(self) -> None:
        self._by_opening.clear()
