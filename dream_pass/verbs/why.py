"""`why`: the user's own words behind a memory, and each change since."""

from dream_pass.verbs import Call, Output
from memory_core.actions import why as tracing
from memory_core.base.secrets import mask
from memory_core.screen import story


def why(call: Call, file: str) -> Output:
    found = tracing.why(call.workspace, file)
    heading = [f"{found.note.name}: {mask(found.note.description)}"]
    if copy := found.archived:
        heading.append(f"It was archived on {copy.at.astimezone():%Y-%m-%d} ({copy.why}). `restore` brings it back.")
    sections = [heading, story.origin(found), story.reach(found), story.changes(found)]
    return Output("\n\n".join("\n".join(rows) for rows in sections if rows))
