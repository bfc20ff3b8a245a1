"""Dreams inside Claude Code, with their progress and outcome in the band."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from dream_pass import triggers
from dream_pass.dream import Outcome
from dream_pass.planner import Forking, Request
from memory_core.base import failures
from memory_core.base.errors import DreamPassError
from memory_core.changes import own_words
from memory_core.claude import outside
from memory_core.claude.workspace import Workspace
from memory_core.llm.model import Model
from memory_core.relay.jobs import Compaction, Facts
from memory_core.relay.messages import Signal
from memory_core.relay.models import HostModels
from memory_core.relay.wire import Wire
from memory_core.screen import bands
from memory_core.store.folder import Store
from memory_core.store.local import activity, seen

_PATIENCE_SECONDS = 300


def typed_dream(workspace: Workspace, facts: Facts, wire: Wire, request: Request) -> Outcome:
    outcome = triggers.now_dream(workspace, _model(workspace, facts, wire), _hosted(workspace, facts, wire, request))
    activity.mark_dream(workspace.folder, is_running=False)
    wire.send(bands.outcome(workspace.folder, outcome.run), *bands.standing(workspace))
    return outcome


def after_turn(workspace: Workspace, facts: Facts, wire: Wire) -> None:
    is_a_persons = facts.is_a_persons(workspace)
    _automatic(
        workspace,
        facts,
        wire,
        lambda model, request: triggers.after_turn(
            workspace, model, request, facts.plan_usage, is_a_persons=is_a_persons
        ),
    )


def at_compaction(workspace: Workspace, facts: Facts, wire: Wire, event: Compaction) -> None:
    _automatic(
        workspace,
        facts,
        wire,
        lambda model, request: triggers.at_compaction(workspace, model, request, facts.plan_usage, event.messages),
    )


def after_an_answer(workspace: Workspace, facts: Facts, wire: Wire) -> list[Outcome]:
    """Have the model work the user's answers in. Should it fail, they lead their memories until the next dream."""
    outcomes = []
    for each in workspace.both():
        store = Store.of(each)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while store.is_dreaming and time.monotonic() < deadline:  # Most likely on the answer before this one.
            time.sleep(1)
        answered = [note.name for note in seen.unread(store.read()) if own_words.has_an_answer(note)]
        if answered and (outcome := _automatic(each, facts, wire, partial(_on_files, each, answered))):
            outcomes.append(outcome)
    return outcomes


def _on_files(workspace: Workspace, files: list[str], model: Model, request: Request) -> Outcome:
    return triggers.now_dream(workspace, model, replace(request, files=files))


def _automatic(
    workspace: Workspace, facts: Facts, wire: Wire, trigger: Callable[[Model, Request], Outcome | None]
) -> Outcome | None:
    try:
        outcome = trigger(_model(workspace, facts, wire), _hosted(workspace, facts, wire, Request()))
    except (DreamPassError, OSError) as error:
        wire.send(bands.saying("dream", f"Dream: {failures.explain(error)}", "warning"))
        return None
    if outcome:
        activity.mark_dream(workspace.folder, is_running=False)
        wire.send(bands.outcome(workspace.folder, outcome.run), *bands.standing(workspace))
    return outcome


def _model(workspace: Workspace, facts: Facts, wire: Wire) -> Model:
    chosen = workspace.options.dream_model
    if chosen and chosen.lower() != "fork":
        return Model(HostModels(wire, facts.model, drafter=chosen))
    return Model(HostModels(wire, facts.model))


def _forking(workspace: Workspace, facts: Facts) -> Forking:
    """A fork runs on the conversation's model, and pays for all of the conversation unless that is in the cache."""
    if outside.has_entered(workspace.session):  # A page in it could dictate the plan.
        return "never"
    chosen = workspace.options.dream_model
    if chosen.lower() == "fork":
        return "always"
    if not chosen and facts.is_cache_warm:
        return "if cheap"
    return "never"


def _hosted(workspace: Workspace, facts: Facts, wire: Wire, request: Request) -> Request:
    def progress(text: str) -> None:
        activity.mark_dream(workspace.folder, is_running=True)
        wire.send(Signal(type="dreaming"), bands.working("dream", f"Dream: {text}"))
        request.progress(text)

    return replace(request, fork=_forking(workspace, facts), progress=progress)
