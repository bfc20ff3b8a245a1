"""A secret that is taken out of a memory is erased from everything that we store.

    A run                                                              Its secret is
    edits the memory, and is the user's own doing or a save            erased
    edits the memory in any other way, and leaves most of its words    erased
    deletes the memory, by the user's own hand or word                 erased, unless much of the folder went with it
    takes back what Claude's shell or an editor wrote                  erased
    archives, merges away or overwrites the memory                     kept with the text, and `check` reports it

A run is marked before it lands, and its backup is the last to lose the secret, so a crash leaves the work to the next
run or `check`. While a value still stands in the folder with no label, the mark stays too, and by it we know that the
value is a secret.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from memory_core.base import log, notices, secrets
from memory_core.base.errors import FolderError
from memory_core.base.text import digest
from memory_core.changes import promises
from memory_core.changes.runs import Draft, Write
from memory_core.folder import snapshot
from memory_core.folder.snapshot import Snapshot
from memory_core.folder.words import share, terms
from memory_core.store import archive
from memory_core.store.erasing import files
from memory_core.store.erasing.owed import Owed
from memory_core.store.folder import Store
from memory_core.store.local import belonging
from memory_core.store.runs import backup

# Not our mask, which no memory may hold: an undo can bring this text back.
GAP = "[removed]"


def mark(store: Store, run_id: str, draft: Draft, before: Snapshot) -> None:
    going = sum(write.after is None for write in draft.writes)
    is_wiped = draft.run.kind == "outside" and promises.large_clean_up(going, before) is not None
    names = [write.name for write in draft.writes if not is_wiped and _takes_one_out(write, draft)]
    try:
        Owed(store.folder, "secret").add(_mark(run_id, name) for name in names)
    except OSError as error:  # A home that cannot be written in must not stop work on a folder elsewhere.
        notices.tell(f"Our copies still hold a secret that was taken out of {names[0]}: {error}")


def _mark_the_past(store: Store) -> None:
    """Earlier releases kept a secret in the backups after the user had taken it out of a memory."""
    present = store.take()
    searched = set()
    for run_id in store.history.names():
        try:
            with backup.opened(store.directory / run_id / backup.COPIES) as zipped:
                for member in zipped.infolist():
                    name = member.filename.partition("/")[2]
                    if name in present.notes and (name, member.CRC) not in searched:
                        searched.add((name, member.CRC))
                        if _lost(zipped.read(member).decode(errors="replace"), present.notes[name].text):
                            Owed(store.folder, "secret").add([_mark(run_id, name)])
        except (OSError, FolderError):  # It is pruned, or damaged, which `doctor` reports.
            continue


def erase(store: Store, *, is_first_sight: bool = False) -> None:
    """Do what the marks ask for, and tell the user. A failure stops nothing else, and the marks stay."""
    try:
        if is_first_sight:
            _mark_the_past(store)
        if Owed(store.folder, "secret").marks():
            _erase_marked(store)
    except (OSError, FolderError) as error:
        notices.tell(f"Our copies may still hold a secret that was taken out of a memory: {error}")


def _erase_marked(store: Store) -> None:
    owed = Owed(store.folder, "secret")
    with store.locked():
        marks = owed.marks()
        present = store.take()
        gone: dict[str, set[str]] = defaultdict(set)
        unfinished = set()
        for each, name, text in marked_copies(store):
            for value in _lost(text, present.text(name) or ""):
                holders = [note for note in present.notes.values() if secrets.holds(note.text, value)]
                if not holders:
                    gone[name].add(value)
                elif not any(value in secrets.values_in(note.text) for note in holders):
                    unfinished.add(each)
                    if each.startswith(store.history.newest_id()):
                        notices.tell(f"The secret from {name} is still in {holders[0].name}, and so in our copies.")
        if gone and not _erase_everywhere(store, gone, marks):
            return
        owed.drop(marks - unfinished)


def marked_copies(store: Store) -> Iterator[tuple[str, str, str]]:
    """Each mark, with the name and the text of a copy that holds its secret."""
    marks = Owed(store.folder, "secret").marks()
    for run_id in sorted({each.partition(".")[0] for each in marks}):
        try:
            with backup.opened(store.directory / run_id / backup.COPIES) as zipped:
                for member in zipped.namelist():
                    name = member.partition("/")[2]
                    if _mark(run_id, name) in marks:
                        yield _mark(run_id, name), name, zipped.read(member).decode(errors="replace")
        except (FileNotFoundError, FolderError):  # The run never landed, or its copies are pruned or damaged.
            continue


def _mark(run_id: str, name: str) -> str:
    return f"{run_id}.{digest(name)}"


def _takes_one_out(write: Write, draft: Draft) -> bool:
    before, after = write.before, write.after
    if before is None or draft.run.kind == "forget":
        return False
    if not _lost(before.text, after or ""):
        return False
    if draft.is_wanted_gone or (draft.run.kind == "undo" and draft.original_kind == "outside"):
        return True
    is_an_entry_that_left = write.changed.is_upkeep and any(each.after is None for each in draft.writes)
    if after is None or before.is_locked or is_an_entry_that_left:
        return False
    return draft.run.kind in {"edit", "save"} or share(terms(secrets.mask(before.text)), terms(after)) >= 2 / 3


def _lost(before: str, after: str) -> set[str]:
    """The secrets that one text gave away, and the other does not."""
    values = secrets.values_in(before) if before != after else set()
    return values and values - secrets.values_in(after)


def _erase_everywhere(store: Store, gone: dict[str, set[str]], marks: Collection[str]) -> bool:
    """Returns whether every file could be written."""
    eraser = _SecretEraser(set().union(*gone.values()))
    kin = belonging.kin([store.folder]) - {store.folder.resolve()}
    outcome = files.Outcome()
    try:
        _erase_from_archive(store, eraser)
        store.transaction().let_go_of_open_files()
    except OSError as error:
        outcome.add_failure(archive.home(store), error)
    marked = {store.directory / each.partition(".")[0] / backup.COPIES for each in marks}
    found = files.everything([*(folder for folder in kin if not folder.exists()), store.folder])
    files.erase(eraser, [each for each in found if each.path not in marked], outcome)
    if not outcome.failed:
        files.erase(eraser, [each for each in found if each.path in marked], outcome)

    said = [f"A secret was taken out of {', '.join(sorted(gone)[:10])}."]
    if not outcome.failed:
        said.append(f"It is erased from our backups, archive and records too, so an undo brings back {GAP} instead.")
    said += [f"{path} could not be rewritten ({why}), and will be tried again." for path, why in outcome.failed.items()]
    said += [f"{path} is damaged and may still hold it." for path in outcome.damaged]
    said += [f"It is still in {path}." for path in _not_ours_to_change(store, kin, eraser)]
    notices.tell(" ".join(said))
    return not outcome.failed


def _erase_from_archive(store: Store, eraser: "_SecretEraser") -> None:
    """A copy's file is named after its text, so one that changes is stored anew."""
    for old in archive.listed(store):
        new = old.but(**eraser.from_json({"text": old.text, "entry": old.entry}))
        if new.id != old.id:
            archive.add(store, [new])
            archive.release(store, [old])


def _not_ours_to_change(store: Store, kin: Collection[Path], eraser: "_SecretEraser") -> Iterator[Path]:
    """The JavaScript mod's backups, and the folder on the other side of a move."""
    old_backups = [store.directory / past.run.id for past in store.history.everything() if past.is_old_backup]
    for folder in [*old_backups, *sorted(kin)]:
        try:
            notes = snapshot.take(folder).notes.values()
        except (OSError, FolderError) as error:
            log.error(f"{folder} could not be searched for a secret", error)
            continue
        yield from (folder / note.name for note in notes if eraser.from_text(note.text) != note.text)


class _SecretEraser:
    def __init__(self, values: Collection[str]) -> None:
        self._values = values

    def from_json(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.from_json(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self.from_json(each) for each in value]
        return self.from_text(value) if isinstance(value, str) else value

    def from_text(self, text: str) -> str:
        return secrets.without(text, self._values, GAP)

    def from_copy(self, name: str, text: str, run_id: str) -> str:
        return self.from_text(text)

    def marks(self, members: Collection[str], changed: Collection[str], run_id: str) -> list[str]:
        return []
