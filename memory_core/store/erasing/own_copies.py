"""Which of the copies that we keep, in the backups and the archive, are those of one memory."""

from memory_core.changes.archiving import Archived
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store import archive
from memory_core.store.folder import Store
from memory_core.store.runs.trail import Memory, Trail, fingerprint


class OwnCopies:
    def __init__(self, store: Store, note: Note, is_in_folder: bool, rest: Snapshot) -> None:
        """`note` is the memory's last text, and `rest` the folder without it."""
        trail = Trail(store)
        self._runs = [past.run for past in trail.runs]
        self._rest = rest
        mark = fingerprint(note.text)
        twins = {
            name
            for run in self._runs
            for (_, name), text in store.history.copies(run, {each.file for each in run.files}).items()
            if mark and fingerprint(text) == mark
        }
        lives = trail.past_of(note, is_in_folder=is_in_folder, also_called=twins)
        own = [each for each in lives.parts() if each is lives.own or not self._lives_on(each)]
        self._fingerprints = {fingerprint(text) for memory in own for _, text in memory.copies} - {""}
        # One that was renamed or copied by hand before we kept watch.
        same = [each for each in lives.memories if each.fingerprint in self._fingerprints and each not in own]
        own += [each for each in same if not self._lives_on(each)]
        others = [each for each in lives.memories if each not in own]

        self._copies = {copy for memory in own for copy in memory.copies}
        # Its changes, newest first, and what it was called in each run.
        self.changes = sorted((each for memory in own for each in memory.changes), key=lambda each: each[0].run.id)[
            ::-1
        ]
        self.names_in = {run.id: _names_in(run.id, own) - _names_in(run.id, others) for run in self._runs}
        # The memories that it was split from. They held other things too.
        self.split_from = {
            source for _, changed in self.changes if changed.action == "added" for source in changed.sources
        }
        self.names = {name for memory in own for name in _names_ever(memory)}
        everything = archive.listed(store)
        self.archived = [each for each in everything if self._is_archived_copy(each)]
        # Those of its names under which we also keep a different memory.
        self.shared = self.names & {
            *(each.file for each in everything if each not in self.archived),
            *(name for memory in others for name, text in memory.copies if not self.holds(name, text)),
        }

    @property
    def sole_names(self) -> set[str]:
        """The names that mean this memory wherever they stand."""
        return self.names - self.shared - self._rest.notes.keys()

    def holds(self, name: str, text: str) -> bool:
        return (name, text) in self._copies

    def _lives_on(self, memory: Memory) -> bool:
        """Whether it is a memory of its own in the folder, as a merged one is after it was put back by hand."""
        present = self._rest.text(memory.name)
        return present is not None and (memory.is_in_folder or fingerprint(present) == memory.fingerprint)

    def _is_archived_copy(self, each: Archived) -> bool:
        if self.holds(each.file, each.words):
            return True
        if each.text is not None and fingerprint(each.text) in self._fingerprints:
            return fingerprint(self._rest.text(each.file) or "") != fingerprint(each.text)
        # A copy is archived just before the run that takes it out of the folder. Its backup may have been pruned.
        taken_by = next((run for run in self._runs if run.at >= each.at), None)
        if taken_by is None or each.file not in self.names_in[taken_by.id]:
            return False
        times = {changed.mtime_ns for changed in taken_by.files if changed.file == each.file}
        return each.text is None or each.mtime_ns in times


def _names_in(run_id: str, memories: list[Memory]) -> set[str]:
    """What they were called before the run, and after it."""
    return {name for memory in memories for moment in (run_id, f"{run_id}+") if (name := memory.name_before(moment))}


def _names_ever(memory: Memory) -> set[str]:
    return {memory.name, *(name for _, name in memory.names if name)}
