"""What the commit keeps true, whichever verb made the draft. `archiving` has the rule for text that leaves.

| Rule                                                | Binds                                                     |
|-----------------------------------------------------|-----------------------------------------------------------|
| A locked memory stays as it is                      | All but the user's own hand and their own undo            |
| A large clean-up waits for review                   | The same, unless the user has accepted it                 |
| No file becomes more readable than its text was     | All. What comes back has the mode that it had             |
"""

from collections.abc import Iterable
from dataclasses import replace

from memory_core.base.errors import FolderError, UsageError
from memory_core.base.text import count
from memory_core.changes.runs import Draft, Hold
from memory_core.folder.snapshot import Snapshot

_ALWAYS_LARGE = 15
_NEVER_LARGE = 3
_NOT_OWNER = 0o077
_BY_HAND = {"edit", "lock", "outside"}


def large_clean_up(going: int, snapshot: Snapshot) -> str | None:
    """How many of the folder's memories go, in words, if that is too many to take out unasked."""
    total = len(snapshot.memories)
    if going > _ALWAYS_LARGE or (going > _NEVER_LARGE and going > total / 4):
        return f"takes out {going} of {count(total, 'memory', 'memories')}"
    return None


def kept_by(draft: Draft, snapshot: Snapshot) -> Draft:
    """The draft as it may be committed. One that breaks a rule is decided again, with those changes held."""
    if draft.run.kind in _BY_HAND or draft.run.undoes:
        return draft
    locked = _locked(draft)
    if locked and draft.holding is None:
        raise UsageError(f"{next(iter(locked))} is locked. Unlock it first.")
    holds = locked | _clean_up(draft, snapshot)
    if not holds:
        return draft
    if draft.holding is None:
        raise FolderError(f"Nothing was written, since {next(iter(holds.values())).reason}.")
    return kept_by(replace(draft.holding(holds), holding=None), snapshot)


def _locked(draft: Draft) -> dict[str, Hold]:
    notes = [write.before for write in draft.writes if write.before]
    return {note.name: Hold("it is locked here") for note in notes if note.is_locked and not note.is_index}


def _clean_up(draft: Draft, snapshot: Snapshot) -> dict[str, Hold]:
    new = [write for write in draft.writes if write.before is None]
    arrived = {write.after for write in new if not write.changed.sources}
    leaving = [write.name for write in draft.writes if write.takes_out_a_memory and write.name in snapshot.memories]
    going = [name for name in leaving if snapshot.text(name) not in arrived]
    made_of_them = sum(bool(write.changed.sources) for write in new)
    if draft.is_accepted or not (how_many := large_clean_up(len(going) - made_of_them, snapshot)):
        return {}
    return dict.fromkeys(going, Hold(f"the {draft.run.kind} {how_many}", is_clean_up=True))


def no_more_readable(draft: Draft, snapshot: Snapshot, usual_mode: int) -> Draft:
    """With a mode for each file. `usual_mode` is the one that the system would give to a new file."""
    is_coming_back = bool(draft.run.undoes) or draft.run.kind == "restore"
    of_others = _widest(note.mode for note in snapshot.notes.values())
    writes = []
    for write in draft.writes:
        if write.after is None or (is_coming_back and write.mode is not None):
            writes.append(write)
            continue
        sources = [snapshot.notes[name].mode for name in write.changed.sources if name in snapshot.notes]
        if write.before and write.before.mode is not None:
            mode = _narrowed(write.before.mode, [write.mode, *sources])
        else:
            mode = _narrowed(write.mode or usual_mode, [of_others, *sources])
        writes.append(replace(write, mode=mode))
    return replace(draft, writes=writes)


def _widest(modes: Iterable[int | None]) -> int | None:
    widest = None
    for mode in modes:
        if mode is not None:
            widest = (widest or 0) | mode
    return widest


def _narrowed(mode: int, limits: Iterable[int | None]) -> int:
    """What the owner may do stays as it is."""
    for limit in limits:
        if limit is not None:
            mode &= limit | ~_NOT_OWNER
    return mode
