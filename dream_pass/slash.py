"""`/dream`, in Claude Code. With a screen, runs go to the band and lists go to a pane; without, both print."""

from dream_pass import slash_grammar
from dream_pass.verbs import Call, Host, Output, Question
from memory_core.base import failures
from memory_core.claude.workspace import Workspace
from memory_core.relay.jobs import Facts
from memory_core.relay.messages import Result
from memory_core.relay.wire import Wire
from memory_core.screen import bands


def answer(workspace: Workspace, facts: Facts, wire: Wire, typed: str) -> Result:
    if text := slash_grammar.help_for(typed):
        return Result(text=text)
    parsed = slash_grammar.parse(typed)
    if parsed is None:
        return Result(text=slash_grammar.complaint(typed), exit_code=2)

    verb, values = parsed
    call = Call(workspace, Host(facts, wire), progress=lambda text: wire.send(bands.passing(text)))
    output = verb.perform(call, values)
    if isinstance(output, Question):
        output = _asking(output, call, typed)
    wire.send(*(bands.outcome(done.folder, done.run) for done in output.runs))
    with failures.going_on("The count of what waits is not shown"):
        wire.send(*bands.standing(workspace))
    if output.page and call.has_screen:
        from memory_core.screen import press  # It brings every page, and every action that a button can ask for.

        wire.send(press.page(workspace, output.page))
        return Result()
    return Result(text=output.text, exit_code=output.exit_code)


def _asking(question: Question, call: Call, typed: str) -> Output:
    return Output(f"{question.text}\nTo go ahead: {call.command(typed.strip())} --yes", 1, page=question.page)
