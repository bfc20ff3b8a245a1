"""`archive` and `restore`."""

from dream_pass.verbs import Call, Output
from memory_core.actions import archive as archiving
from memory_core.actions import restore as restoring


def archive(call: Call, file: str) -> Output:
    return Output.of_run(archiving.archive(call.workspace, file))


def restore(call: Call, file: str) -> Output:
    return Output.of_run(restoring.restore(call.workspace, file))
