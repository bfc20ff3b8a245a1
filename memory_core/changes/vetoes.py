"""What the user has turned down or had forgotten, so that it does not come back."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from pydantic import Field

from memory_core.base.values import Stored
from memory_core.changes.forgotten import Forgotten, Tombstone
from memory_core.claude.quotes import Said

_DECLINED_KEPT = 2_000


class Vetoes(Stored):
    # Each rejected or undone change's label, by its mark.
    declined: dict[str, str] = Field(default_factory=dict)
    forgotten: tuple[Tombstone, ...] = ()

    def declining(self, labels: Mapping[str, str]) -> "Vetoes":
        kept = list({**self.declined, **labels}.items())[-_DECLINED_KEPT:]
        return self.but(declined=dict(kept))

    def allowing(self, marks: Iterable[str]) -> "Vetoes":
        allowed = set(marks)
        kept = {mark: label for mark, label in self.declined.items() if mark not in allowed}
        return self.but(declined=kept)

    def forgetting(self, stones: Iterable[Tombstone]) -> "Vetoes":
        return self.but(forgotten=(*self.forgotten, *stones))

    def hides(self, said: Said) -> bool:
        """Whether the message echoes something that the user has since had forgotten."""
        echoed = _indexed(self.forgotten).echoed_in(f"{said.text}\n{said.proposal}")
        return any(said.at <= stone.at for stone in echoed)


@lru_cache(maxsize=1)
def _indexed(stones: tuple[Tombstone, ...]) -> Forgotten:
    return Forgotten(stones)
