"""`forget`: remove a memory for good."""

from dream_pass.verbs import Call, Output, Question
from memory_core.actions import forget as forgetting


def forget(call: Call, file: str, yes: bool) -> Output | Question:
    if not yes:
        name = forgetting.target(call.workspace, file)
        asked = f"Forget {name} for good, with its index entry and every copy that we keep? This cannot be undone."
        return Question(
            "\n".join([*forgetting.warnings(call.workspace, name), asked]),
            declined="Nothing was forgotten.",
            page=call.press("forget", file=name),
        )
    forgotten = forgetting.forget(call.workspace, file)
    headline = f"{forgotten.name} is forgotten: the memory, its entry and its copies in our backups and archive."
    if not forgotten.is_whole:
        headline = f"{forgotten.name} is gone from the folder, but some copies are left."
    return Output("\n".join([headline, *forgotten.notices]), int(not forgotten.is_whole), [forgotten.done])
