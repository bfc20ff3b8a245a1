"""Changes and questions that wait for the user."""

from collections.abc import Collection, Iterable, Sequence

from pydantic import AwareDatetime, Field

from memory_core.base.text import count
from memory_core.base.values import Stored, Value, now
from memory_core.changes.change import Author, Change, Conflict, Unsaved
from memory_core.changes.runs import ClaudesWrite, Quote
from memory_core.folder.words import share, terms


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
    clean_up_reason: str = ""
    # The marks of the changes that take in its facts. While they wait, it is accepted together with them.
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
        added = list(new)
        kept = [item for item in self.items if not any(_asks_again(each, item) for each in added)]
        return Inbox(items=tuple({item.mark: item for item in [*kept, *added]}.values()))

    def without(self, marks: Collection[str]) -> "Inbox":
        return Inbox(items=tuple(item for item in self.items if item.mark not in marks))


def grouped(items: Iterable[Waiting]) -> list[list[Waiting]]:
    """As review shows them: the parts of a clean-up together, and everything else alone."""
    groups: dict[str, list[Waiting]] = {}
    for item in items:
        groups.setdefault(item.clean_up or item.mark, []).append(item)
    return list(groups.values())


def label_of(group: Sequence[Waiting]) -> str:
    if len(group) == 1:
        return group[0].subject.label
    changes = [item.subject for item in group if isinstance(item.subject, Change)]
    removed = sum(change.kind == "removed" for change in changes)
    merges = [change for change in changes if change.kind == "merged"]
    cut_down = len(changes) - removed - len(merges)
    phrases = []
    if removed:
        phrases.append(f"remove {count(removed, 'memory', 'memories')}")
    if merges:
        merged = sum(len(change.sources) + (change.file in change.bases) for change in merges)
        phrases.append(f"merge {merged} into {len(merges)}")
    if cut_down:
        phrases.append(f"cut down {cut_down}")
    return f"a clean-up: {', '.join(phrases)}"


def reason_of(group: Sequence[Waiting]) -> str:
    return group[0].reason if len(group) == 1 else group[0].clean_up_reason


def _asks_again(new: Waiting, old: Waiting) -> bool:
    """A question has a new mark whenever its files have changed."""
    if not isinstance(new.subject, Conflict) or not isinstance(old.subject, Conflict) or new.mark == old.mark:
        return False
    return set(new.subject.files) == set(old.subject.files) and share(terms(new.reason), terms(old.reason)) > 1 / 2
