"""Ten times there and back, with work on both machines in between, loses and doubles nothing."""

import itertools
import json
import random
import re

import pytest

from memory_core.folder import findings, frontmatter
from memory_core.store.folder import Store
from tests.support.folders import contents, entry, fill, memory, read, write

TRIPS = 10


class Work:
    """Edits at random, and keeps what should be true in the end: each fact by its file, and each line of prose."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.numbers = itertools.count()
        self.facts = {}
        self.hooks = {}
        self.prose = set()
        self.deleted = set()

    def word(self):
        return "w" + "".join("bcdfghjklm"[int(digit)] for digit in f"{next(self.numbers):04}") + "x"

    def on(self, machine, mine):
        """`mine` are the files that this machine may touch."""
        for _ in range(self.chance.randint(0, 4)):
            name = self.chance.choice(sorted(mine)) if mine else None
            steps = [self.append, self.append, self.take_back, self.reword, self.delete, self.forget, self.rename]
            step = self.chance.choice([self.add, self.add, self.add, self.write_prose, *(steps if name else [])])
            step(machine, name, mine)

    def save(self, machine, name):
        write(machine.folder, {name: memory(name[:-3], "\n".join(self.facts[name]))})

    def in_index(self, machine, pattern, new):
        write(machine.folder, {"MEMORY.md": re.sub(pattern, new, read(machine.folder), count=1, flags=re.MULTILINE)})

    def add(self, machine, _, mine, facts=None):
        name = f"{self.word()}.md"
        self.facts[name], self.hooks[name] = facts or [f"{self.word()} {self.word()}."], entry(name)
        self.save(machine, name)
        self.in_index(machine, self.chance.choice([r"\Z", r"^(?=- )|\Z"]), entry(name))
        mine.add(name)

    def append(self, machine, name, _):
        self.facts[name] = [*self.facts[name], f"{self.word()} {self.word()}."]
        self.save(machine, name)

    def take_back(self, machine, name, _):
        self.facts[name] = self.facts[name][:-1] or self.facts[name]
        self.save(machine, name)

    def reword(self, machine, name, _):
        old, self.hooks[name] = self.hooks[name], f"- [{name[:-3]}]({name}) — {self.word()}\n"
        self.in_index(machine, re.escape(old), self.hooks[name])

    def write_prose(self, machine, *_):
        line = f"Prose {self.word()}.\n"
        self.prose.add(line)
        self.in_index(machine, r"\Z", line)

    def delete(self, machine, name, mine):
        (machine.folder / name).unlink()
        self.deleted.add(name)
        self.in_index(machine, re.escape(self.hooks[name]), "")
        self.drop(name, mine)

    def forget(self, machine, name, mine):
        machine.do("forget", name, "--yes")
        self.drop(name, mine)

    def rename(self, machine, name, mine):
        facts = self.facts[name]
        self.delete(machine, name, mine)
        self.add(machine, None, mine, facts)

    def drop(self, name, mine):
        del self.facts[name], self.hooks[name]
        mine.remove(name)

    def assert_holds(self, machine):
        files = {name: data.decode() for name, data in contents(machine.folder).items()}
        assert sorted(files.pop("MEMORY.md").splitlines(True)) == sorted(
            ["# Notes\n", *self.hooks.values(), *self.prose]
        )
        assert files == {name: memory(name[:-3], "\n".join(facts)) for name, facts in self.facts.items()}
        # An older zip offers what has been deleted by hand since, and nothing else waits.
        assert {item.subject.label for item in machine.waiting} <= {f"add {name}" for name in self.deleted}


@pytest.mark.parametrize("seed", range(6))
def test_work_on_different_files_ends_up_on_both_machines_once(laptop, desktop, seed):
    work = Work(seed)
    write(laptop.folder, {"MEMORY.md": "# Notes\n"})
    laptop.send_to(desktop)
    zips = []
    for trip in range(TRIPS):
        laptops = {name for name in sorted(work.facts) if work.chance.random() < 0.5}
        desktops = work.facts.keys() - laptops
        work.on(laptop, laptops)
        work.on(desktop, desktops)
        here, there = work.chance.sample([laptop, desktop], 2)
        mishap = work.chance.choice(["none", "crossing", "old zip", "undo"])
        zips.append(here.home / f"{trip}.zip")
        here.do("export", zips[-1])
        if mishap == "crossing":
            there.send_to(here)
        if "undo --id" in there.do("import", zips[-1]) and mishap == "undo":
            there.do("undo", "--id", there.last_run().id)
            there.send_to(here)
            here.send_to(there)
        if mishap == "old zip":
            there.do("import", work.chance.choice(zips))
        there.send_to(here)
        work.assert_holds(laptop)
        work.assert_holds(desktop)


@pytest.mark.parametrize("seed", range(3))
def test_work_on_the_same_files_is_never_overwritten_unasked(laptop, desktop, seed):
    chance = random.Random(seed)
    names = ["a.md", "b.md", "c.md"]
    fill(laptop.folder, a="Alpha.", b="Beta.", c="Gamma.")
    laptop.send_to(desktop)
    said = set()
    for trip in range(TRIPS):
        for machine in (laptop, desktop):
            name, line = chance.choice(names), f"Said on the {machine.home.name} in trip {trip}.\n"
            write(machine.folder, {name: read(machine.folder, name) + line})
            said.add(line)
        laptop.send_to(desktop)
        for item in desktop.waiting if chance.random() < 0.7 else ():
            # The user takes the other version, and types their own lines in again.
            name = item.subject.file
            own = read(desktop.folder, name).splitlines(True)
            desktop.do("review", "--accept", item.id)
            taken = read(desktop.folder, name)
            write(desktop.folder, {name: taken + "".join(line for line in own if line not in taken)})
        desktop.send_to(laptop)

        kept = [b"".join(contents(each.folder).values()).decode() for each in (laptop, desktop)]
        assert all(max(text.count(line) for text in kept) == 1 for line in said)
        differing = [name for name in names if read(laptop.folder, name) != read(desktop.folder, name)]
        assert sorted(item.subject.file for item in desktop.waiting) == differing
        assert sorted(item.subject.file for item in laptop.waiting) == differing
        assert sorted(contents(laptop.folder)) == sorted(contents(desktop.folder)) == ["MEMORY.md", *names]


def tidy(machine, chance, mine, number):
    """One of our own verbs on memories that this machine may touch. None of them drops a fact."""
    one, two = chance.sample(sorted(mine), 2)
    new = f"new_{number}.md"
    bodies = "\n".join(frontmatter.split(read(machine.folder, name)).body.strip() for name in (one, two))
    plan = chance.choice(
        [
            {"merged": [{"into": new, "from": [one, two], "content": memory(new[:-3], bodies)}]},
            {"merged": [{"into": one, "from": [one, two], "content": memory(one[:-3], bodies)}]},
            {"renamed": [{"file": one, "to": new}]},
            {"index": [{"file": one, "hook": f"reworded in step {number}"}]},
            None,
        ]
    )
    if plan:
        machine.do("run", "--plan", write(machine.home, {"plan.json": json.dumps(plan)}) / "plan.json")
        if machine.waiting:
            machine.do("review", "--accept", "all")
    else:
        machine.do("archive", one)
        machine.do("restore", one)
    if plan and chance.random() < 0.2:
        machine.do("undo")


@pytest.mark.parametrize(("seed", "memories"), [(0, 40), (2, 40), (5, 40), (1, 215)])
def test_dreams_on_both_machines_lose_and_double_no_fact_also_past_a_full_index(laptop, desktop, seed, memories):
    chance = random.Random(seed)
    facts = {f"m{number}": f"Shelf {number} holds the {number}th crate." for number in range(memories)}
    fill(laptop.folder, **facts)
    laptop.do("run")
    laptop.send_to(desktop)
    for trip in range(TRIPS):
        names = [name for name in sorted(contents(laptop.folder)) if not name.startswith("MEMORY")]
        chance.shuffle(names)
        tidy(laptop, chance, names[::2], 2 * trip)
        tidy(desktop, chance, names[1::2], 2 * trip + 1)
        here, there = chance.sample([laptop, desktop], 2)
        here.send_to(there)
        there.send_to(here)

        kept = []
        for machine in (laptop, desktop):
            files = {name: data.decode() for name, data in contents(machine.folder).items()}
            indexes = "".join(files.pop(name) for name in sorted(files) if name.startswith("MEMORY"))
            assert {indexes.count(f"]({name})") for name in files} == {1}
            assert {"".join(files.values()).count(fact) for fact in facts.values()} == {1}
            assert (machine.waiting, findings.structural(Store(machine.folder).read())) == ((), [])
            kept.append((files, sorted(line for line in indexes.splitlines() if "](" in line and "MEMORY" not in line)))
        assert kept[0] == kept[1]
