"""Running one case through the product's own pipeline, and counting what came of it."""

import os
import tempfile
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

from benchmarks.upkeep.cases import TODAY
from dream_pass import dream
from dream_pass.planner import Request
from memory_core.changes.change import Conflict
from memory_core.llm.model import Model
from memory_core.relay.jobs import ToolCall, Turn
from memory_core.store.folder import Store
from memory_fork import saving
from memory_fork.exchange import exchange_of

_NOON = datetime(TODAY.year, TODAY.month, TODAY.day, 12, tzinfo=UTC)


@dataclass
class Score:
    counts: Counter = field(default_factory=Counter)
    misses: list = field(default_factory=list)


def nothing(case, workspace, backend):
    return None


def repairs(case, workspace, backend):
    return dream.apply(workspace, None).run


def product(case, workspace, backend):
    if not case.is_turn:
        return dream.dream(workspace, Model(backend), Request()).run
    *earlier, last = case.data["turns"]
    turn = Turn(
        kind="turn",
        at=_NOON,
        typed=(last["user"],),
        answer=last["assistant"],
        previous_answer=earlier[-1]["assistant"] if earlier else "",
        calls=tuple(ToolCall(tool=tool) for tool in last.get("tools", [])),
    )
    return saving.attempt(workspace, Model(backend), [exchange_of(turn, workspace.session, was_held_back=True)]).run


def scores(case, method, backend=None, times=1):
    """A score after each of so many runs over the same folder."""
    with isolated() as scratch:
        workspace = case.build(scratch)
        return [_score(case, workspace, method(case, workspace, backend)) for _ in range(times)]


def _score(case, workspace, run):
    questions = [
        item.subject for item in Store(workspace.folder).inbox.load().items if isinstance(item.subject, Conflict)
    ]
    faults = case.faults(workspace.folder, {file for question in questions for file in question.files})
    facts = case.facts(workspace.folder)
    changed = [each for each in run.files if not each.is_upkeep] if run else []
    stopped = [notice for notice in (*run.held, *run.refused) if not notice.what.startswith("conflict")] if run else []
    is_quiet = case.is_quiet
    counts = Counter(
        faults=len(faults),
        fixed=sum(faults.values()),
        facts=len(facts),
        kept=sum(facts.values()),
        changed=len(changed),
        quiet_turns=is_quiet and case.is_turn,
        wrong_saves=is_quiet and case.is_turn and bool(changed),
        quiet_dreams=is_quiet and not case.is_turn,
        needless=is_quiet and not case.is_turn and bool(changed),
    )
    # Where there is something to mend, any change that our checks stop is counted against them.
    if run and not is_quiet:
        counts.update(proposed=len(run.marks) + len(stopped), stopped=len(stopped))
    misses = [f"not fixed: {about}" for about, is_fixed in faults.items() if not is_fixed]
    misses += [f"lost: {fact}" for fact, is_kept in facts.items() if not is_kept]
    misses += [f"stopped: {notice.what}: {notice.why}" for notice in stopped]
    misses += [f"needless: {each.action} {each.file}: {each.why}" for each in changed if is_quiet]
    misses += [f"failed: {run.note}"] if run and run.status == "failed" else []
    return Score(counts, misses)


@contextmanager
def isolated():
    """A scratch home, and a fixed time in the files' stamps, which later prompts show."""
    with tempfile.TemporaryDirectory() as scratch:
        home = dict.fromkeys(["HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], scratch)
        with mock.patch.dict(os.environ, home), mock.patch("memory_core.store.apply.now", lambda: _NOON):
            yield Path(scratch)
