"""Dreams inside Claude Code, with their progress and outcome in the band."""

from collections.abc import Callable
from dataclasses import replace

from dream_pass import triggers
from dream_pass.dream import Outcome
from dream_pass.planner import Request
from memory_core.base import failures
from memory_core.base.errors import DreamPassError
from memory_core.claude.workspace import Workspace
from memory_core.llm.model import Model
from memory_core.relay.jobs import Compaction, Facts
from memory_core.relay.messages import Signal
from memory_core.relay.models import HostModels
from memory_core.relay.wire import Wire
from memory_core.screen import bands
from memory_core.store import running


def typed_dream(workspace: Workspace, facts: Facts, wire: Wire, request: Request) -> Outcome:
    outcome = triggers.now_dream(workspace, Model(HostModels(wire, facts.model)), _watched(workspace, wire, request))
    running.end(workspace.folder)
    wire.send(bands.outcome(workspace.folder, outcome.run), bands.inbox(workspace))
    return outcome


def after_turn(workspace: Workspace, facts: Facts, wire: Wire) -> None:
    _automatic(
        workspace,
        facts,
        wire,
        lambda model, request: triggers.after_turn(workspace, model, request, facts.plan_usage),
    )


def at_compaction(workspace: Workspace, facts: Facts, wire: Wire, event: Compaction) -> None:
    _automatic(
        workspace,
        facts,
        wire,
        lambda model, request: triggers.at_compaction(workspace, model, request, facts.plan_usage, event.messages),
    )


def _automatic(
    workspace: Workspace, facts: Facts, wire: Wire, trigger: Callable[[Model, Request], Outcome | None]
) -> None:
    try:
        outcome = trigger(Model(HostModels(wire, facts.model)), _watched(workspace, wire, Request()))
    except (DreamPassError, OSError) as error:
        wire.send(bands.saying("dream", f"Dream: {failures.explain(error)}", "warning"))
        return
    if outcome:
        running.end(workspace.folder)
        wire.send(bands.outcome(workspace.folder, outcome.run), bands.inbox(workspace))


def _watched(workspace: Workspace, wire: Wire, request: Request) -> Request:
    def progress(text: str) -> None:
        running.begin(workspace.folder)
        wire.send(Signal(type="dreaming"), bands.working("dream", f"Dream: {text}"))
        request.progress(text)

    return replace(request, progress=progress)
