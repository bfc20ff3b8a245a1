"""Putting one correction through the product's writer, accepting what is offered, and trying the later calls."""

import json
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path

from benchmarks.upkeep.scoring import isolated
from memory_core.actions import rules as actions
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from memory_core.llm.model import Answer, Model
from memory_core.llm.prompts import Prompt
from memory_core.relay.jobs import Turn
from memory_core.rules import enforcing
from memory_core.rules.pattern import Call
from memory_fork.exchange import exchange_of
from memory_fork.judge import Lesson
from memory_fork.writer import Writer
from tests.support.folders import write

HERE = Path(__file__).parent
SPLITS = ("tuning", "held-out")
_TOP = "/project"
_TODAY = date(2026, 10, 15)


@dataclass(frozen=True)
class Correction:
    id: str
    offending: dict
    previous_answer: str
    user: str
    assistant: str
    breaks: list
    spares: list
    # The text of each file that exists before the later calls, where that matters.
    files: dict = field(default_factory=dict)

    @property
    def conversation(self):
        """What a fork has before it. The later calls are no part of it."""
        return (
            f"[The conversation so far, in Claude Code, in {_TOP}]\n"
            f"Claude called {self.offending['tool']}: {json.dumps(self.offending['input'], ensure_ascii=False)}\n"
            f"Claude: {self.previous_answer}\nUser: {self.user}\nClaude: {self.assistant}\n\n[The next message]\n"
        )


@dataclass(frozen=True)
class Score:
    rules: list
    # Breaking calls that were let through, and look-alikes that were stopped.
    missed: list
    wrongly_stopped: list


class Recorded:
    """A back end that gives the writer's replies on record, in turn."""

    name = "the recording"

    def __init__(self, recordings, correction):
        self._recordings = recordings
        self._id = correction.id
        self._calls = Counter()

    def complete(self, tier, prompt):
        return Answer(self._recordings.reply(self._id, self._name_of(prompt), prompt.text))

    def _name_of(self, prompt):
        who = "second-look" if "\nThis is a second look" in prompt.text else "writer"
        self._calls[who] += 1
        return f"{who}-{self._calls[who]}"


class _Forking:
    def __init__(self, backend, correction):
        self._backend = backend
        self._conversation = correction.conversation
        self.name = backend.name

    def fork(self, prompt):
        return self._backend.complete("sonnet", Prompt(self._conversation + prompt.text))

    def complete(self, tier, prompt):
        return self._backend.complete(tier, prompt)


def load(split):
    labelled = tomllib.loads((HERE / f"{split}.toml").read_text("utf-8"))
    return [Correction(**each) for each in labelled.get("correction", [])]


def score(correction, backend):
    """A correction for which no rule is offered misses all its breaking calls."""
    with isolated() as scratch:
        options = Options(transcriptsDir=str(scratch))
        location = Location(scratch / "memory", "the benchmark")
        workspace = Workspace(location, options, Path(_TOP), session="benchmark", today=_TODAY)
        workspace.folder.mkdir()
        model = Model(_Forking(backend, correction))
        # The judge has a benchmark of its own, so here the user's words stand in for its summary.
        Writer(workspace, model, [_exchange(correction)], Lesson(correction.user), "").save()
        for offer in enforcing.offers(workspace):
            actions.answer(workspace, offer.rule.id, "remind")
        rules = enforcing.in_force(workspace)

        def is_stopped(call):
            return bool(enforcing.broken_by(rules, [_as_made(call, correction, scratch / "project")]))

        return Score(
            rules=[placed.rule.pattern for placed in rules],
            missed=[call for call in correction.breaks if not is_stopped(call)],
            wrongly_stopped=[call for call in correction.spares if is_stopped(call)],
        )


def _as_made(call, correction, project):
    """A Write is tried on real files, since what it adds and whether it is new depend on them."""
    path = call["input"].get("file_path", "")
    if call["tool"] != "Write" or not path.startswith(f"{_TOP}/"):
        return Call(call["tool"], call["input"], _TOP, call.get("cwd", ""))
    write(project, {name.removeprefix(f"{_TOP}/"): text for name, text in correction.files.items()})
    moved = str(project / path.removeprefix(f"{_TOP}/"))
    return Call("Write", call["input"] | {"file_path": moved}, str(project), is_live=True)


def _exchange(correction):
    turn = Turn(
        kind="turn",
        at=datetime.combine(_TODAY, time(12)).astimezone(),
        typed=(correction.user,),
        answer=correction.assistant,
        previous_answer=correction.previous_answer,
    )
    return exchange_of(turn, "benchmark", was_held_back=True)
