"""What the user has turned down or had forgotten, so that it does not come back."""

from collections.abc import Iterable, Mapping

from pydantic import AwareDatetime, Field

from memory_core.quotes import Said
from memory_core.text import digest
from memory_core.values import Stored, Value
from memory_core.words import terms

_DECLINED_KEPT = 2_000


class Tombstone(Value):
    """A forgotten fact, as hashes of its words: enough to know it again, too little to read it."""

    at: AwareDatetime
    words: frozenset[str]

    @classmethod
    def of(cls, text: str, at: AwareDatetime) -> "Tombstone":
        return cls(at=at, words=_hashed(text))

    def is_stated_in(self, text: str) -> bool:
        own = _hashed(text)
        smaller = min(len(own), len(self.words))
        return smaller > 0 and len(own & self.words) >= max(min(2, len(self.words)), smaller / 2)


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
        return any(said.at <= stone.at and stone.is_stated_in(said.text) for stone in self.forgotten)


def _hashed(text: str) -> frozenset[str]:
    return frozenset(digest(term)[:6] for term in terms(text))
