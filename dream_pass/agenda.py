"""What a dream reads: every memory once, and after that what has changed, in the folder or in the code."""

from collections.abc import Sequence
from functools import cached_property

from dream_pass import budget
from dream_pass.briefing import Part
from dream_pass.checking import Checking
from dream_pass.related import Related, fitting
from memory_core.base.text import size
from memory_core.base.values import now
from memory_core.claude.workspace import Workspace
from memory_core.code.stale import Outdated
from memory_core.folder import findings
from memory_core.folder.findings import Finding
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store.local.seen import Seen

# Code looks this many memories over for paths that have gone and dates that have passed. The next dream goes on.
_LOOKED_OVER = 1_000
# Passages reach more memories for their bytes than whole ones do. They get this much, and half of what is left.
_KEPT_FOR_PASSAGES = 8_000


class Agenda:
    def __init__(
        self,
        workspace: Workspace,
        snapshot: Snapshot,
        seen: Seen,
        related: Related,
        is_deep: bool,
        subject: Sequence[Note] = (),
    ) -> None:
        self.has_subject = bool(subject)
        self.made_at = now()
        self._snapshot = snapshot
        self._seen = seen
        self._related = related
        self._is_deep = is_deep
        by_need = seen.by_need(snapshot.memories.values())
        self.readable = [note for note in by_need if budget.is_readable(note)]
        self._memory_bytes = budget.weight(self.readable)
        self._index_bytes = size(snapshot.notes[INDEX].text)
        outdated = Outdated(snapshot, workspace)
        self.checking = Checking(outdated, snapshot, seen, is_deep)
        self.expired = {note.name: note for note in self.readable if seen.has_expired(note, workspace.today)}
        others = [note for note in self.readable if note.name not in self.expired]
        self._unread = [*self.expired.values(), *(note for note in others if is_deep or not seen.has_read(note))]
        self._to_check = self.checking.among([note for note in others if seen.has_read(note) and not is_deep])
        self.due = list(subject) or [*self._unread, *self._to_check]
        self.looked_over = by_need if is_deep else by_need[:_LOOKED_OVER]
        # That git failed is for the user to mend, and says nothing of a memory.
        found = outdated.findings([*self.looked_over, *snapshot.indexes.values()], seen.is_record)
        self.outdated = [each for each in found if each.kind != "git-failed"]
        self.findings = [*self.outdated, *findings.structural(snapshot)]

    @cached_property
    def new_findings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.key(self._snapshot) not in self._seen.left]

    @cached_property
    def limit(self) -> int:
        """The size of the first request. The first dream of all may need a large one for the index alone."""
        largest = self._seen.request_limit or budget.LARGEST_REQUEST
        if self.checking.due:
            largest = min(largest, budget.LARGEST_BEFORE_LOOK_UPS)
        if self.has_subject:
            needed = budget.to_hold(budget.weight(self.due)) + budget.CHECKING_BYTES
            return min(budget.LARGEST_BEFORE_LOOK_UPS, max(needed, budget.SMALLEST_REQUEST))
        if self._is_deep or not self._seen.read:
            return largest
        limit = budget.for_changes(self._unread, len(self._snapshot.memories))
        if self.checking.due:
            # A memory that is only to be checked says nothing new, and so needs no room for what it bears on.
            limit = max(limit, budget.to_hold(budget.weight(self.due)) + budget.CHECKING_BYTES)
        return min(largest, limit)

    def holds_everything(self, limit: int) -> bool:
        return budget.holds_everything(limit, self._memory_bytes, self._index_bytes)

    @property
    def cost_of_everything(self) -> str:
        return budget.cost_of_reading(self.readable, self._index_bytes)

    def part(self, waiting: Sequence[Note], limit: int, asked_for: Sequence[Note] = ()) -> Part:
        """As many of the waiting memories as fit, and in any room that is left, those that bear on them."""
        if self.holds_everything(limit):
            return Part(self.readable, limit)
        room = budget.room_for_memories(limit)
        notes = self._related.together(waiting, room, self._most_urgent)
        if self._is_deep:
            return Part(notes, limit, may_edit_passages=False)
        names = {note.name for note in notes}
        twins = [name for pair in self._look_alikes if not names.isdisjoint(pair) for name in pair]
        suspects = [
            finding.file for finding in self.new_findings if finding.kind in {"missing-path", "gone", "past-date"}
        ]
        suspects = [name for name in suspects if name in self._snapshot.memories]
        wanted = [*asked_for, *(self._snapshot.memories[name] for name in [*twins, *suspects])]
        notes = fitting([*notes, *wanted], room)
        notes += fitting(self._related.around(notes), (room - budget.weight(notes) - _KEPT_FOR_PASSAGES) // 2)
        unread = () if self.has_subject else self._unread
        return Part(notes, limit, left_for_later={note.name for note in unread})

    @cached_property
    def _look_alikes(self) -> list[tuple[str, str]]:
        return self._related.look_alikes([note.name for note in self.due[: 2 * _LOOKED_OVER]])

    @cached_property
    def _most_urgent(self) -> list[str]:
        """Where to begin when more is due than fits."""
        changed = [note.name for note in self.due if self._seen.has_changed(note)]
        return [*self.expired, *changed[:20], *(name for pair in self._look_alikes[:10] for name in pair)]
