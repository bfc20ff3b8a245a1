"""Undo and redo. Each is a new run, so it is backed up like any other and can itself be taken back."""

from collections.abc import Callable, Collection
from functools import partial
from itertools import takewhile

from memory_core.base.damage import DamagedError
from memory_core.base.errors import FolderError, UsageError
from memory_core.changes import reversal
from memory_core.changes.runs import ChangedFile, Draft, Run, RunKind
from memory_core.folder import resolve
from memory_core.folder.snapshot import Snapshot
from memory_core.store import personal
from memory_core.store.commit import door
from memory_core.store.folder import Store
from memory_core.store.runs import backup, legacy
from memory_core.store.runs.history import History, Past, is_from_elsewhere

# What a plain `undo` takes back. After an import, to reach past it to an older dream would surprise.
_UNDONE_UNNAMED: frozenset[RunKind] = frozenset({"dream", "repair", "import"})


def undo(store: Store, run_id: str = "", file: str = "", session: str = "") -> Run:
    """Take back the named run or the last dream or import that stands: all of it, or the change to one file."""
    with store.locked():
        if run_id:
            return _reverse(store, store.history.find(run_id), file, session)
        if file:
            missing = f"Nothing that still stands changed {file}."
            last = _last_standing(store.history, lambda past: _has_standing(store, past, file), missing)
            return _reverse(store, last, file, session)
        missing = _no_dream(store)
        last = _last_standing(store.history, lambda past: past.run.kind in _UNDONE_UNNAMED, missing, _UNDONE_UNNAMED)
        return _reverse(store, last, "", session)


def undo_save(store: Store, session: str) -> Run:
    """Take back this conversation's last save or, if it has made none, the folder's."""
    with store.locked():
        has_saved = any(past.run.kind == "save" and past.run.session == session for past in store.history)

        def is_wanted(past: Past) -> bool:
            return past.run.kind == "save" and (past.run.session == session or not has_saved)

        return _reverse(
            store, _last_standing(store.history, is_wanted, "There is no save to undo.", {"save"}), "", session
        )


def redo(store: Store, session: str = "") -> Run:
    with store.locked():
        last = _last_standing(
            store.history, lambda past: past.run.kind == "undo", "There is nothing to redo.", {"undo"}
        )
        return _reverse(store, last, "", session)


def passed_over(store: Store, undo: Run) -> list[Run]:
    """The runs, newest first, that are later than the one that this undo took back, and still stand."""
    later = takewhile(lambda past: past.run.id != undo.undoes, store.history)
    return [past.run for past in later if _is_worth_naming(past)]


def described(run: Run) -> str:
    files = [changed.file for changed in run.files if not changed.is_upkeep] or [changed.file for changed in run.files]
    more = f" and {len(files) - 3} more" if len(files) > 3 else ""
    kind = "outside change" if run.kind == "outside" else run.kind
    return f"the {kind} of {', '.join(files[:3])}{more}"


def _is_worth_naming(past: Past) -> bool:
    return past.run.kind not in {"undo", "redo", "forget"} and not past.is_undone and not past.run.is_by_hand


def _no_dream(store: Store) -> str:
    latest = next((past.run for past in store.history if _is_worth_naming(past)), None)
    if latest is None:
        return "There is no dream to undo."
    return (
        f"There is no dream to undo. The latest run that stands is {described(latest)}. "
        f"`undo --id {latest.id}` takes it back."
    )


def _has_standing(store: Store, past: Past, file: str) -> bool:
    """What the user did by hand is taken back only by its id, so that no undo overwrites their edit unasked."""
    if past.run.kind in {"undo", "forget"} or past.run.is_by_hand:
        return False
    return bool(resolve.files_called(file, [changed.file for changed in past.standing], store.folder))


def _part_of(store: Store, run: Run, file: str) -> ChangedFile:
    by_name = {changed.file: changed for changed in run.files}
    found = resolve.files_called(file, by_name, store.folder)
    if not found:
        raise UsageError(f"The change {run.id} did not touch {file}.")
    return by_name[resolve.only_one(file, found)]


def _is_wanted_gone(store: Store, original: Run, run: Run) -> bool:
    """To undo a save, or to redo what one deleted by hand, says that its text is not wanted. A `restore` says it is."""
    if original.kind != "save" and not (original.is_by_hand and run.kind == "redo"):
        return False
    files = {changed.file for changed in original.files if not changed.is_upkeep}
    later = (past.run for past in takewhile(lambda past: past.run.id != original.id, store.history))
    return not any(each.kind == "restore" and each.files and each.files[0].file in files for each in later)


def _reverse(store: Store, past: Past, file: str, session: str) -> Run:
    _require_readable(past)
    target = past.run
    run = Run(kind="redo" if target.kind == "undo" else "undo", undoes=target.id, session=session)
    if past.is_old_backup:
        return door.commit(store, partial(legacy.restoring, store.directory / target.id, run=run, only=file or None))
    if target.kind == "forget":
        raise FolderError("What was forgotten has no copy, so it cannot be brought back.")
    only = _part_of(store, target, file) if file else None
    if personal.is_about_it(target):
        return personal.reverse(store, past, run)
    if not past.standing or (only and only not in past.standing) or (past.is_undone and not past.left and not only):
        raise FolderError(f"That has been taken back already ({target.id}).")
    texts = store.history.texts(target)
    scrubbed = store.history.scrubbed(target)
    original = store.history.original(target)
    is_wanted_gone = _is_wanted_gone(store, original, run)

    def decide(snapshot: Snapshot) -> Draft:
        writes, left = reversal.reverse(past.standing, texts, snapshot, only, scrubbed)
        groups = {group for write in writes if not write.changed.is_upkeep for group in write.changed.groups}
        upkeep_only = {mark.group for mark in target.marks} - {
            group for changed in target.files for group in changed.groups
        }
        marks = tuple(mark for mark in target.marks if mark.group in groups or (not only and mark.group in upkeep_only))
        return Draft(
            run.but(left=tuple(left), marks=marks), writes, is_wanted_gone=is_wanted_gone, original_kind=original.kind
        )

    done = door.commit(store, decide)
    labels = {mark.mark: mark.label for mark in done.marks}
    if labels:
        store.vetoes.update(lambda vetoes: vetoes.allowing(labels) if done.kind == "redo" else vetoes.declining(labels))
    return done


def _last_standing(
    history: History, is_wanted: Callable[[Past], bool], missing: str, kinds: Collection[RunKind] = ()
) -> Past:
    """For an undo that names no run. Where "the last one" would be a guess, the user must name it.

    `kinds` are those that the wanted run could be of. With none, it could be of any.
    """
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


def _require_readable(past: Past) -> None:
    if past.is_unreadable:
        raise _refusal(past, "")


def _refusal(past: Past, advice: str) -> FolderError:
    if past.is_unreadable:
        return DamagedError(f"{past.run.note} That change cannot be taken back, so nothing was done.{advice}")
    return FolderError(
        f"The last {past.run.kind} was made on another machine, so nothing was done. "
        f"`undo --id {past.run.id}` takes it back all the same.{advice}"
    )
