"""Changes and questions that wait for the user."""

from collections.abc import Collection, Iterable

from pydantic import AwareDatetime, Field

from memory_core.base.values import Stored, Value, now
from memory_core.changes.change import Author, Change, Conflict, Unsaved
from memory_core.changes.runs import ClaudesWrite, Quote


class Waiting(Value):
    mark: str
    author: Author
    subject: Change | Conflict | Unsaved
    reason: str
    at: AwareDatetime = Field(default_factory=now)
    session: str = ""
    quotes: tuple[Quote, ...] = ()
    by_claude: ClaudesWrite | None = None
    # The mark of the large clean-up that it is a part of. Review shows all the parts as one item.
    clean_up: str = ""
    # The marks of the changes that take in its facts. It is not applied without them.
    needs: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return self.mark[:6]

    @property
    def can_be_accepted(self) -> bool:
        if isinstance(self.subject, Unsaved):
            return not self.subject.is_to_forget
        return isinstance(self.subject, Change)


class Inbox(Stored):
    items: tuple[Waiting, ...] = ()

    def adding(self, new: Iterable[Waiting]) -> "Inbox":
        """The same thing proposed again takes the place of the first."""
        return Inbox(items=tuple({item.mark: item for item in [*self.items, *new]}.values()))

    def without(self, marks: Collection[str]) -> "Inbox":
        return Inbox(items=tuple(item for item in self.items if item.mark not in marks))
