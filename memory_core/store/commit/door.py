"""The one door into a memory folder. Every change passes `commit`, which, and not the verb, keeps these true:

- What others changed since we last looked is recorded first, as a run of kind `outside`.
- Locks, the hold on large clean-ups and the modes of files are respected (`changes/promises.py`).
- Text that leaves the folder is in the archive before it goes (`changes/archiving.py`).
- A secret that is taken out of a memory is erased from all that we store (`erasing/secret.py`).
- The files change all together or not at all, and the run can be taken back (`transaction.py`).

A verb only decides: it takes the folder as it is and returns a draft.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from memory_core.base import files, log, notices
from memory_core.base.errors import BusyError
from memory_core.base.values import now
from memory_core.changes import archiving, outside, promises
from memory_core.changes.runs import Draft, Run, Write
from memory_core.claude.shell_calls import ShellCall
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store import archive
from memory_core.store.commit import syncing, who_changed
from memory_core.store.commit.last_seen import LastSeen
from memory_core.store.commit.stuck import StuckFiles
from memory_core.store.commit.transaction import RaceError, StuckError
from memory_core.store.erasing import secret
from memory_core.store.folder import Store
from memory_core.store.local import news
from memory_core.store.runs import backup
from memory_core.store.runs.prune import prune

Decide = Callable[[Snapshot], Draft]

_ATTEMPTS = 3


def commit(store: Store, decide: Decide, earlier: Snapshot | None = None) -> Run:
    """Decide on the folder as it is now and write the outcome.

    If an editor gets in first, decide again. If a file cannot be moved, decide again without it.
    """
    with store.locked():
        syncing.require_whole(store.folder, store.unfinished)
        archive.take_home(store)
        last_seen = LastSeen(store.folder)
        stuck = StuckFiles()
        races = 0
        while races < _ATTEMPTS:
            store.transaction().recover()
            earlier = store.take(earlier)
            _record_outside_changes(store, last_seen, last_seen.changed_files(earlier))
            draft = stuck.explained(rehearse(decide, stuck.left_out_of(earlier)))
            if not draft.writes and not draft.personal and not draft.run.left:
                archive.add(store, archiving.not_taken(draft))
                _let_go_of_copies(store, last_seen, draft.run)
                return draft.run
            try:
                run = _file(store, draft, earlier)
            except RaceError:
                races += 1
            except StuckError as error:
                stuck.add(error, draft)
            else:
                _follow_up(store, last_seen, run, draft)
                return run
        store.transaction().recover()
    raise BusyError("Another program keeps saving these files, so nothing was written.")


def rehearse(decide: Decide, snapshot: Snapshot) -> Draft:
    """The draft as the commit would have it. Nothing is written."""
    return promises.no_more_readable(promises.kept_by(decide(snapshot), snapshot), snapshot, files.usual_mode())


def look(store: Store, unlogged: Sequence[ShellCall] = ()) -> list[Run]:
    """Record what others have changed in the folder. With nothing changed, nothing in it is touched.

    `unlogged` are shell calls of Claude's that no transcript shows.
    """
    with store.between_commits():
        if syncing.is_half_changed(store.folder, store.unfinished):
            return []
        archive.take_home(store)
        last_seen = LastSeen(store.folder)
        try:
            return _record_outside_changes(store, last_seen, last_seen.changed_files(), unlogged)
        except OSError as error:  # A folder that cannot be written in can still be read. The next look finds the same.
            log.error("What has changed in the folder could not be recorded", error)
            return []


def _record_outside_changes(
    store: Store, last_seen: LastSeen, changed: Mapping[str, Note | None], unlogged: Sequence[ShellCall] = ()
) -> list[Run]:
    by_whom = who_changed.sort(store, last_seen, last_seen.differences(changed), unlogged)
    # A folder that is not there may have been deleted for good, or be on a disk that is not mounted.
    if not store.folder.is_dir() and not by_whom.keys() - {None}:
        return []
    runs = []
    for session, differences in by_whom.items():
        draft = outside.as_draft(differences, session)
        with store.locked():
            run = _file(store, draft, last_seen.outline(differences))
        runs.append(run)
        if run.by_claude and (harm := ", and ".join(outside.harm(draft))):
            notices.tell(f"A shell command of Claude's {harm}. `/dream undo {run.id}` takes that back.")
    has_unseen_past = last_seen.at is None and store.directory.is_dir()
    _remember(store, last_seen, changed)
    if runs or has_unseen_past:
        secret.erase(store, is_first_sight=has_unseen_past)
    return runs


def _file(store: Store, draft: Draft, before: Snapshot) -> Run:
    """A crash between the two steps leaves a spare copy in the archive, and never none."""
    added = archive.add(store, archiving.taken_out(before, draft))
    run = draft.record.but(id=store.history.next_id(now()), status="applied", at=now())
    secret.mark(store, run.id, draft, before)
    to_write = [] if run.kind == "outside" else draft.writes
    try:
        store.transaction().apply(
            to_write, backup.contents(draft, run, before), store.directory / run.id, draft.personal
        )
    except (RaceError, StuckError):  # It has been rolled back.
        archive.release(store, added)
        raise
    return run


def _follow_up(store: Store, last_seen: LastSeen, run: Run, draft: Draft) -> None:
    """The run has landed, whatever becomes of these."""
    _remember(store, last_seen, {write.name: _as_written(store, write) for write in draft.writes})
    news.publish(store.folder, run, draft.writes)
    secret.erase(store)
    try:
        _let_go_of_copies(store, last_seen, run)
        prune(store)
    except OSError as error:
        log.error("Old copies are left to the next run", error)


def _let_go_of_copies(store: Store, last_seen: LastSeen, run: Run) -> None:
    """Those that the door keeps for itself, which `forget` does not search."""
    if run.kind == "forget":
        last_seen.drop_spare_copies()
        store.transaction().let_go_of_open_files()


def _as_written(store: Store, write: Write) -> Note | None:
    if write.note is None:
        return None
    try:
        status = os.lstat(store.folder / write.name)
    except OSError:  # It has been changed again already, which the next look finds.
        return write.note
    return replace(write.note, mtime_ns=status.st_mtime_ns, mode=status.st_mode & 0o7777)


def _remember(store: Store, last_seen: LastSeen, changed: Mapping[str, Note | None]) -> None:
    try:
        last_seen.take_in(changed, store.history.newest_id() if changed else "")
    except OSError as error:  # A home that cannot be written in must not stop work on a folder elsewhere.
        log.error("What the folder holds could not be noted", error)
