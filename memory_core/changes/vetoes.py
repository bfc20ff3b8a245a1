"""What the user has turned down or had forgotten, so that it does not come back."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from pydantic import AwareDatetime, Field

from memory_core.base.text import digest
from memory_core.base.values import Stored, Value
from memory_core.claude.quotes import Said
from memory_core.folder.words import terms

_DECLINED_KEPT = 2_000


class Tombstone(Value):
    """One forgotten sentence, as unordered short hashes of its words, so that no search finds it here."""

    at: AwareDatetime
    words: frozenset[str]

    def is_stated_in(self, text: str) -> bool:
        own = _hashed(text)
        smaller = min(len(own), len(self.words))
        return len(own & self.words) >= max(min(3, len(self.words)), smaller / 2, 1)


def tombstones(text: str, at: AwareDatetime) -> list[Tombstone]:
    """By sentence: the words of a whole long memory would match almost any short message."""
    sentences = dict.fromkeys(map(_hashed, re.split(r"(?<=[.!?])\s|[。\n]", text)))
    return [Tombstone(at=at, words=words) for words in sentences if len(words) > 1]


class Vetoes(Stored):
    # Each rejected or undone change's label, by its mark.
    declined: dict[str, str] = Field(default_factory=dict)
    forgotten: tuple[Tombstone, ...] = ()

    def declining(self, labels: Mapping[str, str]) -> "Vetoes":
        kept = list({**self.declined, **labels}.items())[-_DECLINED_KEPT:]
        return self.model_copy(update={"declined": dict(kept)})

    def allowing(self, marks: Iterable[str]) -> "Vetoes":
        allowed = set(marks)
        kept = {mark: label for mark, label in self.declined.items() if mark not in allowed}
        return self.model_copy(update={"declined": kept})

    def forgetting(self, stones: Iterable[Tombstone]) -> "Vetoes":
        return self.model_copy(update={"forgotten": (*self.forgotten, *stones)})

    def hides(self, said: Said) -> bool:
        """Whether the message states something that the user has since had forgotten."""
        later = [stone for stone in self.forgotten if said.at <= stone.at]
        return any(stone.is_stated_in(text) for text in (said.text, said.proposal) if text for stone in later)


@lru_cache(maxsize=8)
def _hashed(text: str) -> frozenset[str]:
    return frozenset(digest(term)[:6] for term in terms(text))
