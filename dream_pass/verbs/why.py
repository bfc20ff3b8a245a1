"""`why`: the user's own words behind a memory, and each change since."""

from dream_pass.verbs import Call, Output
from memory_core.actions import why as tracing
from memory_core.base.secrets import mask
from memory_core.screen import story


def why(call: Call, file: str) -> Output:
    found = tracing.why(call.workspace, file)
    rows = [f"{found.note.name}: {mask(found.note.description)}", "", *story.origin(found), "", *story.changes(found)]
    return Output("\n".join(rows))
