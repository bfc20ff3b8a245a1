"""`move`: bring the memory of a project's old path to the project here."""

from dream_pass.verbs import Call, Output, Question
from dream_pass.verbs.import_ import merge_rows
from memory_core.actions import Done
from memory_core.actions import move as moving
from memory_core.screen.moving import RELOAD, afterword
from memory_core.screen.view import Band


def move(call: Call, old_project: str, yes: bool) -> Output | Question:
    source = moving.source_of(call.workspace, old_project)
    place = source.place
    if source.is_a_guess and not yes:
        return Question(
            f"No project is known to have been called {old_project}. The name of {place.folder.parent} ends so, "
            "but it may be that of a project with a longer name. Bring its memory here?",
            declined="Nothing was moved.",
        )
    if place.project and (place.project / ".git").exists() and not yes:
        return Question(
            f"{place.project} is still there, so this looks like a second clone or a fork, not a move. "
            "Copy its memory here all the same?",
            declined="Nothing was moved.",
        )
    moved = moving.move(call.workspace, place)
    rows = [*merge_rows(call, moved.outcome), *afterword(moved)]
    if call.host:
        call.host.wire.send(Band(slot="offer"))
        rows.append(RELOAD)
    return Output("\n".join(rows), runs=[Done(moved.folder, moved.outcome.run)])
