"""Changes and questions that wait for the user."""

from collections.abc import Collection, Iterable

from pydantic import AwareDatetime, Field

from memory_core.base.values import Stored, Value, now
from memory_core.changes.change import Author, Change, Conflict
from memory_core.changes.runs import Quote


class Waiting(Value):
    mark: str
    author: Author
    subject: Change | Conflict
    reason: str
    at: AwareDatetime = Field(default_factory=now)
    session: str = ""
    quotes: tuple[Quote, ...] = ()

    @property
    def id(self) -> str:
        return self.mark[:6]


class Inbox(Stored):
    items: tuple[Waiting, ...] = ()

    def adding(self, new: Iterable[Waiting]) -> "Inbox":
        """The same thing proposed again takes the place of the first."""
        return Inbox(items=tuple({item.mark: item for item in [*self.items, *new]}.values()))

    def without(self, marks: Collection[str]) -> "Inbox":
        return Inbox(items=tuple(item for item in self.items if item.mark not in marks))
