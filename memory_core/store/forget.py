"""Removing a memory for good: the file, its entry, and every copy, quote and mention that we kept of it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memory_core.base import limits
from memory_core.base.errors import FolderError
from memory_core.base.files import replace_file
from memory_core.base.values import now
from memory_core.changes import listing
from memory_core.changes.archiving import Archived
from memory_core.changes.change import Change
from memory_core.changes.forgotten import Forgotten, Tombstone, tombstones
from memory_core.changes.runs import ChangedFile, Draft, Run, Write
from memory_core.folder import index
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store import archive, backup, door, preview, queue, quiet, stored
from memory_core.store.fact import Fact, sentences
from memory_core.store.folder import Store
from memory_core.store.inbox import Waiting
from memory_core.store.own_copies import OwnCopies
from memory_core.store.scrub import Scrubber


@dataclass(frozen=True)
class Reach:
    """What forgetting a memory takes with it."""

    note: Note
    fact: Fact
    own: OwnCopies
    # Other things in the archive that state some of it, each with the text that it will be left with.
    trimmed: list[tuple[Archived, str]]


@dataclass(frozen=True)
class Erased:
    run: Run
    reach: Reach
    # Files of ours that could not be scrubbed, each with the reason.
    failures: dict[Path, str]
    # Files in the folder that say it too.
    others: list[str]


def reach_of(store: Store, name: str, snapshot: Snapshot, copy: str = "") -> Reach:
    """Nothing is written. For a memory that has left the folder, `copy` says which of that name is meant."""
    rest = snapshot.with_texts({write.name: write.after for write in _removal(name, snapshot)})
    note = snapshot.notes.get(name) or Note(name, copy or next(_copies(store, name), ""))
    own = OwnCopies(store, note, name in snapshot.notes, rest)
    fact = _fact(store, note, own, snapshot, rest)
    scrubber = Scrubber(fact, own, store.folder)
    others = [each for each in archive.listed(store) if each not in own.archived]
    left = [(each, scrubber.out_of_memory(each.file, each.words)) for each in others]
    return Reach(note, fact, own, [(each, words) for each, words in left if words != each.words])


def forget(store: Store, name: str, session: str = "", other_folders: Sequence[Path] = (), copy: str = "") -> Erased:
    """It may be run again, on a name that only the backups still hold, if it was interrupted.

    `other_folders` are those whose queues and records come from the same conversations.
    """
    with store.locked():
        snapshot = store.read()
        reach = reach_of(store, name, snapshot, copy)
        fact = reach.fact
        done = door.commit(
            store, lambda present: Draft(Run(kind="forget", session=session), _removal(name, present)), snapshot
        )
        reach.own.names_in[done.id] = {name}
        stones = tombstones("\n".join(fact.statements), now())
        store.vetoes.update(lambda vetoes: vetoes.forgetting(stones))
        failures = _erase(store, reach, stones, [store.folder, *other_folders])
    return Erased(done, reach, failures, [*fact.still_stated_in(), *_stated_in_skipped(fact, snapshot)])


def forget_again(store: Store, name: str, session: str) -> None:
    """After another folder's history has come in. Nobody is asked, so only what was forgotten before may go."""
    forgotten = Forgotten(store.vetoes.load().forgotten)
    for copy in dict.fromkeys(_copies(store, name)):
        said = sentences(Note(name, copy).body)
        repeats = [each for each in said if forgotten.echoed_in(each)]
        if len(repeats) > len(said) / 2 and copy in _copies(store, name):
            forget(store, name, session, copy=copy)


def _removal(name: str, present: Snapshot) -> list[Write]:
    if name in present.skipped:
        raise FolderError(f"{name} is left alone because {present.skipped[name]}.")
    if name not in present.notes:
        return []
    removal = Write(ChangedFile(file=name, action="removed", why="forgotten"), present.notes[name], None)
    change = Change(kind="removed", file=name)
    return [removal, *listing.in_step(present, present.with_texts({name: None}), [change], "save")]


def _stated_in_skipped(fact: Fact, snapshot: Snapshot) -> Iterator[str]:
    """Among the files that we never change, such as a sync tool's conflicted copies."""
    for name in snapshot.skipped:
        path = snapshot.folder / name
        with suppress(OSError):
            if path.is_file() and not path.is_symlink():
                with path.open("rb") as file:
                    text = file.read(limits.FILE_BYTES).decode(errors="replace")
                if fact.out_of_copy(text) != text:
                    yield name


def has_copies(store: Store, name: str) -> bool:
    return next(_copies(store, name), None) is not None


def _copies(store: Store, name: str) -> Iterator[str]:
    """The texts that we hold under this name. That of an interrupted `forget` comes first, then the latest."""
    yield from _backed_up(store, name, [past.run.id for past in store.history if past.run.kind == "forget"])
    archived = [each for each in archive.listed(store) if each.file == name]
    yield from (each.text for each in archived if each.text is not None)
    yield from _backed_up(store, name, store.history.names())
    yield from (each.entry for each in archived)


def _backed_up(store: Store, name: str, run_ids: Sequence[str]) -> Iterator[str]:
    for run_id in run_ids:
        with suppress(OSError, FolderError), backup.opened(store.directory / run_id / backup.COPIES) as copies:
            held = set(copies.namelist())
            texts = [copies.read(member) for member in (f"after/{name}", f"before/{name}") if member in held]
            yield from (text.decode(errors="replace") for text in texts)


def _fact(store: Store, note: Note, own: OwnCopies, snapshot: Snapshot, rest: Snapshot) -> Fact:
    name = note.name
    latest = [note.body, note.description]
    if entry := index.every_entry(Links(snapshot)).get(name):
        latest += [entry.title, entry.hook]
    earlier = []
    for past, changed in own.changes:
        earlier += [text for quote in changed.quotes for text in (quote.text, quote.agreed)]
        # What an undone merge brought in, and the rest of a memory that was split, belong to others.
        if changed.file not in past.undone and not past.run.undoes and changed.action != "split":
            with suppress(FolderError, OSError):
                versions = [Note(name, text) for text in store.history.texts(past.run)[changed.file] if text]
                earlier += [text for version in versions for text in (version.body, version.description)]
    return Fact(own.sole_names, "\n".join(latest), earlier, rest)


def _erase(store: Store, reach: Reach, stones: Sequence[Tombstone], folders: Sequence[Path]) -> dict[Path, str]:
    """First what is about the memory goes whole, then every file is searched. One that fails stops no other."""
    fact = reach.fact
    names = fact.names | {reach.note.name}
    with suppress(FolderError, OSError):
        store.inbox.update(
            lambda inbox: inbox.without({item.mark for item in inbox.items if _is_about(item, fact, names)})
        )
    for folder in folders:
        with suppress(FolderError, OSError):
            queue.scrub(folder, stones)
        with suppress(FolderError, OSError):
            preview.of(folder).update(lambda _: preview.Preview())
        with suppress(FolderError, OSError):
            quiet.of(folder).update(lambda old: quiet.QuietRuns(runs=tuple(_without(run, fact) for run in old.runs)))

    scrubber = Scrubber(fact, reach.own, store.folder)
    runs = {store.directory / past.run.id: past.run for past in store.history}
    by_run: dict[Path, list[stored.Found]] = defaultdict(list)
    failures = _erase_from_archive(store, reach)
    for found in [*stored.of_machine(), *(found for folder in reversed(folders) for found in stored.of_folder(folder))]:
        if found.path.parent in runs:
            by_run[found.path.parent].append(found)
        else:
            failures |= _scrub(scrubber, [found])
    # The newest run comes last. While it holds a copy, `forget` can be run again and can follow the memory back.
    for directory, files in sorted(by_run.items()):
        run = runs[directory]
        zips = [found for found in files if found.path.name == backup.COPIES]
        failed = _scrub(scrubber, zips, run)
        # A record must name all of a change for as long as its zip does not say what is past undoing.
        if not failed:
            failed = _rewrite(directory, run, _without(run, fact, reach.own.names_in.get(run.id, ())))
        failures |= failed | _scrub(scrubber, [found for found in files if found not in zips], run)
    return failures


def _erase_from_archive(store: Store, reach: Reach) -> dict[Path, str]:
    """A copy's file is named after its text, so one that loses a sentence is stored anew."""
    shorter = [each.model_copy(update={"text": words}) for each, words in reach.trimmed if each.text is not None]
    going = [*reach.own.archived, *(each for each, _ in reach.trimmed if each.text is not None)]
    try:
        archive.add(store, shorter)
        archive.release(store, going)
        for directory in archive.directories(store):
            for path in directory.glob("*.part"):
                path.unlink()
    except OSError as error:
        return {archive.home(store): error.strerror or str(error)}
    return {}


def _scrub(scrubber: Scrubber, files: Sequence[stored.Found], run: Run | None = None) -> dict[Path, str]:
    failures = {}
    for found in files:
        try:
            scrubber.scrub(found, run)
        except FileNotFoundError:
            continue
        except OSError as error:
            failures[found.path] = error.strerror or str(error)
    return failures


def _rewrite(directory: Path, run: Run, cleaned: Run) -> dict[Path, str]:
    try:
        for file, data in backup.described(cleaned).items() if cleaned != run else ():
            replace_file(directory / file, data)
    except OSError as error:
        return {directory: error.strerror or str(error)}
    return {}


def _is_about(item: Waiting, fact: Fact, names: frozenset[str]) -> bool:
    subject = item.subject
    if not names.isdisjoint(subject.files):
        return True
    if not isinstance(subject, Change):
        return not subject.files and fact.is_restated_in("\n".join(quote.text for quote in item.quotes))
    if subject.kind == "added":
        return fact.is_restated_in(subject.new_text)
    return fact.out_of_copy(subject.new_text) != subject.new_text


def _without(run: Run, fact: Fact, called_then: Collection[str] = ()) -> Run:
    """The `forget` run keeps the file's name, so that the log can say what became of it."""
    names = fact.names.union(called_then)
    files = tuple(changed for changed in run.files if changed.file not in names or run.kind == "forget")
    cleaned = run.but(
        files=files,
        held=tuple(notice for notice in run.held if not fact.is_named_in(notice.what)),
        refused=tuple(notice for notice in run.refused if not fact.is_named_in(notice.what)),
        left=tuple(notice for notice in run.left if notice.what not in names),
    )
    if run.by_claude and files != run.files:
        return cleaned.but(by_claude=run.by_claude.model_copy(update={"prompt": ""}))
    return cleaned
