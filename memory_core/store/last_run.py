"""Finding "the last one", for an undo that names no run. Where that would be a guess, the user must name it."""

from collections.abc import Callable, Collection

from memory_core.base.damage import DamagedError
from memory_core.base.errors import FolderError
from memory_core.changes.runs import RunKind
from memory_core.store import backup
from memory_core.store.history import History, Past, is_from_elsewhere


def last_standing(
    history: History, is_wanted: Callable[[Past], bool], missing: str, kinds: Collection[RunKind] = ()
) -> Past:
    """`kinds` are those that the wanted run could be of. With none, it could be of any."""
    doubtful = None
    for past in history:
        if past.is_unreadable:
            kind = past.run.kind if past.run.files else backup.kind_in_summary(history.directory / past.run.id)
            if not kinds or kind is None or kind in kinds:
                doubtful = doubtful or past
        elif is_wanted(past) and not past.is_undone:
            if is_from_elsewhere(past.run.id):
                doubtful = doubtful or past
            elif doubtful:
                raise _refusal(doubtful, f" `undo --id {past.run.id}` takes back the one before it.")
            else:
                return past
    if doubtful:
        raise _refusal(doubtful, "")
    raise FolderError(missing)


def require_readable(past: Past) -> None:
    if past.is_unreadable:
        raise _refusal(past, "")


def _refusal(past: Past, advice: str) -> FolderError:
    if past.is_unreadable:
        return DamagedError(f"{past.run.note} That run cannot be taken back, so nothing was done.{advice}")
    return FolderError(
        f"The last {past.run.kind} was made on another machine, so nothing was done. "
        f"`undo --id {past.run.id}` takes it back all the same.{advice}"
    )
