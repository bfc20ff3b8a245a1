"""`undo` and `redo`."""

from dream_pass.verbs import Call, Output
from memory_core.actions import undo as undoing


def undo(call: Call, run_id: str, file: str) -> Output:
    return Output.of_run(undoing.undo(call.workspace, run_id, file))


def redo(call: Call) -> Output:
    return Output.of_run(undoing.redo(call.workspace))
