"""One memory through the history: its edits, renames, merges, splits, its time in the archive, and moves.

A name does not tell, since another memory may have had it. So the runs are played forwards, and each file is given to
a `Memory`. A run's own record leads from a text to the next one. Between two runs, and where the new text comes
from elsewhere, the texts must be alike. Once a memory has left the folder, only its own text picks up the trail.

`why` and `forget` ask for a memory's past. Rules and promoted lines ask where a memory is now. Nothing has to be told
of a run, so a crash between a commit and anything that follows it loses nothing.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from memory_core.base.errors import FolderError
from memory_core.base.text import digest
from memory_core.changes.runs import ChangedFile, Run
from memory_core.folder import names, snapshot
from memory_core.folder.snapshot import Note
from memory_core.folder.words import terms
from memory_core.store.folder import Store
from memory_core.store.runs.history import Past

_LEAVING = {"removed", "archived", "merged away", "renamed away"}
_FROM_ELSEWHERE = {"outside", "import", "move"}
# Sorts after the id of every run.
_NOW = "now"


def fingerprint(text: str) -> str:
    """Of the body, which stays the same when a memory is renamed, locked or stamped. An empty one has none."""
    body = Note("", text).body.strip()
    return digest(body) if body else ""


@dataclass(eq=False)
class Memory:
    # Its present name, or its last.
    name: str
    is_in_folder: bool = False
    # Its latest text, unless that backup is gone.
    text: str | None = None
    fingerprint: str = ""
    # Oldest first.
    changes: list[tuple[Past, ChangedFile]] = field(default_factory=list)
    # Each text that it has had, with its name then.
    copies: set[tuple[str, str]] = field(default_factory=set)
    # From each of these runs on it had that name, or was out of the folder.
    names: list[tuple[str, str | None]] = field(default_factory=list)
    # At each of these runs, what it said went on in one or more memories, of which it may be one.
    heirs: list[tuple[str, list["Memory"]]] = field(default_factory=list)
    merged_into: "Memory | None" = None
    split_from: "Memory | None" = None

    @property
    def is_back(self) -> bool:
        return self.is_in_folder and any(changed.action == "restored" for _, changed in self.changes)

    def name_ever_in(self, some: Collection[str]) -> bool:
        return any(names.before_restoring(name) in some for _, name in self.names if name)

    def name_before(self, run_id: str) -> str | None:
        return next((name for since, name in reversed(self.names) if since < run_id), None)


class Trail:
    def __init__(self, store: Store, since: str = "") -> None:
        """Only the runs after `since` are read."""
        self._store = store
        self.runs = list(takewhile(lambda past: past.run.id > since, store.history))[::-1]
        self._related: dict[str, set[str]] = defaultdict(set)
        for past in self.runs:
            for one, other in _relations(past.run):
                self._related[one].add(other)
                self._related[other].add(one)

    def past_of(self, note: Note, *, is_in_folder: bool, also_called: Iterable[str] = ()) -> "Lives":
        """`note` is the memory's last text. Its history is searched under the other names too."""
        lives = Lives(self._family([note.name, *also_called]))
        self._play(lives, self.runs)
        lives.own = lives.seen(note.name, note.saved, _NOW) if is_in_folder else lives.last_with(note)
        return lives

    def follow(self, start: Memory, since: str, about: str, former: Collection[str] = ()) -> tuple[Memory, list[str]]:
        """Where a memory is now, and the names that it has had on the way. `start` is how the run `since` left it.

        Where its text parted, the part that it came from is taken, or else the one that says most of `about`.
        """
        lives = Lives(self._family([start.name, *former]))
        lives.begin_with(start)
        passed = [*former]
        self._play(lives, [past for past in self.runs if past.run.id > since])
        memory, at = start, since
        while step := next((each for each in memory.heirs if each[0] > at), None):
            at, heirs = step
            earlier = [each for each in heirs if each is not memory and each.name_before(f"{at}+") in passed]
            heir = max(earlier or heirs, key=lambda each: len(terms(about) & terms(each.text or "")))
            if heir is not memory:
                passed.append(memory.name)
            memory = heir
        if not memory.is_in_folder:  # What it was merged into has gone, and it may have been restored itself.
            memory = next((each for each in lives.memories if each.is_back and each.name_ever_in(passed)), memory)
        self._find_in_folder(memory)
        return memory, [name for name in dict.fromkeys(passed) if name != memory.name]

    def _play(self, lives: "Lives", runs: Iterable[Past]) -> None:
        for past in runs:
            changes = [each for each in past.run.files if each.file in lives.family and each.action != "index"]
            # A dream backs up the whole folder, so it also shows what a file that it did not touch was.
            if changes or past.run.is_dream:
                history = self._store.history
                is_ours = history.original(past.run).kind not in _FROM_ELSEWHERE
                lives.play(past, changes, history.copies(past.run, lives.family), is_ours)

    def _family(self, some: Iterable[str]) -> set[str]:
        found = set(some)
        unvisited = list(found)
        while unvisited:
            new = self._related.get(unvisited.pop(), set()) - found
            found |= new
            unvisited += new
        return found

    def _find_in_folder(self, memory: Memory) -> None:
        """By what has been done by hand since we last looked."""
        try:
            mark = fingerprint(snapshot.read_note(memory.name, self._store.folder / memory.name).text)
        except (OSError, FolderError):
            if memory.is_in_folder and memory.fingerprint:
                memory.name = self._names_by_fingerprint.get(memory.fingerprint, memory.name)
            return
        if memory.is_in_folder or mark == memory.fingerprint:
            memory.is_in_folder, memory.fingerprint = True, mark

    @cached_property
    def _names_by_fingerprint(self) -> dict[str, str]:
        return {fingerprint(note.text): name for name, note in snapshot.take(self._store.folder).memories.items()}


class Lives:
    """The memories that have had any of some names, as the runs so far have left them."""

    own: Memory

    def __init__(self, family: set[str]) -> None:
        self.family = family
        self.memories: list[Memory] = []
        self._in_folder: dict[str, Memory] = {}
        self._gone: list[Memory] = []
        # For each name, the last run that showed whose it was.
        self._known_at: dict[str, str] = {}

    def parts(self) -> list[Memory]:
        """The memory that was asked for, and all that have been merged into it and have not come back."""
        found = [self.own]
        for memory in found:
            found += [each for each in self.memories if each.merged_into is memory and each not in found]
        return found

    def begin_with(self, memory: Memory) -> None:
        self.memories.append(memory)
        if memory.is_in_folder:
            self._enter(memory, memory.name, "")
        else:
            self._gone.append(memory)

    def play(
        self, past: Past, changes: list[ChangedFile], copies: Mapping[tuple[str, str], str], is_ours: bool
    ) -> None:
        """Only if the new texts are of our making does the record show that they go on from the old ones."""
        run = past.run
        touched = {changed.file for changed in changes}
        for (side, name), text in copies.items():
            if side == "before" and name not in touched:
                self.seen(name, text, run.id)
        were = {
            each.file: self.seen(each.file, copies.get(("before", each.file)), run.id)
            for each in changes
            if each.mtime_ns is not None
        }
        for changed in changes:
            if changed.personal:  # The memory itself stayed as it was.
                (self._in_folder.get(changed.file) or self._promoted(changed, run)).changes.append((past, changed))
            elif changed.file in were and _leaves(changed, copies, is_ours):
                self._leave(were[changed.file], run.id)
                if ("after", changed.file) not in copies:
                    were[changed.file].changes.append((past, changed))
        are = {}
        for changed in changes:
            after = copies.get(("after", changed.file))
            if not changed.personal and (after is not None or not _leaves(changed, copies, is_ours)):
                are[changed.file] = self._written(changed, after, were, run)
                are[changed.file].changes.append((past, changed))
        _hand_on(run, changes, were, are)

    def seen(self, name: str, text: str | None, run_id: str) -> Memory:
        """The memory that the file was just before this run."""
        memory = last = self._in_folder.get(name)
        since = self._known_at.get(name, "")
        if memory is None or not _are_alike(text, memory.text):
            if last:
                self._leave(last, since)
            memory = self._returning(name, text) or self._new(name)
            self._enter(memory, name, since)
            if last:
                last.heirs.append((_just_before(run_id), [memory]))
        self._known_at[name] = run_id
        if text is not None:
            _give(memory, text)
        return memory

    def last_with(self, note: Note) -> Memory:
        """For a memory that is no longer in the folder."""
        called_so = [each for each in reversed(self.memories) if each.name == note.name]
        found = [each for each in reversed(self.memories) if (note.name, note.saved) in each.copies]
        found += [each for each in called_so if each.text is None and not each.is_in_folder]
        memory = found[0] if found else self._new(note.name)
        memory.copies.add((note.name, note.saved))
        return memory

    def _written(self, changed: ChangedFile, text: str | None, were: Mapping[str, Memory], run: Run) -> Memory:
        name = changed.file
        memory = self._in_folder.get(name)
        if memory and name not in were and (text is None or fingerprint(text) != memory.fingerprint):
            self._leave(memory, self._known_at.get(name, ""))  # It was deleted, and no run says so.
            memory = None
        if memory is None:
            if changed.action == "renamed" and changed.sources[0] in were:
                memory = were[changed.sources[0]]
            else:
                memory = self._returning(name, text, changed.action == "restored", run.kind == "outside")
            memory = memory or self._new(name)
            self._enter(memory, name, run.id)
        self._known_at[name] = run.id
        _give(memory, text)
        return memory

    def _returning(
        self, name: str, text: str | None, is_restored: bool = False, is_from_outside: bool = False
    ) -> Memory | None:
        mark = fingerprint(text or "")
        latest_first = self._gone[::-1]
        called_so = [each for each in latest_first if each.name in {name, names.before_restoring(name)}]
        found = [each for each in [*called_so, *latest_first] if mark and each.fingerprint == mark]
        if is_restored:
            found += [each for each in called_so if text is None or each.text is None]
        if is_from_outside:  # An editor may save by deleting the file and making it again.
            found += [each for each in called_so[:1] if text and each.text and _are_alike(text, each.text)]
        return next(iter(found), None)

    def _promoted(self, changed: ChangedFile, run: Run) -> Memory:
        gone = [each for each in self._gone if each.name == changed.file]
        return gone[-1] if gone and changed.action == "demoted" else self.seen(changed.file, None, run.id)

    def _new(self, name: str) -> Memory:
        self.memories.append(Memory(name))
        return self.memories[-1]

    def _enter(self, memory: Memory, name: str, run_id: str) -> None:
        if memory in self._gone:
            self._gone.remove(memory)
        memory.name, memory.is_in_folder, memory.merged_into = name, True, None
        memory.names.append((run_id, name))
        self._in_folder[name] = memory

    def _leave(self, memory: Memory, run_id: str) -> None:
        memory.is_in_folder = False
        memory.names.append((run_id, None))
        del self._in_folder[memory.name]
        self._gone.append(memory)


def _relations(run: Run) -> Iterator[tuple[str, str]]:
    """The pairs of names between which this run may have passed a memory's text."""
    for changed in run.files:
        yield from ((changed.file, source) for source in changed.sources)
        if changed.action == "restored":
            yield changed.file, names.before_restoring(changed.file)
    for group in _undone_together(run, run.files):
        yield from ((group[0], other) for other in group[1:])
    # Another machine's rename arrives as a removal and an addition, of as many lines.
    if run.kind == "import":
        gone = {changed.removed: changed.file for changed in run.files if changed.action == "removed"}
        yield from (
            (each.file, gone[each.added]) for each in run.files if each.action == "added" and each.added in gone
        )


def _undone_together(run: Run, changes: Iterable[ChangedFile]) -> list[list[str]]:
    """An undo's record names no sources, but keeps together the files of each change that it takes back."""
    groups: dict[int, list[str]] = defaultdict(list)
    for changed in changes if run.undoes else ():
        for group in changed.groups if not changed.is_upkeep else ():
            groups[group].append(changed.file)
    return list(groups.values())


def _leaves(changed: ChangedFile, copies: Mapping[tuple[str, str], str], is_ours: bool) -> bool:
    before, after = copies.get(("before", changed.file)), copies.get(("after", changed.file))
    if after is None:
        return before is not None or changed.action in _LEAVING
    return not is_ours and not _are_alike(before, after)


def _hand_on(run: Run, changes: list[ChangedFile], were: Mapping[str, Memory], are: Mapping[str, Memory]) -> None:
    """Note where the text of each memory went, if not only into itself."""
    went_to: dict[str, list[str]] = defaultdict(list)
    for changed in changes:
        for source in changed.sources:
            went_to[source].append(changed.file)
        if changed.action == "added" and changed.sources and changed.file in are:
            are[changed.file].split_from = were.get(changed.sources[0])
    for group in _undone_together(run, changes):
        for name in group:
            went_to[name] += [other for other in group if other != name and (name not in are or other not in were)]
    for name, memory in were.items():
        heirs = list(dict.fromkeys(are[each] for each in [name, *went_to[name]] if each in are))
        if heirs and heirs != [memory]:
            memory.heirs.append((run.id, heirs))
        is_merged = any(each.file == name and each.action == "merged away" for each in changes)
        if (is_merged or (run.kind == "redo" and len(heirs) == 1)) and heirs and not memory.is_in_folder:
            memory.merged_into = heirs[0]


def _just_before(run_id: str) -> str:
    return run_id[:-1]


def _give(memory: Memory, text: str | None) -> None:
    memory.text = text
    memory.fingerprint = fingerprint(text or "")
    if text is not None:
        memory.copies.add((memory.name, text))


def _are_alike(one: str | None, other: str | None) -> bool:
    """As a text is after an edit: most words of the shorter are in the longer. An unknown text may be anything."""
    if one is None or other is None or fingerprint(one) == fingerprint(other):
        return True
    first, second = (terms(Note("", text).body) for text in (one, other))
    return len(first & second) > min(len(first), len(second)) / 2
