"""Dreams, saves, hand edits, undos and redos in any order."""

import re
import shutil
import tempfile
import zipfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from memory_core.base.errors import FolderError
from memory_core.changes.change import Change, Edit, Proposal
from memory_core.changes.checks import CheckContext
from memory_core.changes.runs import Run
from memory_core.folder import findings
from memory_core.store.apply import apply_proposal
from memory_core.store.folder import Store
from memory_core.store.runs import undo
from tests.support.folders import contents, exactly, fill, memory, read, write

picks = st.integers(0, 50)
kinds = st.sampled_from(["merged", "rewritten", "removed", "renamed", "added", "indexed"])


class Folder(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.store = Store(self.folder)
        self.numbers = count()
        self.ever = set()

    def teardown(self):
        shutil.rmtree(self.folder)

    def word(self):
        return f"fact{next(self.numbers)}x"

    @property
    def names(self):
        return sorted(contents(self.folder).keys() - {"MEMORY.md"})

    def pick(self, number):
        return self.names[number % len(self.names)]

    @initialize(is_windows=st.booleans())
    def start(self, is_windows):
        fill(self.folder, **{name: f"{self.word()} See [[a]] and [b](b.md)." for name in "abcde"})
        write(self.folder, {"MEMORY.md": f"# Notes\n\n{read(self.folder)}\nDeploys are in [c](c.md). {self.word()}"})
        if is_windows:
            write(
                self.folder,
                {name: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") for name, data in contents(self.folder).items()},
            )

    def change(self, kind, one, other):
        file, word = self.pick(one), self.word()
        if kind == "merged" and self.pick(other) != file:
            return Change(kind=kind, file=file, sources=(self.pick(other),), content=memory(word, word))
        if kind == "renamed":
            return Change(kind=kind, file=f"{word}.md", sources=(file,))
        if kind == "added":
            return Change(kind=kind, file=f"{word}.md", content=memory(word, word))
        if kind in {"removed", "indexed"}:
            return Change(kind=kind, file=file, hook=word)
        return Change(kind="rewritten", file=file, edits=(Edit(old="description: ", new=f"description: {word} "),))

    @precondition(lambda self: self.names)
    @rule(
        author=st.sampled_from(["dream", "save"]),
        steps=st.lists(st.tuples(kinds, picks, picks), min_size=1, max_size=3),
        and_back=st.booleans(),
    )
    def run(self, author, steps, and_back):
        before, notes = exactly(self.folder), self.store.read().notes
        proposal = Proposal(changes=tuple(self.change(*step).shown(notes) for step in steps))
        run = apply_proposal(self.store, proposal, CheckContext(author, review="none"), Run(kind=author))
        if and_back and run.id:
            self.nothing_is_unrecoverable()
            after = exactly(self.folder)
            undo.undo(self.store, run.id)
            assert exactly(self.folder) == before
            undo.redo(self.store)
            assert exactly(self.folder) == after

    @rule(number=picks)
    def hand_edit(self, number):
        name = self.pick(number) if number % 3 and self.names else "MEMORY.md"
        write(self.folder, {name: read(self.folder, name) + f"\n{self.word()}\n"})

    @rule(how=st.sampled_from(["last", "save", "any", "file", "redo"]), number=picks)
    def take_back(self, how, number):
        runs = [past.run for past in self.store.history if past.run.files]
        with suppress(FolderError):
            if how == "redo":
                undo.redo(self.store)
            elif how == "save":
                undo.undo_save(self.store, "")
            elif how == "last" or not runs:
                undo.undo(self.store)
            else:
                run = runs[number % len(runs)]
                undo.undo(self.store, run.id, run.files[number % len(run.files)].file if how == "file" else "")

    @invariant()
    def nothing_is_unrecoverable(self):
        kept = b"".join(contents(self.folder).values())
        self.ever |= set(re.findall(rb"fact\d+x", kept))
        for archive in self.folder.glob(".dream-backup/*/files.zip"):
            with zipfile.ZipFile(archive) as copies:
                kept += b"".join(map(copies.read, copies.namelist()))
        assert self.ever <= set(re.findall(rb"fact\d+x", kept))

    @invariant()
    def the_index_has_no_dead_entry_and_reaches_everything(self):
        found = findings.structural(self.store.read())
        assert [str(each) for each in found if each.kind in {"dead-pointer", "unlisted"}] == []


TestFolder = Folder.TestCase
TestFolder.settings = settings(
    max_examples=60, stateful_step_count=20, phases=[Phase.generate]
)  # Shrinking takes minutes.
