"""One job from the relay, given to the half that it belongs to. This is the only place where the two meet."""

import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import memory_fork.slash
from memory_core.base import failures, state
from memory_core.claude.workspace import Workspace
from memory_core.relay.jobs import Command, Compaction, Guard, Hello, Job, Pressed, Turn
from memory_core.relay.messages import Orders, Result, Signal
from memory_core.relay.wire import Wire
from memory_core.screen import bands, press
from memory_core.store.folder import Store
from memory_fork import events as saves
from memory_fork import telling
from memory_fork.guard import is_inside

_DREAMING = "[dream-pass] A dream is tidying the memory folder. Try again in a minute."


def serve() -> NoReturn:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt, BrokenPipeError):  # Cancelled, or the host has gone.
        failures.start_log()
        wire = Wire(sys.stdin.buffer, sys.stdout.buffer)
        job = Job.model_validate_json(wire.receive())
        try:
            _perform(job, job.workspace(), wire)
        except Exception as error:
            _report(job, wire, error)
    os._exit(0)  # The thread that reads our input would make an ordinary exit fail.


def _perform(job: Job, workspace: Workspace, wire: Wire) -> None:
    event, facts, dreams = job.event, job.facts, workspace.for_dreams()
    match event:
        case Hello():
            wire.send(_orders(job, workspace))
            wire.send(bands.inbox(dreams))
            state.drop_old_conversations()
        case Guard():
            if refusal := _refusal(job, workspace, event):
                wire.send(Signal(type="deny", text=refusal))
        case Pressed():
            for view in press.answer(dreams, event.press):
                wire.send(view)
        case Command(name="memory-fork"):
            result = memory_fork.slash.answer(workspace, facts, wire, event.arguments)
            wire.send(_orders(job, workspace), _shown(job, result))
        case _:
            _with_dreams(job, workspace, wire)


def _with_dreams(job: Job, workspace: Workspace, wire: Wire) -> None:
    # Imported late, so that a tool call or a button does not wait for them.
    from dream_pass import events, slash, triggers

    event, facts, dreams = job.event, job.facts, workspace.for_dreams()
    match event:
        case Turn() if not workspace.location.off:
            wire.send(_orders(job, workspace))
            triggers.count_turn(dreams, event.said(workspace.session))
            saves.after_turn(workspace, facts, wire, event)
            _send_orders_and_why(job, workspace, wire)
            events.after_turn(dreams, facts, wire)
        case Compaction():
            events.at_compaction(dreams, facts, wire, event)
        case Command():
            wire.send(_shown(job, slash.answer(dreams, facts, wire, event.arguments)))
    wire.send(_orders(job, workspace))


def _shown(job: Job, result: Result) -> Result:
    return result.for_screen() if job.facts.is_interactive else result


def _orders(job: Job, workspace: Workspace) -> Orders:
    if workspace.location.off:
        return Orders()
    folders = {workspace.folder, workspace.for_dreams().folder}
    section = telling.SECTION if job.facts.who_saves(workspace).state.holds_claude_back else None
    spellings = {str(spelling) for folder in folders for spelling in (folder, folder.resolve())}
    return Orders(
        folders=tuple(sorted(spellings)),
        section=section,
        release=telling.RELEASE,
        waits=workspace.options.waits and not job.facts.is_interactive,
    )


def _send_orders_and_why(job: Job, workspace: Workspace, wire: Wire) -> None:
    """The user hears of a pause once: after the last turn in which Claude was held back."""
    wire.send(_orders(job, workspace))
    now_saving = job.facts.who_saves(workspace)
    if job.facts.is_told and not now_saving.state.is_well:
        wire.send(bands.saying("notice", f"Memory: {now_saving.sentence}", "warning"))


def _refusal(job: Job, workspace: Workspace, call: Guard) -> str | None:
    is_held_back = job.facts.is_told and not call.is_subagent and job.facts.who_saves(workspace).state.holds_claude_back
    is_saves_folder = is_inside(call.path, workspace.folder, call.cwd)
    for folder in {workspace.folder, workspace.for_dreams().folder}:
        if (
            is_inside(call.path, folder, call.cwd)
            and Store(folder).is_dreaming
            and not (is_held_back and is_saves_folder)
        ):
            return _DREAMING
    return telling.REFUSAL if is_held_back and is_saves_folder else None


def _report(job: Job, wire: Wire, error: Exception) -> None:
    sentence = failures.explain(error)
    match job.event:
        case Command():
            wire.send(_shown(job, Result(text=sentence, exit_code=getattr(error, "exit_code", 1))))
        case Hello():
            wire.send(Signal(type="broken", text=f"dream-pass cannot run: {sentence}"))
        case Guard():
            pass  # A guard that fails lets the call through.
        case _:
            # We may not be able to save, so Claude must be free to.
            wire.send(
                Orders(release=telling.RELEASE),
                bands.saying("notice", f"Memory: failed ({sentence})", "error"),
            )
