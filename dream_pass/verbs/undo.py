"""`undo` and `redo`."""

from dataclasses import replace

from dream_pass.verbs import Call, Output
from memory_core.actions import undo as undoing


def undo(call: Call, run_id: str, file: str) -> Output:
    done = undoing.undo(call.workspace, run_id, file)
    output = Output.of_run(done)
    if run_id or file:
        return output
    return replace(output, text="\n".join([output.text, *undoing.passed_over(call.workspace, done)]))


def redo(call: Call) -> Output:
    return Output.of_run(undoing.redo(call.workspace))
