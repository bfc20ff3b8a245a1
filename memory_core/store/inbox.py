"""Changes and questions that wait for the user."""

from collections.abc import Collection, Iterable

from pydantic import AwareDatetime, Field

from memory_core.changes import Author, Change, Conflict
from memory_core.errors import UsageError
from memory_core.runs import Quote
from memory_core.values import Stored, Value, now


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

    def pick(self, item_id: str) -> list[Waiting]:
        found = [item for item in self.items if item_id.lower() in {item.id, "all"}]
        if not found:
            raise UsageError(
                "Nothing waits for review." if not self.items else f"Nothing called {item_id} waits for review."
            )
        return found
