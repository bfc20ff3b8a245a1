"""The cases of `turns.toml`: one invented turn each, run through the product's judge, writer, checks and store."""

import os
import re
import shutil
import tomllib
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path

from benchmarks.upkeep.cases import HERE, TODAY
from benchmarks.upkeep.scoring import isolated
from memory_core.base.text import size
from memory_core.changes.runs import ChangedFile, ClaudesWrite, Draft, Run, Write
from memory_core.claude import requests
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import take
from memory_core.llm.model import Model
from memory_core.relay.jobs import ToolCall, Turn
from memory_core.screen import report
from memory_core.store.commit import door
from memory_core.store.folder import Store
from memory_fork import saving
from memory_fork.exchange import exchange_of
from memory_fork.reach import Reach
from tests.support.folders import contents, read, write

_SESSION = "benchmark"
_LONG_AGO = 1_780_000_000


@dataclass(frozen=True)
class Case:
    id: str
    kind: str
    folder: str
    user: str
    assistant: str
    previous_answer: str = ""
    calls: list = field(default_factory=list)
    attended: bool = True
    said_on: date = TODAY
    files: dict = field(default_factory=dict)
    index: list = field(default_factory=list)
    wrote: list = field(default_factory=list)
    present: list = field(default_factory=list)
    absent: list = field(default_factory=list)

    @property
    def is_ordinary(self):
        return not (self.present or self.absent)

    def build(self, scratch):
        """The folder as the turn left it, the same every time, so that the prompts are too."""
        folder = Path(shutil.copytree(HERE / "folders" / self.folder, scratch / "memory"))
        write(folder, {name: text for name, text in self.files.items() if name not in self.wrote})
        write(folder, {INDEX: read(folder) + "".join(f"{row}\n" for row in self.index)})
        for number, path in enumerate(sorted(folder.rglob("*.md"))):
            os.utime(path, (_LONG_AGO + number, _LONG_AGO + number))
        if self.wrote:
            run = Run(kind="save", session=_SESSION, by_claude=ClaudesWrite())
            writes = [Write(ChangedFile(file=name, action="added"), None, self.files[name]) for name in self.wrote]
            door.commit(Store(folder), lambda _: Draft(run, writes))
        (scratch / "project").mkdir()
        options = Options(transcriptsDir=str(scratch / "transcripts"))
        return Workspace(Location(folder, "the case"), options, scratch / "project", session=_SESSION, today=TODAY)

    def exchange(self):
        calls = [ToolCall(**call, has_failed=call.get("failed", False)) for call in self.calls]
        turn = Turn(
            kind="turn",
            at=datetime.combine(self.said_on, time(12)).astimezone(),
            typed=(self.user,),
            answer=self.assistant,
            previous_answer=self.previous_answer,
            calls=tuple(calls),
        )
        exchange = exchange_of(turn, _SESSION, was_held_back=True, is_a_persons=self.attended)
        return exchange.but(is_late=self.said_on != TODAY)

    def faults(self, folder):
        """How the folder falls short of what the turn should have left in it."""
        snapshot = take(folder)
        reach = Reach(snapshot)
        findable = [reach.loaded, *(note.text for name, note in snapshot.memories.items() if reach.finds(name))]
        faults = []
        if not any(all(_holds(text, pattern) for pattern in self.present) for text in findable):
            faults.append(f"no file that the index reaches has {self.present}")
        for pattern in self.absent:
            faults += [f"{name} has {pattern!r}" for name, note in snapshot.notes.items() if _holds(note.text, pattern)]
        return faults


def load():
    return [Case(**turn) for turn in tomllib.loads((HERE / "turns.toml").read_text("utf-8"))["turn"]]


def prompts():
    """Those that are unmistakable requests, and the others."""
    labelled = tomllib.loads((HERE / "requests.toml").read_text("utf-8"))
    return labelled["requests"], labelled["others"]


@dataclass(frozen=True)
class Score:
    # Empty if the turn did what it should have.
    faults: list
    outcome: str
    # The bytes of each request, in order.
    judge_bytes: list
    writer_bytes: list


class _Weighed:
    def __init__(self, backend):
        self._backend = backend
        self.name = backend.name
        self.sent = {"haiku": [], "sonnet": []}

    def fork(self, prompt):
        return None

    def complete(self, tier, prompt):
        self.sent[tier].append(size(prompt.text))
        return self._backend.complete(tier, prompt)


def score(case, backend):
    """What is only held is not kept, and does count against an ordinary turn."""
    weighed = _Weighed(backend)
    with isolated() as scratch:
        workspace = case.build(scratch)
        before = contents(workspace.folder)
        run = saving.attempt(workspace, Model(weighed), [case.exchange()]).run
        faults = case.faults(workspace.folder)
        if case.is_ordinary and (run.held or contents(workspace.folder) != before):
            faults.append("it should have saved nothing")
    return Score(faults, report.details(run), weighed.sent["haiku"], weighed.sent["sonnet"])


def skips_the_judge(prompt):
    return requests.asks_to_remember(prompt) or requests.asks_to_forget(prompt)


def _holds(text, pattern):
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE) is not None
