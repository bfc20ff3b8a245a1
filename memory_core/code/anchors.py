"""Anchors: the paths, and the names that the repository declares, which each memory mentions.

With the commit at which a memory was written or last checked, they tell with no model what has gone since, which
memories to check again, and which belong to a file. They are kept in our state by the digest of the memory's text, so
they follow it through a rename, the archive and a move, and are worked out anew when it is edited.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from pydantic import Field

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored, Value, now
from memory_core.claude import git
from memory_core.code import mentions, removals, source
from memory_core.code.checkout import Checkout
from memory_core.code.removals import Removal
from memory_core.folder.snapshot import Note, Snapshot

# A name that more files declare, such as `run`, says nothing of any of them.
_FILES_OF_A_NAME = 3
# Once so many files use a name, the rest get only a glance for its declaration.
_FILES_WEIGHED = 30
# For a memory with no date of its own: how many commits before its file's time to look too.
_STEPS_BACK = (1, 2, 4, 8, 16, 64, 256)

ChangedSince = Callable[[str], set[str]]


class Anchored(Value):
    """One memory's text."""

    paths: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    # The commit at which it was written. A copy or an edit renews a file's time, so by that alone it is a guess.
    written: str = ""
    is_dated: bool = False
    # The commit at which a dream last checked it, and what had gone by then.
    checked: str = ""
    gone_when_checked: tuple[str, ...] = ()
    # Each of its names that the code declared then, and lacks now.
    gone: dict[str, Removal] = Field(default_factory=dict)


class Anchors(Stored):
    top: str = ""
    head: str = ""
    settled: str = ""
    memories: dict[str, Anchored] = Field(default_factory=dict)
    # Of the names that memories mention: those that the code has, each with the few files that declare it.
    present: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    # Of the paths that they mention: those that mean one tracked file, with its whole path.
    files: dict[str, str] = Field(default_factory=dict)

    def of(self, note: Note) -> Anchored:
        return self.memories.get(note.digest, Anchored())

    def files_of(self, note: Note) -> dict[str, list[str]]:
        """The tracked files that it is anchored to, each with the words of the memory that lead there."""
        found = defaultdict(list)
        for path in self.of(note).paths:
            if path in self.files:
                found[self.files[path]].append(path)
        for name in self.of(note).names:
            if mentions.is_distinctive(name) and len(declaring := self.present.get(name, ())) == 1:
                found[declaring[0]].append(name)
        return found

    def is_about_the_code(self, note: Note) -> bool:
        own = self.of(note)
        return bool(own.gone or self.files_of(note) or any(self.present.get(name) for name in own.names))


def record(folder: Path) -> Record[Anchors]:
    return Record(state.of_folder(folder, "anchors.json"), Anchors)


def up_to_date(checkout: Checkout, snapshot: Snapshot) -> Anchors:
    """While the memories and the commit stay as they were, this asks git for that commit and reads no source."""
    old = record(snapshot.folder).load()
    notes = {note.digest: note for note in [*snapshot.memories.values(), *snapshot.indexes.values()]}
    has_moved = (old.top, old.head, old.settled) != (str(checkout.top), checkout.head, checkout.settled)
    if not has_moved and old.memories.keys() == notes.keys():
        return old
    memories = {digest: old.memories.get(digest) or _anchored(note, checkout) for digest, note in notes.items()}
    fresh = [digest for digest in memories if has_moved or digest not in old.memories]
    names = {name for each in memories.values() for name in each.names}
    searched = set() if has_moved else {name for each in old.memories.values() for name in each.names}
    present = {name: files for name, files in old.present.items() if name in names & searched}
    present |= _search(checkout, names - searched)
    memories |= _with_gone(checkout, {digest: memories[digest] for digest in fresh}, present)
    new = Anchors(
        top=str(checkout.top),
        head=checkout.head,
        settled=checkout.settled,
        memories=memories,
        present=present,
        files=_whole_paths(checkout, {path for each in memories.values() for path in each.paths}),
    )
    return record(snapshot.folder).update(lambda _: new)


def note_checked(anchors: Anchors, folder: Path, gone_by_digest: Mapping[str, Collection[str]]) -> None:
    """These texts have been held against the code, with so much of what they mention gone."""

    def checked(stored: Anchors) -> Anchors:
        memories = dict(stored.memories)
        for digest in gone_by_digest.keys() & memories.keys():
            news = {"checked": anchors.settled, "gone_when_checked": tuple(gone_by_digest[digest])}
            memories[digest] = memories[digest].but(**news)
        return stored.but(memories=memories)

    record(folder).update(checked)


def changed_since(checkout: Checkout, commit: str) -> set[str]:
    """The files that the trunk has changed since. On a branch from before that commit there are none."""
    if not commit or commit == checkout.settled or not checkout.has_commit(commit, checkout.settled):
        return set()
    return set(git.fields(checkout.top, "diff-tree", "-r", "--name-only", commit, checkout.settled))


def written_at(note: Note) -> tuple[datetime, bool]:
    """And whether the memory itself says so."""
    try:
        stated = datetime.fromisoformat(note.header.get("modified", ""))
    except ValueError:
        return datetime.fromtimestamp(min(max(note.mtime_ns / 1e9, 0), now().timestamp()), UTC), False
    return stated if stated.tzinfo else stated.replace(hour=23, minute=59, tzinfo=UTC), True


def _anchored(note: Note, checkout: Checkout) -> Anchored:
    paths, names = mentions.in_text(mentions.searched_in(note))
    if not paths and not names:
        return Anchored()
    at, is_dated = written_at(note)
    return Anchored(paths=tuple(paths), names=tuple(names), written=checkout.commit_at(at), is_dated=is_dated)


def _search(checkout: Checkout, names: Collection[str]) -> dict[str, tuple[str, ...]]:
    wanted = {name.encode() for name in names}
    declaring: dict[bytes, list[str]] = {}
    users: Counter[bytes] = Counter()
    for path, data in checkout.sources() if wanted else ():
        for name in source.among(data, wanted):
            if users[name] >= _FILES_WEIGHED and not source.introduces(name, data):
                continue
            role = source.role_of(name, data)
            if role:
                users[name] += 1
                declaring.setdefault(name, [])
            if role == "declares":
                declaring[name].append(path)
                if len(declaring[name]) > _FILES_OF_A_NAME:
                    wanted.remove(name)
    return {name.decode(): tuple(paths) for name, paths in declaring.items()}


def _with_gone(checkout: Checkout, some: Mapping[str, Anchored], present: Collection[str]) -> dict[str, Anchored]:
    wanted: dict[str, set[str]] = defaultdict(set)
    for each in some.values():
        if missing := [name for name in each.names if name not in present and name not in each.gone]:
            for commit in _commits_then(checkout, each):
                wanted[commit].update(missing)
    removed = removals.of_names(checkout, wanted) if checkout.settled else {}
    found = {}
    for digest, each in some.items():
        gone = {name: removal for name, removal in each.gone.items() if name not in present}
        for commit in _commits_then(checkout, each) if removed else ():
            gone = {name: removed[commit, name] for name in each.names if (commit, name) in removed} | gone
        found[digest] = each.but(gone=gone)
    return found


def _commits_then(checkout: Checkout, anchored: Anchored) -> list[str]:
    commits = [commit for _, commit in checkout.dated]
    if not commits:
        return []
    # One from before the first commit is nearest to that, and one from a branch that was squashed to its own time.
    if anchored.written not in commits:
        return [anchored.checked or commits[-1]]
    place = commits.index(anchored.written)
    earlier = [] if anchored.is_dated else [commits[min(place + steps, len(commits) - 1)] for steps in _STEPS_BACK]
    # A name may have been written down before it was committed.
    later = commits[max(place - 1, 0)]
    return list(dict.fromkeys([anchored.written, later, *earlier]))


def _whole_paths(checkout: Checkout, paths: Iterable[str]) -> dict[str, str]:
    """A memory may name a file from any subfolder, so long as only one fits."""
    by_name = defaultdict(list)
    for file in checkout.files:
        by_name[file.rpartition("/")[2]].append(file)
    found = {}
    for path in paths:
        fitting = [file for file in by_name.get(path.rpartition("/")[2], ()) if f"/{file}".endswith(f"/{path}")]
        if path in fitting or len(fitting) == 1:
            found[path] = path if path in fitting else fitting[0]
    return found
