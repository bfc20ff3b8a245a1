"""Removing a memory for good: the file, its entry, and every copy, quote and mention that we kept of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memory_core.base import limits, sentences
from memory_core.base.errors import FolderError
from memory_core.base.files import replace_file
from memory_core.base.values import now
from memory_core.changes import listing
from memory_core.changes.archiving import Archived
from memory_core.changes.change import Change
from memory_core.changes.forgotten import Forgotten, Tombstone, statements_of, tombstones
from memory_core.changes.runs import ChangedFile, Draft, Run, Write
from memory_core.folder import index
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store import archive
from memory_core.store.commit import door
from memory_core.store.erasing import files
from memory_core.store.erasing.copies import FactEraser
from memory_core.store.erasing.fact import Fact
from memory_core.store.erasing.own_copies import OwnCopies
from memory_core.store.folder import Store
from memory_core.store.runs import backup, quiet
from memory_core.store.stored import Found
from memory_core.store.waiting import preview, queue
from memory_core.store.waiting.inbox import Waiting

_ONLY_COPIES = "its copies are erased"


@dataclass(frozen=True)
class Reach:
    """What forgetting takes with it."""

    # The folder that this was worked out from.
    snapshot: Snapshot
    note: Note
    eraser: FactEraser
    # None if only some lines of the memory are forgotten.
    own: OwnCopies | None
    # Other things in the archive that state some of it, each with the text that it will be left with.
    trimmed: list[tuple[Archived, str]]

    @property
    def fact(self) -> Fact:
        return self.eraser.fact

    @property
    def archived(self) -> list[Archived]:
        return self.own.archived if self.own else []

    @property
    def names(self) -> frozenset[str]:
        return self.fact.names | {self.note.name} if self.own else frozenset()


@dataclass(frozen=True)
class Erased:
    run: Run
    outcome: files.Outcome
    # Damaged zips that were deleted, since they could not be searched.
    deleted: list[Path]


def reach_of(store: Store, name: str, snapshot: Snapshot, copy: str = "") -> Reach:
    """Nothing is written. For a memory that has left the folder, `copy` says which of that name is meant."""
    rest = snapshot.with_texts({write.name: write.after for write in _removal(name, snapshot)})
    note = snapshot.notes.get(name) or Note(name, copy or next(_copies(store, name), ""))
    own = OwnCopies(store, note, name in snapshot.notes, rest)
    eraser = FactEraser(store, _fact(store, note, own, snapshot, rest), own.split_from, own)
    return Reach(snapshot, note, eraser, own, _trimmed(store, eraser, own.archived))


def reach_of_lines(store: Store, gone: Note, snapshot: Snapshot) -> Reach:
    """For lines that have been taken out of a memory which is still in the folder."""
    eraser = FactEraser(store, Fact((), gone.text, (), snapshot), {gone.name})
    return Reach(snapshot, gone, eraser, None, _trimmed(store, eraser, []))


def forget(store: Store, reach: Reach, session: str = "", other_folders: Sequence[Path] = ()) -> Erased:
    """If it is interrupted, it may be run again on the name, which the backups then still hold.

    `other_folders` are those for which we also keep words from the same conversations.
    """
    name = reach.note.name

    def decide(present: Snapshot) -> Draft:
        writes = _removal(name, present) if reach.own else []
        return Draft(Run(kind="forget", session=session, note="" if writes else _ONLY_COPIES), writes)

    with store.locked():
        done = door.commit(store, decide, reach.snapshot)
        if reach.own:
            reach.own.names_in[done.id] = {name} if done.id else set()
        stones = tombstones("\n".join(reach.fact.statements), now())
        store.vetoes.update(lambda vetoes: vetoes.forgetting(stones))
        outcome = _erase(store, reach, stones, [*other_folders, store.folder])
        return Erased(done, outcome, _delete_damaged(store, outcome))


def forget_again(store: Store, name: str, session: str) -> None:
    """After another folder's history has come in. Nobody is asked, so only what was forgotten before may go."""
    for copy in dict.fromkeys(_copies(store, name)):
        if _is_forgotten(store, Note(name, copy)) and copy in _copies(store, name):
            forget(store, reach_of(store, name, store.read(), copy), session)


def is_the_same_memory(reach: Reach, note: Note) -> bool:
    """For a note in another folder: whether most of what it says is what is being forgotten."""
    said = sentences.split(note.body)
    is_a_copy = reach.own is not None and reach.own.holds(note.name, note.saved)
    return is_a_copy or sum(map(reach.fact.is_repeated_in, said)) > len(said) / 2


def last_copy(store: Store, name: str) -> Note | None:
    return next((Note(name, text) for text in _copies(store, name)), None)


def stated_in_skipped(fact: Fact, snapshot: Snapshot) -> Iterator[str]:
    """Among the files that we never change, such as a sync tool's conflicted copies."""
    for name in snapshot.skipped:
        path = snapshot.folder / name
        with suppress(OSError):  # Claude cannot read it either.
            if path.is_file() and not path.is_symlink():
                with path.open("rb") as file:
                    text = file.read(limits.FILE_BYTES).decode(errors="replace")
                if fact.out_of_copy(text) != text:
                    yield name


def _is_forgotten(store: Store, note: Note) -> bool:
    forgotten = Forgotten(store.vetoes.load().forgotten)
    said = sentences.split(note.body)
    return sum(bool(forgotten.echoed_in(each)) for each in said) > len(said) / 2


def _removal(name: str, present: Snapshot) -> list[Write]:
    if name in present.skipped:
        raise FolderError(f"{name} is left alone because {present.skipped[name]}.")
    if name not in present.notes:
        return []
    removal = Write(ChangedFile(file=name, action="removed", why="forgotten"), present.notes[name], None)
    change = Change(kind="removed", file=name)
    return [removal, *listing.in_step(present, present.with_texts({name: None}), [change], "save")]


def _copies(store: Store, name: str) -> Iterator[str]:
    """The texts that we hold under this name. That of an interrupted `forget` comes first, then the latest."""
    runs = [past.run for past in store.history]
    yield from _backed_up(store, name, [run for run in runs if run.kind == "forget"])
    archived = [each for each in archive.listed(store) if each.file == name]
    yield from (each.text for each in archived if each.text is not None)
    yield from _backed_up(store, name, runs)
    yield from (each.entry for each in archived)


def _backed_up(store: Store, name: str, runs: Sequence[Run]) -> Iterator[str]:
    for run in runs:
        copies = store.history.copies(run, {name})
        yield from (copies[side, name] for side in ("after", "before") if (side, name) in copies)


def _fact(store: Store, note: Note, own: OwnCopies, snapshot: Snapshot, rest: Snapshot) -> Fact:
    latest = [note.body, note.description]
    if entry := index.every_entry(Links(snapshot)).get(note.name):
        latest += [entry.title, entry.hook]
    earlier = []
    for past, changed in own.changes:
        earlier += [text for quote in changed.quotes for text in (quote.text, quote.agreed)]
        # What an undone merge brought in, and the rest of a memory that was split, belong to others.
        if changed.file not in past.undone and not past.run.undoes and changed.action != "split":
            versions = store.history.copies(past.run, {changed.file}).values()
            earlier += [statements_of(Note(note.name, text)) for text in versions]
    return Fact(own.sole_names, "\n".join(latest), earlier, rest)


def _trimmed(store: Store, eraser: FactEraser, going: Collection[Archived]) -> list[tuple[Archived, str]]:
    left = [(each, eraser.from_other_memory(each.file, each.words)) for each in archive.listed(store)]
    return [(each, words) for each, words in left if words != each.words and each not in going]


def _erase(store: Store, reach: Reach, stones: Sequence[Tombstone], folders: Sequence[Path]) -> files.Outcome:
    """First what is about the memory goes whole, then every file is searched."""
    outcome = files.Outcome()
    _drop_what_waits(store, reach, stones, folders)
    _erase_from_archive(store, reach, folders, outcome)
    runs = {store.directory / past.run.id: past.run for past in store.history}
    by_run: dict[Path, list[Found]] = defaultdict(list)
    for found in files.everything(folders):
        if found.path.parent in runs:
            by_run[found.path.parent].append(found)
        else:
            files.erase(reach.eraser, [found], outcome)
    # The newest run comes last. While it holds a copy, `forget` can be run again and can follow the memory back.
    for directory, own in sorted(by_run.items()):
        zips = [found for found in own if found.path.name == backup.COPIES]
        files.erase(reach.eraser, zips, outcome)
        # A record must name all of a change for as long as its zip does not say what is past undoing.
        if directory / backup.COPIES not in outcome.failed:
            _rewrite_record(directory, runs[directory], reach.eraser, outcome)
        files.erase(reach.eraser, [found for found in own if found not in zips], outcome)
    return outcome


def _drop_what_waits(store: Store, reach: Reach, stones: Sequence[Tombstone], folders: Sequence[Path]) -> None:
    """A record that cannot be updated here is met again when every file is searched, and reported there."""
    with suppress(FolderError, OSError):
        store.inbox.update(lambda inbox: inbox.without({item.mark for item in inbox.items if _is_about(item, reach)}))
    for folder in folders:
        with suppress(FolderError, OSError):
            queue.scrub(folder, stones)
        with suppress(FolderError, OSError):
            preview.of(folder).update(lambda _: preview.Preview())
        with suppress(FolderError, OSError):
            quiet.of(folder).update(lambda old: quiet.QuietRuns(runs=tuple(map(reach.eraser.from_record, old.runs))))


def _is_about(item: Waiting, reach: Reach) -> bool:
    subject, fact = item.subject, reach.fact
    if not reach.names.isdisjoint(subject.files):
        return True
    if not isinstance(subject, Change):
        return not subject.files and fact.is_restated_in("\n".join(quote.text for quote in item.quotes))
    if subject.kind == "added":
        return fact.is_restated_in(subject.new_text)
    return fact.out_of_copy(subject.new_text) != subject.new_text


def _erase_from_archive(store: Store, reach: Reach, folders: Sequence[Path], outcome: files.Outcome) -> None:
    """A copy's file is named after its text, so one that loses a sentence is stored anew."""
    cut = [(each, words) for each, words in reach.trimmed if each.text is not None]
    going = [*reach.archived, *(each for each, _ in cut)]
    try:
        archive.add(store, [each.but(text=words) for each, words in cut])
        archive.release(store, going)
        for folder in folders:
            if not folder.exists():  # It was moved here, and its archive has outlived it.
                archive.release(Store(folder), going)
    except OSError as error:
        outcome.add_failure(archive.home(store), error)


def _rewrite_record(directory: Path, run: Run, eraser: FactEraser, outcome: files.Outcome) -> None:
    left = eraser.from_record(run)
    try:
        for file, data in backup.described(left).items() if left != run else ():
            replace_file(directory / file, data)
    except OSError as error:
        outcome.add_failure(directory, error)


def _delete_damaged(store: Store, outcome: files.Outcome) -> list[Path]:
    """A damaged backup can undo nothing. A damaged zip in the archive may be a last copy, and is only named."""
    last_copies = {path.name for path in archive.damaged(store)} if outcome.damaged else set()
    deleted = []
    for path in outcome.damaged:
        is_ours = path.is_relative_to(store.directory) or path.is_relative_to(archive.home(store))
        if is_ours and path.name not in last_copies:
            try:
                path.unlink()
                deleted.append(path)
            except OSError as error:
                outcome.add_failure(path, error)
    outcome.damaged = [path for path in outcome.damaged if path not in deleted and path not in outcome.failed]
    return deleted
