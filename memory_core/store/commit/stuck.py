"""Files that a commit could not move. The changes that need them are left, and the rest are made."""

from dataclasses import replace
from typing import TYPE_CHECKING

from memory_core.base.errors import BusyError
from memory_core.changes.runs import Draft, Notice
from memory_core.folder.snapshot import Snapshot

if TYPE_CHECKING:
    from memory_core.store.commit.transaction import StuckError

_TRY_AGAIN = "; try again later"
# Each has cost a second of waiting, with the folder locked.
_MOST = 5


class StuckFiles:
    def __init__(self) -> None:
        self._reasons: dict[str, str] = {}
        self._met = 0

    def add(self, error: "StuckError", draft: Draft) -> None:
        """Raises if it is better to make none of the draft than a part."""
        stuck = next(write.changed for write in draft.writes if write.name == error.name)
        reasons = {error.name: error.why}
        for write in draft.writes:
            # Files that move go with the links to them, or a link would lead nowhere.
            if not write.changed.is_upkeep and not set(stuck.groups).isdisjoint(write.changed.groups):
                reasons.setdefault(write.name, f"it goes with {error.name}, which cannot be changed now")
        rest = [write for write in draft.writes if not write.changed.is_upkeep and write.name not in reasons]
        is_new = any(write.name == error.name and write.before is None for write in draft.writes)
        self._met += 1
        # A dream is paid for, and may have questions to ask even if it changes nothing.
        if stuck.action == "index" or is_new or self._met > _MOST or not (rest or draft.run.is_dream):
            raise BusyError(f"{error.name} cannot be changed because {error.why}, so nothing was written. Try again.")
        self._reasons |= {name: why + _TRY_AGAIN for name, why in reasons.items()}

    def left_out_of(self, snapshot: Snapshot) -> Snapshot:
        """The folder with these files among those that we leave alone, which every decision respects."""
        reasons = {name: why for name, why in self._reasons.items() if name in snapshot.notes}
        if not reasons:
            return snapshot
        notes = {name: note for name, note in snapshot.notes.items() if name not in reasons}
        return replace(
            snapshot, notes=notes, skipped={**snapshot.skipped, **reasons}, others=snapshot.others | {*reasons}
        )

    def explained(self, draft: Draft) -> Draft:
        """With the true reason for each file that is left."""
        if not self._reasons:
            return draft
        run = draft.run
        left = tuple(self._reworded(notice) for notice in run.left)
        said = " ".join(f"{notice.what} {notice.why}" for notice in [*left, *run.refused])
        unsaid = [Notice(what=name, why=why) for name, why in self._reasons.items() if name not in said]
        return replace(
            draft, run=run.but(left=left, left_for_now=tuple(self._reasons), refused=(*run.refused, *unsaid))
        )

    def _reworded(self, notice: Notice) -> Notice:
        return Notice(what=notice.what, why=self._reasons.get(notice.what, notice.why))
