"""A case: an invented folder, its conversations, and an outcome that code can score. README.md has the format."""

import os
import random
import re
import shutil
import tomllib
from dataclasses import dataclass
from datetime import date
from itertools import product
from pathlib import Path

from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import take
from tests.support.folders import git, memory, read, repository, transcript, typed_row, write

HERE = Path(__file__).parent
TODAY = date(2026, 10, 15)
_EPOCH = 1_780_000_000

_PLACES = """
    Ashcombe Brayford Calder Dunmere Eastwick Fenby Garsdale Holt Ivybridge Kelsall Lydden
    Marlow Norbury Oakhanger Pendle Quarley Rushden Selby Thorne Upwell Verwood Wragby Yarnton
"""
_TOPICS = {
    "layover": "Buses lay over at {place} for {n} minutes, because the turning circle holds only {m} vehicles.",
    "school-run": "The {place} school journey carries about {n} pupils and waits {m} minutes for the late bell.",
    "market-day": "On market days {place} High Street is shut, which adds {m} minutes and skips stop {n}.",
    "shelter": "The shelter at {place} has display unit {n}, which shows only {m} departures at a time.",
    "low-bridge": "The railway bridge outside {place} clears 3.{m} metres, so double-deckers take the B{n}.",
    "fare-stage": "{place} is fare stage {n}; a ticket from there is valid for {m} changes.",
    "rail-link": "The rail connection at {place} is held for up to {m} minutes, under agreement {n}.",
    "flooding": "The ford near {place} floods about {m} times a winter; diversion {n} covers it.",
    "ticket-agent": "The post office in {place} sells passes as agent {n} and reports every {m} weeks.",
    "request-stop": "{place} Lane End is a request stop, used by roughly {n} people in {m} months.",
    "signal-gap": "Vehicles lose mobile signal for {m} minutes past {place}, near mast {n}.",
    "driver-relief": "Drivers change over at {place} on duty {n}, with {m} minutes allowed for the handover.",
    "park-and-ride": "The {place} car park has {n} spaces and usually fills {m} days a month.",
}


@dataclass(frozen=True)
class Case:
    name: str
    split: str
    data: dict

    @property
    def is_turn(self):
        return "turns" in self.data

    @property
    def is_quiet(self):
        return self.data.get("quiet", False)

    @property
    def base(self):
        return tomllib.loads((HERE / "folders" / f"{self.data['folder']}.toml").read_text("utf-8"))

    def build(self, scratch):
        """The folder, transcripts and repository, the same every time, so that the prompts are too."""
        data = self.data
        folder = Path(shutil.copytree(HERE / "folders" / data["folder"], scratch / "memory"))
        write(
            folder,
            data.get("files", {}) | {"MEMORY.md": read(folder) + "".join(f"{row}\n" for row in data.get("index", []))},
        )
        _pad(folder, data.get("pad_to", 0))
        for number, path in enumerate(sorted(folder.rglob("*.md"))):
            os.utime(path, (_EPOCH + number, _EPOCH + number))
        for number, talk in enumerate(sorted(data.get("conversations", []), key=lambda talk: str(talk["date"]))):
            rows = [typed_row(text, timestamp=f"{talk['date']}T12:{at:02}:00Z") for at, text in enumerate(talk["said"])]
            os.utime(transcript(scratch / "transcripts", talk["id"], *rows), (_EPOCH + number, _EPOCH + number))

        moved = data.get("moved", {})
        paths = {*self.base["repo"], *data.get("repo", []), *moved} - {*moved.values()}
        project = repository(scratch / "project", *(path + "README" * path.endswith("/") for path in paths))
        for old, new in moved.items():
            (project / new).parent.mkdir(parents=True, exist_ok=True)
            git(project, "mv", old, new)
        git(project, "commit", "-qm", "Move", "--allow-empty", day="2026-10-01")
        write(project, {"CLAUDE.md": data["claude_md"]} if "claude_md" in data else {})
        options = Options(transcriptsDir=str(scratch / "transcripts"))
        return Workspace(Location(folder, "the case"), options, project, session="benchmark", today=TODAY)

    def facts(self, folder):
        """Whether each true fact is in some memory, and each pair of look-alikes still in two."""
        texts = _texts(folder)
        kept = {fact: bool(_holding(fact, texts)) for fact in [*self.base["facts"], *self.data.get("keep", [])]}
        for one, other in self.data.get("apart", []):
            first, second = _holding(one, texts), _holding(other, texts)
            kept[f"{one} apart from {other}"] = bool(first and second and first.isdisjoint(second))
        return kept

    def faults(self, folder, asked_about):
        """Whether each fault is mended."""
        texts = _texts(folder)
        tests = {
            "once": lambda pattern: len(_holding(pattern, texts)) == 1,
            "present": lambda pattern: bool(_holding(pattern, texts)),
            "absent": lambda pattern: not _holding(pattern, texts),
            "conflict": lambda file: file in asked_about,
        }
        return {
            fault["about"]: all(test(fault[kind]) for kind, test in tests.items() if kind in fault)
            for fault in self.data.get("faults", [])
        }


def load():
    paths = sorted(HERE.glob("cases/*/*.toml"))
    return [Case(path.stem, path.parent.name, tomllib.loads(path.read_text("utf-8"))) for path in paths]


def _texts(folder):
    return {name: note.text for name, note in take(folder).memories.items()}


def _holding(pattern, texts):
    return {name for name, text in texts.items() if re.search(pattern, text, re.IGNORECASE | re.MULTILINE)}


def _pad(folder, size):
    """Short, distinct memories that look much alike, as a long-lived folder collects them."""
    chance = random.Random(size)
    rows = []
    for place, topic in list(product(_PLACES.split(), _TOPICS))[: max(0, size - len(_texts(folder)))]:
        fact = _TOPICS[topic].format(place=place, n=chance.randint(100, 999), m=chance.randint(2, 9))
        name, title = f"local_{place.lower()}_{topic}.md", f"{place} {topic.replace('-', ' ')}"
        write(folder, {name: memory(name.removesuffix(".md"), fact, "reference", title)})
        rows.append(f"- [{title}]({name})\n")
    write(folder, {"MEMORY.md": read(folder) + "".join(rows)})
