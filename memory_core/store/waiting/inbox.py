"""Changes and questions that wait for the user."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from pydantic import AwareDatetime, Field

from memory_core.base import secrets
from memory_core.base.text import count, digest, one_line
from memory_core.base.values import Stored, Value, now
from memory_core.changes.change import Author, Change, Conflict, Unsaved
from memory_core.changes.runs import ClaudesWrite, ForReview, Notice, Quote, Run
from memory_core.folder.snapshot import Note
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


def items_for(
    some: Sequence[ForReview], author: Author, run: Run, notes: Mapping[str, Note] | None = None
) -> list[Waiting]:
    """Every item is made here, whoever asks. A question is known by the state of its files, which is in `notes`."""
    marks = []
    asked: Counter[str] = Counter()
    for each in some:
        mark = _mark(each, author, notes or {})
        is_another_question = isinstance(each.subject, Conflict) and asked[mark]  # Two may be about the same files.
        marks.append(digest(f"{mark}{asked[mark]}") if is_another_question else mark)
        asked[mark] += 1
    parts = sorted(mark for mark, each in zip(marks, some, strict=True) if each.clean_up)
    clean_up = digest(f"clean-up{parts}")
    return [
        Waiting(
            mark=mark,
            author=author,
            subject=each.subject,
            reason=one_line(secrets.mask(each.reason), 600),
            session=run.session,
            quotes=each.quotes,
            by_claude=run.by_claude,
            clean_up=clean_up if each.clean_up else "",
            clean_up_reason=each.clean_up,
            needs=tuple(change.mark(author) for change in each.needs),
        )
        for mark, each in zip(marks, some, strict=True)
    ]


def notices(items: Iterable[Waiting]) -> tuple[Notice, ...]:
    """For the record of the run that held them."""
    found = []
    for group in grouped(items):
        why = reason_of(group)
        if len(group) > 1:
            files = dict.fromkeys(name for item in group for name in item.subject.files)
            why += f" ({one_line(', '.join(files), 600)})"
        found.append(Notice(what=label_of(group), why=why))
    return tuple(found)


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


def _mark(each: ForReview, author: Author, notes: Mapping[str, Note]) -> str:
    if isinstance(each.subject, Change):
        return each.subject.mark(author)
    if isinstance(each.subject, Conflict):
        return each.subject.mark(notes)
    return digest(f"unsaved{each.quotes[0].said.flat}")


def _asks_again(new: Waiting, old: Waiting) -> bool:
    """A question has a new mark whenever its files have changed."""
    if not isinstance(new.subject, Conflict) or not isinstance(old.subject, Conflict) or new.mark == old.mark:
        return False
    return set(new.subject.files) == set(old.subject.files) and share(terms(new.reason), terms(old.reason)) > 1 / 2
