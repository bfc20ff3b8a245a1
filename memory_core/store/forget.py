"""Removing a memory for good: the file, its entry, and every copy, quote and mention that we kept of it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memory_core.base import limits
from memory_core.base.errors import FolderError
from memory_core.base.files import replace_file
from memory_core.base.values import now
from memory_core.changes import listing
from memory_core.changes.change import Change
from memory_core.changes.runs import ChangedFile, Draft, Run, Write
from memory_core.changes.vetoes import Tombstone, tombstones
from memory_core.folder import index
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store import archive, backup, preview, queue, quiet, stored
from memory_core.store.fact import Fact
from memory_core.store.folder import Store
from memory_core.store.inbox import Waiting
from memory_core.store.provenance import lineage
from memory_core.store.scrub import Scrubber


@dataclass(frozen=True)
class Erased:
    run: Run
    fact: Fact
    # Files of ours that could not be scrubbed, each with the reason.
    failures: dict[Path, str]
    # Files in the folder that say it too.
    others: list[str]


def names_of(store: Store, name: str) -> set[str]:
    """With its earlier names, and those of the memories that were merged into it."""
    standing = [changed for past, changed in lineage(store.history, name) if changed.file not in past.undone]
    return {name} | ({source for changed in standing for source in changed.sources} - store.read().notes.keys())


def forget(store: Store, name: str, session: str = "", other_folders: Sequence[Path] = ()) -> Erased:
    """It may be run again, on a name that only the backups still hold, if it was interrupted.

    `other_folders` are those whose queues and records come from the same conversations.
    """

    def decide(present: Snapshot) -> Draft:
        run = Run(kind="forget", session=session)
        if name in present.skipped:
            raise FolderError(f"{name} is left alone because {present.skipped[name]}.")
        if name not in present.notes:
            return Draft(run, [])
        removal = Write(ChangedFile(file=name, action="removed", why="forgotten"), present.notes[name], None)
        change = Change(kind="removed", file=name)
        return Draft(run, [removal, *listing.in_step(present, present.with_texts({name: None}), [change], "save")])

    with store.locked():
        snapshot = store.read()
        rest = snapshot.with_texts({write.name: write.after for write in decide(snapshot).writes})
        fact = _fact(store, name, snapshot, rest)
        done = store.commit(decide, snapshot)
        stones = tombstones("\n".join(fact.statements), now())
        store.vetoes.update(lambda vetoes: vetoes.forgetting(stones))
        failures = _erase(store, fact, stones, [store.folder, *other_folders])
    return Erased(done, fact, failures, [*fact.still_stated_in(), *_stated_in_skipped(fact, snapshot)])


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
    """The texts of it that the archive and the backups hold, the latest of each first."""
    yield from (each.words for each in archive.listed(store) if each.file == name)
    for run_id in store.history.names():
        with suppress(OSError, FolderError), backup.opened(store.directory / run_id / backup.COPIES) as copies:
            held = set(copies.namelist())
            texts = [copies.read(member) for member in (f"after/{name}", f"before/{name}") if member in held]
            yield from (text.decode(errors="replace") for text in texts)


def _fact(store: Store, name: str, snapshot: Snapshot, rest: Snapshot) -> Fact:
    note = snapshot.notes.get(name) or Note(name, next(_copies(store, name), ""))
    latest = [note.body, note.description]
    if entry := index.every_entry(Links(snapshot)).get(name):
        latest += [entry.title, entry.hook]
    earlier = []
    for past, changed in lineage(store.history, name):
        earlier += [text for quote in changed.quotes for text in (quote.text, quote.agreed)]
        # What an undone merge brought in, and the rest of a memory that was split, belong to others.
        if changed.file not in past.undone and not past.run.undoes and changed.action != "split":
            with suppress(FolderError, OSError):
                versions = [Note(name, text) for text in store.history.texts(past.run)[changed.file] if text]
                earlier += [text for version in versions for text in (version.body, version.description)]
    return Fact(names_of(store, name), "\n".join(latest), earlier, rest)


def _erase(store: Store, fact: Fact, stones: Sequence[Tombstone], folders: Sequence[Path]) -> dict[Path, str]:
    """First what is about the memory goes whole, then every file is searched. One that fails stops no other."""
    with suppress(FolderError, OSError):
        store.inbox.update(lambda inbox: inbox.without({item.mark for item in inbox.items if _is_about(item, fact)}))
    for folder in folders:
        with suppress(FolderError, OSError):
            queue.scrub(folder, stones)
        with suppress(FolderError, OSError):
            preview.of(folder).update(lambda _: preview.Preview())
        with suppress(FolderError, OSError):
            quiet.of(folder).update(lambda old: quiet.QuietRuns(runs=tuple(_without(run, fact) for run in old.runs)))

    failures = {}
    for past in store.history:
        cleaned = _without(past.run, fact)
        if cleaned != past.run:
            try:
                for file, data in backup.described(cleaned).items():
                    replace_file(store.directory / cleaned.id / file, data)
            except OSError as error:
                failures[store.directory / cleaned.id] = error.strerror or str(error)
    archive.purge(store, fact.names)
    scrubber = Scrubber(fact, store.folder)
    # The newest backup comes last. While it holds a copy, `forget` can be run again.
    everything = [*stored.of_machine(), *(found for folder in reversed(folders) for found in stored.of_folder(folder))]
    for found in sorted(everything, key=lambda found: found.path.name == backup.COPIES):
        try:
            scrubber.scrub(found)
        except FileNotFoundError:
            continue
        except OSError as error:
            failures[found.path] = error.strerror or str(error)
    return failures


def _is_about(item: Waiting, fact: Fact) -> bool:
    subject = item.subject
    if not fact.names.isdisjoint(subject.files):
        return True
    if not isinstance(subject, Change):
        return not subject.files and fact.is_restated_in("\n".join(quote.text for quote in item.quotes))
    if subject.kind == "added":
        return fact.is_restated_in(subject.new_text)
    return fact.out_of_copy(subject.new_text) != subject.new_text


def _without(run: Run, fact: Fact) -> Run:
    """The `forget` run keeps the file's name, so that the log can say what became of it."""
    files = tuple(changed for changed in run.files if changed.file not in fact.names or run.kind == "forget")
    cleaned = run.but(
        files=files,
        held=tuple(notice for notice in run.held if not fact.is_named_in(notice.what)),
        refused=tuple(notice for notice in run.refused if not fact.is_named_in(notice.what)),
        left=tuple(notice for notice in run.left if notice.what not in fact.names),
    )
    if run.by_claude and files != run.files:
        return cleaned.but(by_claude=run.by_claude.model_copy(update={"prompt": ""}))
    return cleaned
