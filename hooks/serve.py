"""One job from the relay, given to the half that it belongs to. This is the only place where the two meet."""

import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from memory_core import failures, state
from memory_core.relay.jobs import Command, Compaction, Guard, Hello, Job, Pressed, Turn
from memory_core.relay.messages import Result, Signal, Stance
from memory_core.relay.wire import Wire
from memory_core.screen import bands, press
from memory_core.store.folder import Store
from memory_core.workspace import Workspace
from memory_fork import hosted as saves
from memory_fork import stance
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
            wire.send(_stance(job, workspace))
            wire.send(bands.inbox(dreams.folder))
            state.drop_old_conversations()
        case Guard():
            if refusal := _refusal(job, workspace, event):
                wire.send(Signal(type="deny", text=refusal))
        case Pressed():
            for view in press.answer(workspace, event.press):
                wire.send(view)
        case Command(name="memory-fork"):
            result = saves.command(workspace, facts, wire, event.arguments)
            wire.send(_stance(job, workspace), _shown(job, result))
        case _:
            _with_dreams(job, workspace, wire)


def _with_dreams(job: Job, workspace: Workspace, wire: Wire) -> None:
    # Imported late, so that a tool call or a button does not wait for them.
    from dream_pass import hosted, slash, triggers

    event, facts, dreams = job.event, job.facts, workspace.for_dreams()
    match event:
        case Turn() if not workspace.location.off:
            wire.send(_stance(job, workspace))
            triggers.count_turn(dreams, event.said(workspace.session))
            saves.after_turn(workspace, facts, wire, event)
            _send_stance_and_why(job, workspace, wire)
            hosted.after_turn(dreams, facts, wire)
        case Compaction():
            hosted.at_compaction(dreams, facts, wire, event)
        case Command():
            output = slash.Slash(dreams, facts, wire, saves.status(workspace, facts)).answer(event.arguments)
            wire.send(_shown(job, Result(text=output.text, exit_code=output.exit_code)))
    wire.send(_stance(job, workspace))


def _shown(job: Job, result: Result) -> Result:
    return result.for_screen() if job.facts.is_interactive else result


def _stance(job: Job, workspace: Workspace) -> Stance:
    if workspace.location.off:
        return Stance()
    folders = {workspace.folder, workspace.for_dreams().folder}
    section = stance.SECTION if stance.holds_claude_back(workspace, job.facts) else None
    spellings = {str(spelling) for folder in folders for spelling in (folder, folder.resolve())}
    return Stance(folders=tuple(sorted(spellings)), section=section, release=stance.RELEASE)


def _send_stance_and_why(job: Job, workspace: Workspace, wire: Wire) -> None:
    """The user hears of a pause once: after the last turn in which Claude was held back."""
    wire.send(_stance(job, workspace))
    is_well, sentence = saves.status(workspace, job.facts)
    if job.facts.is_told and not is_well:
        wire.send(bands.saying("notice", f"Memory: {sentence}", "warning"))


def _refusal(job: Job, workspace: Workspace, call: Guard) -> str | None:
    is_held_back = job.facts.is_told and not call.is_subagent and stance.holds_claude_back(workspace, job.facts)
    is_saves_folder = is_inside(call.path, workspace.folder, call.cwd)
    for folder in {workspace.folder, workspace.for_dreams().folder}:
        if (
            is_inside(call.path, folder, call.cwd)
            and Store(folder).is_dreaming
            and not (is_held_back and is_saves_folder)
        ):
            return _DREAMING
    return stance.REFUSAL if is_held_back and is_saves_folder else None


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
                Stance(release=stance.RELEASE),
                bands.saying("notice", f"Memory: failed ({sentence})", "error"),
            )
