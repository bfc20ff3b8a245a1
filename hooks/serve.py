"""One job from the relay, given to the half that it belongs to. This is the only place where the two meet.

Much is imported late, so that a tool call or a button does not wait for what it will not use.
"""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from typing import NoReturn, assert_never

from memory_core.base import damage, failures, state
from memory_core.base.errors import DreamPassError
from memory_core.base.values import now
from memory_core.claude import requests
from memory_core.claude.workspace import Workspace
from memory_core.relay import rules
from memory_core.relay.jobs import Checked, Command, Compaction, Facts, FileWrite, Hello, Job, Pressed, Prompted, Turn
from memory_core.relay.messages import Orders, Result, Signal
from memory_core.relay.wire import Wire
from memory_core.screen import bands, press
from memory_core.store import news, reads, running
from memory_core.store.folder import Store
from memory_fork import events as saves
from memory_fork import telling

_CUT_SHORT = "Dream: the last one was cut short by a reload or a quit, and wrote nothing. /dream starts it again."


def serve() -> NoReturn:
    with suppress(KeyboardInterrupt, BrokenPipeError):  # Cancelled, or the host has gone.
        failures.start_log()
        wire = Wire(sys.stdin.buffer, sys.stdout.buffer)
        job = Job.model_validate_json(wire.first_line())
        with reporting(job, wire):
            workspace = job.workspace()
            record(job, workspace)
            # Until here run.py has had SIGTERM ignored, so that quitting at once loses nothing that was typed.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            wire.listen()
            perform(job, workspace, wire)
    os._exit(0)  # The thread that reads our input would make an ordinary exit fail.


def record(job: Job, workspace: Workspace) -> None:
    """Put on disk what must outlast this process."""
    match job.event:
        case Prompted():
            saves.at_prompt(workspace, job.facts, job.event)
        case Turn():
            saves.at_turn_end(workspace, job.facts, job.event)


def perform(job: Job, workspace: Workspace, wire: Wire) -> None:
    event, facts = job.event, job.facts
    match event:
        case Hello():
            _hello(workspace, _with_permissions(facts, workspace, wire), wire)
        case Prompted():
            pass  # It is on disk, and its turn's job saves it.
        case Turn():
            _turn(workspace, _with_permissions(facts, workspace, wire), wire, event)
        case Compaction():
            _compaction(workspace.for_dreams(), facts, wire, event)
        case FileWrite():
            from memory_fork import claudes_write

            wire.send(*claudes_write.take_over(workspace, facts, event))
        case Checked():
            wire.send(*rules.check(workspace.for_dreams(), event))
        case Command():
            _command(workspace, _with_permissions(facts, workspace, wire), wire, event)
        case Pressed():
            for view in press.answer(workspace.for_dreams(), event.press):
                wire.send(view)
            wire.send(*rules.watch(workspace.for_dreams()))
        case _:
            assert_never(event)


def _hello(workspace: Workspace, facts: Facts, wire: Wire) -> None:
    from memory_core.actions import move_offer, welcome
    from memory_core.screen import moving, promotion
    from memory_core.screen.welcome import greeting

    dreams = workspace.for_dreams()
    wire.send(*rules.watch(dreams), _orders(workspace, facts))
    if workspace.location.off:
        return
    with suppress(DreamPassError, OSError):
        move_offer.remember(workspace)
        if facts.is_attended and (offer := move_offer.offer(workspace)):
            wire.send(moving.offer_band(workspace, offer))
    now_saving = facts.who_saves(workspace)
    if facts.is_attended:
        # Whatever is wrong with the folder, a command will say it better than a greeting can.
        with suppress(DreamPassError, OSError):
            wire.send(bands.inbox(dreams))
            if running.was_cut_short(dreams.folder):
                wire.send(bands.saying("dream", _CUT_SHORT, "warning"))
            if found := welcome.first_look(dreams):
                wire.send(greeting(found, workspace.options, is_saving=now_saving.state.judges_turns))
            wire.send(*promotion.news(dreams))
        if not now_saving.state.is_well:
            wire.send(bands.saying("notice", f"Memory: {now_saving.sentence}", "warning"))
    # A queue that cannot be worked off now is tried again after the first turn, which reports it.
    with suppress(DreamPassError, OSError):
        if saves.at_start(workspace, facts, wire):
            wire.send(_orders(workspace, facts))
            _after_a_rate_limit(workspace, facts, wire)
    state.drop_old_conversations()


def _turn(workspace: Workspace, facts: Facts, wire: Wire, event: Turn) -> None:
    from dream_pass import events
    from memory_core.actions import move_offer

    dreams = workspace.for_dreams()
    wire.send(_orders(workspace, facts))
    if workspace.location.off:
        return
    events.count_turn(dreams, facts, event)
    began = now()
    read = [call.path for call in event.calls if call.tool == "Read" and not call.has_failed]
    for each in dreams.both():
        reads.note(each.folder, read, facts.launched_in, event.at)
<<<<<<< Updated upstream
    wire.send(*rules.after_turn(dreams))
    if not facts.is_writing_denied:
        saves.after_turn(workspace, facts, wire, event)
=======
    saves.after_turn(workspace, facts, wire, event)
>>>>>>> Stashed changes
    wire.send(_orders(workspace, facts))
    now_saving = facts.who_saves(workspace)
    with suppress(DreamPassError, OSError):
        move_offer.remember_if_new(workspace)
    # The user hears of a pause once: after the last turn in which Claude was held back.
    if facts.is_told and not now_saving.state.is_well:
        wire.send(bands.saying("notice", f"Memory: {now_saving.sentence}", "warning"))
    if not wire.is_writing_denied(dreams.folder):
        events.after_turn(dreams, facts, wire)
        wire.send(_orders(workspace, facts))
    if landed := [past.run for past in takewhile(lambda past: past.run.at >= began, Store.of(workspace).history)]:
        from memory_core.screen import promotion

        wire.send(*promotion.after_runs(workspace, landed, is_attended=facts.is_attended))
    _after_a_rate_limit(workspace, facts, wire)


def _after_a_rate_limit(workspace: Workspace, facts: Facts, wire: Wire) -> None:
    if saves.after_the_wait(workspace, facts, wire):
        wire.send(_orders(workspace, facts))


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
    with suppress(DreamPassError, OSError):
        wire.send(*rules.watch(workspace.for_dreams()), _orders(workspace, facts))
    wire.send(_shown(facts, result))


def _with_permissions(facts: Facts, workspace: Workspace, wire: Wire) -> Facts:
    return facts.model_copy(update={"is_writing_denied": wire.is_writing_denied(workspace.folder)})


def _orders(workspace: Workspace, facts: Facts) -> Orders:
    if workspace.location.off:
        return Orders()
    folders = [each.folder for each in workspace.for_dreams().both()]
    spellings = {str(spelling) for folder in folders for spelling in (folder, folder.resolve())}
    now_saving = facts.who_saves(workspace).state
    return Orders(
        folders=tuple(sorted(spellings)),
        section=telling.section(workspace.options) if now_saving.holds_claude_back else None,
        reminder=telling.REMINDER,
        release=telling.RELEASE,
        waits=workspace.options.waits and not facts.is_interactive,
        request_words=requests.WORDS,
        news_file=str(news.of(workspace.folder).path),
        news_heading=telling.NEWS,
    )


def _shown(facts: Facts, result: Result) -> Result:
    if not result.text.startswith("{"):  # JSON must stay JSON.
        lines = [*damage.take_notices(result.text), result.text]
        result = Result(text="\n".join(filter(None, lines)), exit_code=result.exit_code)
    return result.for_screen() if facts.is_attended else result


@contextmanager
def reporting(job: Job, wire: Wire) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        sentence = failures.explain(error)
        match job.event:
            case Command():
                wire.send(_shown(job.facts, Result(text=sentence, exit_code=getattr(error, "exit_code", 1))))
            case Hello():
                wire.send(Signal(type="broken", text=f"dream-pass cannot run: {sentence}"))
            case FileWrite() | Checked() | Prompted():
                pass  # The call goes through untouched, and the prompt is seen again when its turn ends.
            case Pressed():
                wire.send(bands.saying("notice", sentence, "error"))
            case _:
                # We may not be able to save, so Claude must be free to.
                failed = f"Memory: failed ({sentence})"
                wire.send(Orders(release=telling.RELEASE), bands.saying("notice", failed, "error"))
                wire.send(Signal(type="failed", text=failed))
    if notices := damage.take_notices():
        wire.send(bands.saying("notice", f"Memory: {' '.join(notices)} `/dream doctor` says more.", "warning"))
