"""One job from the relay, given to the half that it belongs to. This is the only place where the two meet.

Much is imported late, so that a tool call or a button does not wait for what it will not use.
"""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from typing import NoReturn, assert_never

from orders import orders

from memory_core.base import failures, notices, state
from memory_core.claude.workspace import Workspace
from memory_core.relay import rules, showing
from memory_core.relay.jobs import (
    PROTOCOL,
    Checked,
    Command,
    Compaction,
    Envelope,
    Erred,
    Event,
    Facts,
    FileWrite,
    Hello,
    Job,
    Opened,
    Pressed,
    Prompted,
    Questioned,
    RulesChanged,
    TakenBack,
    Turn,
)
from memory_core.relay.messages import Orders, Result, Signal
from memory_core.relay.wire import Wire
from memory_core.screen import bands
from memory_fork import telling

_UPDATED = "dream-pass was updated while this conversation was open. Type /reload-plugins to go on."


def serve() -> NoReturn:
    with suppress(KeyboardInterrupt, BrokenPipeError):  # Cancelled, or the host has gone.
        state.close_to_others()
        wire = Wire(sys.stdin.buffer, sys.stdout.buffer)
        line = wire.first_line()
        if Envelope.model_validate_json(line).protocol != PROTOCOL:
            wire.send(Signal(type="broken", text=_UPDATED))
            os._exit(0)
        job = Job.model_validate_json(line)
        with reporting(job.event, job.facts, wire):
            workspace = job.workspace()
            record(job, workspace)
            with tidying_up(job, workspace):
                # Until here run.py has had SIGTERM ignored, so that quitting at once loses nothing that was typed.
                signal.signal(signal.SIGTERM, signal.default_int_handler)
                wire.listen()
                perform(job, replace(workspace, ask_host=wire.rule_on_reading), wire)
    os._exit(0)  # The thread that reads our input would make an ordinary exit fail.


def record(job: Job, workspace: Workspace) -> None:
    """Put on disk what must outlast this process."""
    match job.event:
        case Hello():
            from memory_core.actions import move_offer

            job.keep_report(workspace)
            move_offer.remember_if_new(workspace)
            if not job.facts.is_a_persons(workspace):  # Such a run may be over before the job is.
                from memory_core.actions import retention

                retention.drop_gone_projects(workspace)
                retention.drop_gone_conversations(workspace)
        case Prompted() | Turn() | TakenBack():
            _queue(workspace, job.facts, job.event)


def tidying_up(job: Job, workspace: Workspace) -> AbstractContextManager[None]:
    """What must follow the job, even if it is cancelled."""
    if not isinstance(job.event, Turn) or workspace.location.off or job.facts.is_kept:
        return nullcontext()
    from memory_core.actions import retention

    return retention.leaving_no_words(workspace, job.event.at)


def _queue(workspace: Workspace, facts: Facts, event: Prompted | Turn | TakenBack) -> None:
    from memory_fork import events as saves

    match event:
        case Prompted():
            saves.at_prompt(workspace, facts, event)
        case Turn():
            saves.at_turn_end(workspace, facts, event)
        case TakenBack():
            saves.at_taking_back(workspace, event)


def perform(job: Job, workspace: Workspace, wire: Wire) -> None:
    event, facts = job.event, job.facts
    match event:
        case Hello():
            _hello(workspace, _with_permissions(facts, workspace, wire), wire)
        case Prompted():
            pass  # It is on disk, and its turn's job saves it.
        case Turn():
            _turn(workspace, _with_permissions(facts, workspace, wire), wire, event)
        case TakenBack():
            from memory_fork import events as saves

            saves.after_taking_back(workspace, wire, event)
        case Compaction():
            _compaction(workspace.for_dreams(), facts, wire, event)
        case FileWrite():
            from memory_fork import claudes_write

            wire.send(*claudes_write.take_over(workspace, facts, event))
        case Checked():
            wire.send(*rules.check(workspace.for_dreams(), event))
        case Opened() | Erred():
            wire.send(showing.answer(workspace, event, wire))
        case RulesChanged():
            wire.send(*rules.watch(workspace.for_dreams()))
        case Command():
            _command(workspace, _with_permissions(facts, workspace, wire), wire, event)
        case Questioned():
            from dream_pass import questions_tool

            questions_tool.serve(workspace.for_dreams(), facts, wire, event)
        case Pressed():
            _press(workspace.for_dreams(), facts, wire, event)
        case _:
            assert_never(event)
    if facts.is_attended and not isinstance(event, Prompted | Checked | Opened | Erred | RulesChanged | Command):
        wire.send(*rules.news(workspace.for_dreams()))


def _hello(workspace: Workspace, facts: Facts, wire: Wire) -> None:
    # First, since the conversation's first prompt may be waiting for them.
    wire.send(*rules.watch(workspace.for_dreams()), orders(workspace, facts))
    import conversation

    conversation.start(workspace, facts, wire)


def _turn(workspace: Workspace, facts: Facts, wire: Wire, event: Turn) -> None:
    wire.send(orders(workspace, facts))
    import conversation

    conversation.end_turn(workspace, facts, wire, event)


def _compaction(dreams: Workspace, facts: Facts, wire: Wire, event: Compaction) -> None:
    from dream_pass import events

    if not wire.is_writing_denied(dreams.folder):
        events.at_compaction(dreams, facts, wire, event)


def _command(workspace: Workspace, facts: Facts, wire: Wire, event: Command) -> None:
    if event.name == "memory-fork":
        from memory_fork import slash as memory_fork

        result = memory_fork.answer(workspace, facts, wire, event.arguments)
    else:
        from dream_pass import slash as dream

        result = dream.answer(workspace.for_dreams(), facts, wire, event.arguments)
    # Before the result, so that the next prompt finds them.
    with failures.going_on("The relay keeps its earlier orders"):
        wire.send(*rules.news(workspace.for_dreams()), *rules.watch(workspace.for_dreams()), orders(workspace, facts))
    wire.send(_shown(facts, result))


def _press(dreams: Workspace, facts: Facts, wire: Wire, event: Pressed) -> None:
    from memory_core.screen import press

    for view in press.answer(dreams, event.press):
        wire.send(view)
    wire.send(*rules.watch(dreams))
    if event.press.verb == "answer":
        from dream_pass import events

        events.after_an_answer(dreams, facts, wire)


def _with_permissions(facts: Facts, workspace: Workspace, wire: Wire) -> Facts:
    return facts.but(is_writing_denied=wire.is_writing_denied(workspace.folder))


def _shown(facts: Facts, result: Result) -> Result:
    if not result.text.startswith("{"):  # JSON must stay JSON.
        lines = [*notices.take(result.text), result.text]
        result = Result(text="\n".join(filter(None, lines)), exit_code=result.exit_code)
    return result.for_screen() if facts.is_attended else result


@contextmanager
def reporting(event: Event, facts: Facts, wire: Wire) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        sentence = failures.explain(error)
        match event:
            case Command():
                wire.send(_shown(facts, Result(text=sentence, exit_code=getattr(error, "exit_code", 1))))
            case Questioned():
                wire.send(Result(text=sentence, exit_code=1))
            case Hello():
                wire.send(Signal(type="broken", text=f"dream-pass cannot run: {sentence}"))
            case FileWrite() | Checked() | Opened() | Erred() | RulesChanged() | Prompted():
                pass  # The call goes through untouched, and the prompt is seen again when its turn ends.
            case Pressed():
                wire.send(bands.saying("notice", sentence, "error"))
            case _:
                # We may not be able to save, so Claude must be free to.
                failed = f"Memory: failed ({sentence})"
                wire.send(Orders(release=telling.RELEASE), bands.saying("notice", failed, "error"))
                wire.send(Signal(type="failed", text=failed))
    advice = " `/dream doctor` says more." if notices.are_for_doctor() else ""
    if untold := notices.take():
        wire.send(bands.saying("notice", f"Memory: {' '.join(untold)}{advice}", "warning"))
