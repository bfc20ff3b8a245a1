"""Which of the copies that we keep are one memory's. A name does not tell, since another memory may have had it.

The memory is followed back through the runs. A run's own record leads from a text to the one before it, and from a
renamed or merged file to its sources. Between two runs anybody may have replaced the file, so there the texts must be
alike. Once a file has left the folder, only the same text picks up the trail.
"""

from collections import defaultdict
from contextlib import suppress

from memory_core.base.errors import FolderError
from memory_core.base.text import plain
from memory_core.changes.archiving import Archived
from memory_core.changes.runs import ChangedFile, Run
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import terms
from memory_core.store import archive, backup
from memory_core.store.folder import Store
from memory_core.store.history import Past

_LEAVING = {"removed", "archived", "merged away", "renamed away"}


class OwnCopies:
    def __init__(self, store: Store, note: Note, is_in_folder: bool, rest: Snapshot) -> None:
        """`note` is the memory's last text, and `rest` the folder without it."""
        self._store = store
        self._note = note
        self._rest = rest
        self._texts: dict[str, set[str]] = defaultdict(set)
        self._bodies: set[str] = set()
        # Its files at the time that the walk has reached, each with the nearest text that is known.
        self._trail: dict[str, str] = {}
        # For runs whose copies are pruned: the files that came back later, and the times of those that were archived.
        self._restored: set[str] = set()
        self._times: set[tuple[str, int | None]] = set()
        # Its changes, newest first, and what it was called in each run.
        self.changes: list[tuple[Past, ChangedFile]] = []
        self.names_in: dict[str, set[str]] = {}
        # The memories that it was split from. They held other things too.
        self.split_from: set[str] = set()

        self._claim(note.name, note.text)
        if not is_in_folder:
            self._trail.clear()
            self._restored.add(note.name)
        history = [past for past in store.history if past.run.kind != "legacy"]
        for past in history:
            self._step_back(past)

        self._runs = [past.run for past in reversed(history)]
        everything = archive.listed(store)
        self.archived = [each for each in everything if self._is_archived_copy(each)]
        self.names = set(self._texts)
        # Those of its names under which we also keep a different memory.
        self.shared = {each.file for each in everything if each not in self.archived} & self.names
        for run in self._runs:
            copies = self._copies_in(run, self.names - self.shared)
            self.shared |= {name for (_, name), text in copies.items() if not self.holds(name, text)}

    @property
    def sole_names(self) -> set[str]:
        """The names that mean this memory wherever they stand."""
        return self.names - self.shared - self._rest.notes.keys()

    def holds(self, name: str, text: str) -> bool:
        return text in self._texts.get(name, ())

    def _step_back(self, past: Past) -> None:
        run = past.run
        changes = {changed.file: changed for changed in run.files if changed.action != "index"}
        copies = self._copies_in(run, {*changes, *self._texts})
        own = {name for name, changed in changes.items() if self._is_own(changed, copies)}
        for name in changes.keys() - own:
            self._trail.pop(name, None)
        if run.is_dream and copies:
            self._check_untouched(set(self._texts) - changes.keys(), copies)

        for changed in [changes[name] for name in own]:
            if changed.action == "added":
                self.split_from.update(changed.sources)
            elif changed.file not in past.undone:
                parts = changes.keys() & changed.sources
                own |= {name for name in parts if not self._lives_on(name, copies.get(("before", name)))}
        for name in sorted(own):
            self._follow(changes[name], copies)
            self.changes.append((past, changes[name]))
        self.names_in[run.id] = own | self._trail.keys()

    def _is_own(self, changed: ChangedFile, copies: dict[tuple[str, str], str]) -> bool:
        name = changed.file
        before, after = copies.get(("before", name)), copies.get(("after", name))
        if after is not None:
            return self._continues(name, after)
        if before is not None and not changed.personal:
            return self._is_the_same(name, before)
        if changed.action in _LEAVING:
            was_restored = name in self._restored
            self._restored.discard(name)
            return was_restored
        return name in self._trail

    def _follow(self, changed: ChangedFile, copies: dict[tuple[str, str], str]) -> None:
        name = changed.file
        if changed.personal:  # The memory itself stayed as it was.
            return
        self._texts.setdefault(name, set())
        self._restored.discard(name)
        for side in ("after", "before"):
            if (side, name) in copies:
                self._claim(name, copies[side, name])
        if ("before", name) in copies:
            return
        if changed.mtime_ns is not None:
            self._times.add((name, changed.mtime_ns))
            self._trail.setdefault(name, self._note.text)
            return
        self._trail.pop(name, None)
        if changed.action == "restored":
            self._restored.add(name)

    def _check_untouched(self, some: set[str], copies: dict[tuple[str, str], str]) -> None:
        """A dream backs up the whole folder, so it also shows what a file that it did not touch was."""
        for name in some:
            text = copies.get(("before", name))
            if text is not None and self._continues(name, text):
                self._claim(name, text)
            else:
                self._trail.pop(name, None)

    def _claim(self, name: str, text: str) -> None:
        self._texts[name].add(text)
        self._bodies.add(_body(text))
        self._trail[name] = text

    def _continues(self, name: str, text: str) -> bool:
        return self._is_the_same(name, text) or (name in self._trail and _are_alike(text, self._trail[name]))

    def _is_the_same(self, name: str, text: str) -> bool:
        if self.holds(name, text):
            return True
        return bool(_body(text)) and _body(text) in self._bodies and not self._lives_on(name, text)

    def _lives_on(self, name: str, text: str | None) -> bool:
        """Whether that file is a memory of its own in the folder, as a merged one is after `restore`."""
        present = self._rest.text(name)
        return present is not None and (text is None or _are_alike(text, present))

    def _is_archived_copy(self, each: Archived) -> bool:
        if each.text is None:
            return self.holds(each.file, each.entry) or self._had_its_name_then(each)
        if self._is_the_same(each.file, each.text):
            return True
        # A time is not enough by itself, since two files of one name can share it.
        return (each.file, each.mtime_ns) in self._times and self._had_its_name_then(each)

    def _had_its_name_then(self, each: Archived) -> bool:
        """A copy is archived just before the run that takes it out of the folder."""
        taken_by = next((run.id for run in self._runs if run.at >= each.at), "")
        return each.file in self.names_in.get(taken_by, ())

    def _copies_in(self, run: Run, some: set[str]) -> dict[tuple[str, str], str]:
        """By side and name. There are none if the backup is pruned or damaged."""
        with suppress(OSError, FolderError), backup.opened(self._store.directory / run.id / backup.COPIES) as zipped:
            found = {}
            for member in zipped.namelist():
                side, _, name = member.partition("/")
                if name in some and side in {"before", "after"}:
                    found[side, name] = zipped.read(member).decode(errors="replace")
            return found
        return {}


def _body(text: str) -> str:
    return plain(Note("", text).body).strip()


def _are_alike(one: str, other: str) -> bool:
    """As a text is after an edit: most words of the shorter are in the longer."""
    first, second = terms(_body(one)), terms(_body(other))
    return _body(one) == _body(other) or len(first & second) > min(len(first), len(second)) / 2
