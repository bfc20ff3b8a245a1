"""Which memories are due to be checked against the code.

One is due if no dream has checked it, if something that it mentions has gone since, or if it states a status and its
files have changed. A dated record never is.
"""

from collections.abc import Collection, Sequence
from functools import cache, cached_property, partial

from dream_pass import budget
from dream_pass.related import fitting
from memory_core.base import log
from memory_core.claude.git import GitError
from memory_core.code import anchors
from memory_core.code.checkout import Checkout
from memory_core.code.stale import Outdated
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store.local.seen import Seen

# So many bytes of memories are as much as one request's look-ups can cover.
_CHECKED_AT_ONCE = 45_000


class Checking:
    def __init__(self, outdated: Outdated, snapshot: Snapshot, seen: Seen, is_deep: bool = False) -> None:
        self._outdated = outdated
        self._snapshot = snapshot
        self._seen = seen
        self._is_deep = is_deep
        self.anchors = outdated.anchors

    @property
    def checkout(self) -> Checkout | None:
        """None if there is no code to look at."""
        return self._outdated.checkout if self.anchors.head else None

    @cached_property
    def due(self) -> list[Note]:
        """The likeliest to be false come first."""
        if self.checkout is None:
            return []
        try:
            changed_since = cache(partial(anchors.changed_since, self.checkout))
            needs = {note.name: self._need(note, changed_since) for note in self._snapshot.memories.values()}
        except GitError as error:
            log.warning(f"This dream cannot tell what the code has outdated: {error}")
            return []
        due = [note for note in self._snapshot.memories.values() if needs[note.name] and budget.is_readable(note)]
        return sorted(due, key=lambda note: -needs[note.name])

    @property
    def has_news(self) -> bool:
        """Whether the code has changed under a memory that a dream had checked. That is worth a dream by itself."""
        return any(self.anchors.of(note).checked for note in self.due)

    def among(self, notes: Sequence[Note]) -> list[Note]:
        """Those of a request's memories that it is to check."""
        shown = {note.name for note in notes}
        due = [note for note in self.due if note.name in shown]
        return fitting(due, _CHECKED_AT_ONCE) or due[:1]

    def note_checked(self, names: Collection[str], after: Snapshot) -> None:
        if self.checkout and names:
            self._outdated.refresh(after)
            notes = [after.memories[name] for name in names if name in after.memories]
            anchors.note_checked(self.anchors, after.folder, {note.digest: self._gone(note) for note in notes})

    def _need(self, note: Note, changed_since: anchors.ChangedSince) -> int:
        own, traits = self.anchors.of(note), self._seen.traits(note)
        if "record" in traits or note.is_locked or not (own.paths or own.names):
            return 0
        if set(self._gone(note)) - set(own.gone_when_checked):
            return 4
        has_changed = "status" in traits and not changed_since(own.checked or own.written).isdisjoint(
            self.anchors.files_of(note)
        )
        if has_changed:
            return 3
        if not self._is_deep and (own.checked or self._is_fresh(note)):
            return 0
        return int(self.anchors.is_about_the_code(note)) * (1 + (not note.is_personal))

    def _is_fresh(self, note: Note) -> bool:
        """Whether it was written since the last dream, with the code in sight. An old one that is copied in was not."""
        began_at = self._seen.began_at
        if began_at is None or not self._seen.has_changed(note):
            return False
        return note.name in self._seen.read or anchors.written_at(note)[0] >= began_at

    def _gone(self, note: Note) -> list[str]:
        return [each.what for each in self._outdated.gone_from(note)]
