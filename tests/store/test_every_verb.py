"""One state machine over every verb that writes: two machines, a move, Claude's shell and hand edits included.

Every sentence is made of words that no other has, so it can be looked for. After each step:

- no sentence has gone from the folder, the archive and review together, unless the user wanted it gone;
- every listed memory that is still in the folder is still listed, and the index loads;
- every rule is where its memory is, and no locked memory has changed but by the user's own doing.

`SEEDS=500 tests/run tests/store/test_every_verb.py` searches further.
"""

import json
import os
import random
import re
import shutil
import string
from dataclasses import dataclass, field

import pytest

from memory_core.folder import loading
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Note
from memory_core.store import archive
from memory_core.store.folder import Store
from tests.store.scenes import WRITER, claudes_shell, dream
from tests.support.folders import contents, entry, fill, memory, read, write
from tests.travel.conftest import Machine

STEPS = 45
SENTENCE = re.compile(r"Q[a-z]{7}(?: [a-z]{7}){4}\.")
# Few, so that different memories come to have the same name.
NAMES = [f"note_{letter}.md" for letter in "abcdefghijkl"]


def sentences(*texts):
    return {found for text in texts for found in SENTENCE.findall(text)}


@dataclass
class State:
    files: dict
    listed: set
    kept: set

    @classmethod
    def of(cls, folder):
        store = Store(folder)
        snapshot = store.read()
        files = {name: note.text for name, note in snapshot.memories.items()}
        archived = [each.words for each in archive.listed(store)]
        kept = sentences(*files.values(), *archived, store.inbox.load().model_dump_json())
        assert loading.measure(snapshot.text("MEMORY.md") or "").fits()
        return cls(files, Links(snapshot).reachable() & files.keys(), kept)

    def holders(self, sentence):
        return {name for name, text in self.files.items() if sentence in text}


@dataclass
class Step:
    """What one step may do."""

    may_lose: set = field(default_factory=set)
    must_keep: set = field(default_factory=set)
    is_by_the_user: bool = False


class World:
    def __init__(self, seed, scratch, monkeypatch):
        self.random = random.Random(seed)
        self.monkeypatch = monkeypatch
        self.scratch = scratch
        self.machines = [Machine(scratch / "laptop"), Machine(scratch / "desktop")]
        # By machine: the sentence that each rule is about.
        self.rules = {each: {} for each in self.machines}
        # The sentences that have stood in a file with each sentence. `forget` takes a memory's whole past.
        self.kin = {}
        self.forgotten = set()
        self.story = []
        for machine in self.machines:
            names = self.random.sample(NAMES, 5)
            fill(machine.folder, **{name[:-3]: f"{self.sentence()}\n\n{self.sentence()}" for name in names})
            machine.shell("check")

    def word(self):
        return "".join(self.random.choices(string.ascii_lowercase, k=7))

    def sentence(self):
        return f"Q{' '.join(self.word() for _ in range(5))}."

    def step(self):
        self.machine = self.machines[self.random.random() < 0.35]
        verb = self.random.choice(VERBS)
        with self.machine.using() as self.user:
            self.before = before = State.of(self.user.folder)
            self.file = self.random.choice(sorted(before.files) or NAMES)
            self.story.append(f"{self.machine.home.name}: {verb.__name__} {self.file}")
            allowed = verb(self) or Step()
        with self.machine.using() as self.user:
            self.check(before, State.of(self.user.folder), allowed)

    def check(self, before, after, allowed):
        for text in [*before.files.values(), *after.files.values()]:
            family = set().union(*(self.kin.get(each, {each}) for each in sentences(text)))
            self.kin |= dict.fromkeys(family, family)
        # What a model only proposed was never the user's.
        owed = (before.kept | allowed.must_keep) & self.kin.keys()
        assert owed - after.kept - allowed.may_lose == set()
        assert before.listed & after.files.keys() <= after.listed
        for name, text in before.files.items() if not allowed.is_by_the_user else ():
            assert not Note(name, text).is_locked or after.files.get(name) == text
        self.check_rules(before, after)

    def check_rules(self, before, after):
        ours = self.rules[self.machine]
        if not ours:
            return
        printed = self.user.shell("rule", "list", "--json").text  # With any word of a rule that has ended.
        listed = json.loads(printed[printed.index("{") :])["rules"]
        where = {match: rule["memory"] for rule in listed for match in ours if match in json.dumps(rule)}
        for match, sentence in list(ours.items()):
            if holders := after.holders(sentence):
                assert where.get(match) in holders, match
            elif match in where or sentence not in after.kept:
                del ours[match]  # Its sentence was edited away, so nothing says where it should be.

    def shell(self, *words):
        shown = self.user.shell(*words)
        self.story[-1] += f"\n    {' '.join(map(str, words))} -> {shown.text[:600]}"
        assert "unexpected" not in shown.text.lower()
        return shown

    def dream(self, **plan):
        self.story[-1] += f"\n    {plan} -> {dream(self.user, **plan).text[:600]}"

    @property
    def text(self):
        return self.before.files.get(self.file, "")

    @property
    def other(self):
        return self.random.choice(sorted(self.before.files.keys() - {self.file}) or NAMES)

    @property
    def free_name(self):
        return self.random.choice([name for name in NAMES if name not in self.before.files] or [f"{self.word()}.md"])

    def made_of(self, name, some):
        return memory(name[:-3], "\n\n".join(sorted(some)))

    # Dreams and saves.

    def merge(self):
        other = self.other
        into = self.random.choice([self.file, self.free_name])
        both = sentences(self.text, self.before.files.get(other, ""))
        sources = [name for name in (self.file, other) if name != into]
        self.dream(merged=[{"into": into, "from": sources, "content": self.made_of(into, both)}])

    def split(self):
        first, *rest = sorted(sentences(self.text)) or [self.sentence()]
        names = [self.random.choice([self.file, f"{self.word()}.md"]), self.free_name]
        pieces = [
            {"file": name, "content": self.made_of(name, some)}
            for name, some in zip(names, [[first], rest], strict=True)
        ]
        self.dream(split=[{"file": self.file, "into": pieces}])

    def rename(self):
        self.dream(renamed=[{"file": self.file, "to": self.free_name}])

    def remove(self):
        some = self.random.choice([[self.file], list(self.before.files)[:5]])
        self.dream(removed=[{"file": name} for name in some])

    def repair(self):
        self.shell("run")

    def save(self):
        name, fact = self.free_name, self.sentence()
        typed = f"Remember this: {fact}"
        self.user.replies[WRITER] = {"write": [{"name": name, "content": self.made_of(name, [fact]), "quote": typed}]}
        self.user.say(typed)

    def save_that_deletes(self):
        self.user.replies["[memory-fork:judge]"] = "UPDATE: that no longer holds"
        self.user.replies[WRITER] = {"delete": [self.file]}
        self.user.say(f"We have dropped {self.file}: {self.text[-60:]}")
        self.forgotten |= sentences(self.text)

    def claude_writes(self):
        text = (self.text or memory("new", "")) + f"\n{self.sentence()}\n"
        call = {"path": str(self.user.folder / self.file), "cwd": self.user.folder, "content": text}
        self.user.send({"kind": "write", "is_subagent": False, "typed": ["Note that down."], **call}, is_told=True)

    # Claude's shell.

    def claude_removes(self):
        with claudes_shell(self.user, "./tidy.sh"):
            (self.user.folder / self.file).unlink(missing_ok=True)
        self.user.say("Tidy up.")
        return Step(is_by_the_user=True)

    def claude_overwrites(self):
        with claudes_shell(self.user, "./note.sh"):
            write(self.user.folder, {self.file: self.random.choice(["", self.sentence()])})
        self.user.say("Note it.")
        return Step(is_by_the_user=True)

    # The user's hand. Nothing of ours runs, so the next step finds the change.

    def add_by_hand(self):
        name = self.free_name
        listing = contents(self.user.folder).get("MEMORY.md", b"").decode()
        listing += entry(name) if f"({name})" not in listing else ""
        write(self.user.folder, {name: self.made_of(name, [self.sentence(), self.sentence()]), "MEMORY.md": listing})
        self.shell("log", "--brief", "--limit", "1")

    def edit_by_hand(self):
        if self.text:
            write(self.user.folder, {self.file: f"{self.text}\n{self.sentence()}\n"})
        return Step(is_by_the_user=True)

    def rename_by_hand(self):
        name = f"{self.word()}.md"
        if self.text and self.file in self.before.listed:
            self.shell("log", "--brief", "--limit", "1")
            (self.user.folder / self.file).rename(self.user.folder / name)
            write(self.user.folder, {"MEMORY.md": read(self.user.folder).replace(f"({self.file})", f"({name})")})
            self.shell("log", "--brief", "--limit", "1")
        return Step(is_by_the_user=True)

    def delete_by_hand(self):
        (self.user.folder / self.file).unlink(missing_ok=True)
        self.shell("log", "--brief", "--limit", "1")
        return Step(sentences(self.text), is_by_the_user=True)

    def git_clean(self):
        self.shell("log", "--brief", "--limit", "1")
        shutil.rmtree(self.user.folder / ".dream-backup", ignore_errors=True)

    # Verbs.

    def edit(self):
        edited = write(self.scratch, {"edited.md": f"{self.text}\n{self.sentence()}\n"}) / "edited.md"
        with self.monkeypatch.context() as patch:
            patch.setenv("VISUAL", f"cp {edited}")
            self.shell("edit", self.file)
        return Step(is_by_the_user=True)

    def lock(self):
        self.shell(self.random.choice(["lock", "unlock", "unlock"]), self.file)
        return Step(is_by_the_user=True)

    def archive(self):
        self.shell("archive", self.file)

    def restore(self):
        self.shell(
            "restore", self.random.choice([each.file for each in archive.listed(Store(self.user.folder))] or NAMES)
        )

    def forget(self):
        self.shell("forget", self.file, "--yes")
        if self.text:
            gone = set().union(*(self.kin.get(each, {each}) for each in sentences(self.text)))
        else:
            gone = self.before.kept - sentences(*self.before.files.values())
        self.forgotten |= gone
        return Step(gone)

    def add_rule(self):
        own = sorted(each for each in sentences(self.text) if len(self.before.holders(each)) == 1)
        if own:
            match = " ".join(own[0].lower().split()[:2])
            if self.shell("rule", "add", self.file, "--tool", "Bash", "--match", match).code == 0:
                self.rules[self.machine][match] = own[0]

    def promote(self):
        name = f"feedback_{self.word()}.md"
        text = memory(name[:-3], self.sentence(), "feedback")
        write(self.user.folder, {name: text})
        self.shell("promote", name, "--yes")
        if self.random.random() < 0.5:
            self.shell("demote", name)

    def review(self):
        waiting = [item.id for item in Store(self.user.folder).inbox.load().items]
        self.shell("review", self.random.choice(["--accept", "--reject"]), self.random.choice([*waiting, "all"]))

    def undo(self):
        store = Store(self.user.folder)
        self.shell("log", "--brief", "--limit", "1")
        some_run = self.random.choice(store.history.names()[:6] or ["1"])
        newest = store.history.newest_id()
        how = self.random.choice(
            [[], ["--id", some_run], ["--id", some_run], ["--file", self.random.choice(NAMES)], None]
        )
        self.shell(*(["redo"] if how is None else ["undo", *how]))
        if store.history.newest_id() == newest:
            return Step()
        run = next(iter(store.history)).run
        original = store.history.original(run)
        touched = {each.file: self.before.files.get(each.file, "") for each in run.files}
        if original.kind == "save" or (original.is_by_hand and run.kind == "redo"):
            return Step(sentences(*touched.values()), is_by_the_user=True)
        if original.kind in {"import", "move"}:
            return Step(is_by_the_user=True)
        staying = [text for name, text in touched.items() if (self.user.folder / name).exists()]
        return Step(sentences(*staying), is_by_the_user=True)

    def import_(self):
        other = next(each for each in self.machines if each is not self.machine)
        path = other.home / "out.zip"
        other.shell("export", path, "--yes")
        with other.using() as user:
            theirs = State.of(user.folder)
        self.shell("import", path)
        # What the other machine has corrected since it had our version is not lost by taking the correction.
        after = State.of(self.user.folder)
        corrected = [
            text
            for name, text in self.before.files.items()
            if sentences(after.files.get(name, "")) and after.files[name] == theirs.files.get(name)
        ]
        return Step(sentences(*corrected))

    def move(self):
        """The project gets a new path, where Claude has saved a note already. Then the old folder is deleted."""
        old_project, old_folder = self.machine.project, self.user.folder
        self.machine.project = old_project.with_name(self.word())
        old_project.rename(self.machine.project)
        new = self.sentence()
        fill(self.machine.folder, **{self.random.choice(NAMES)[:-3]: new})
        shown = self.machine.shell("move", old_project, "--yes")
        self.story[-1] += f"\n    {shown.text[:600]}"
        if shown.code != 0:
            assert not self.before.files
            self.rules[self.machine].clear()
            return Step(self.before.kept)
        shutil.rmtree(old_folder)
        self.kin[new] = {new}
        return Step(self.forgotten, must_keep={new}, is_by_the_user=True)


VERBS = [
    *(World.merge, World.merge, World.split, World.rename, World.remove, World.repair),
    *(World.save, World.save, World.save_that_deletes, World.claude_writes),
    *(World.claude_removes, World.claude_overwrites),
    *(World.add_by_hand, World.edit_by_hand, World.rename_by_hand, World.delete_by_hand, World.git_clean),
    *(World.edit, World.lock, World.archive, World.archive, World.restore, World.restore, World.forget),
    *(World.add_rule, World.add_rule, World.add_rule, World.promote, World.review, World.review),
    *[World.undo] * 7,
    *(World.import_, World.import_, World.import_, World.move),
]


@pytest.mark.skipif(os.name == "nt", reason="it renames the working directory, and edits with cp")
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 8))))
def test_no_order_of_verbs_loses_anything(seed, tmp_path, monkeypatch):
    world = World(seed, tmp_path.resolve(), monkeypatch)
    try:
        for _ in range(STEPS):
            world.step()
    except AssertionError:
        print(*world.story, sep="\n")
        raise
