"""What the buttons do. Each verb calls one action, and says what there is to show of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory_core.actions import Done, review
from memory_core.actions import accept as accepting
from memory_core.actions import answer as answering
from memory_core.actions import forget as forgetting
from memory_core.actions import reject as rejecting
from memory_core.actions import undo as undoing
from memory_core.claude.workspace import Workspace
from memory_core.screen.view import Press


@dataclass(frozen=True)
class Outcome:
    # Each goes to the band.
    runs: Sequence[Done] = ()
    # Sentences for the top of the next pane, or for the band if no pane follows.
    notices: Sequence[str] = ()


def undo(workspace: Workspace, press: Press) -> Outcome:
    return Outcome([undoing.undo(workspace, press.id, press.file)])


def accept(workspace: Workspace, press: Press) -> Outcome:
    accepted = accepting.accept(workspace, press.id)
    if any(done.rules and done.rules.offers for done in accepted):
        return Outcome(accepted, [f"{review.in_words(review.total(workspace))}."])
    return Outcome(accepted)


def reject(workspace: Workspace, press: Press) -> Outcome:
    rejecting.reject(workspace, press.id)
    return Outcome()


def answer(workspace: Workspace, press: Press) -> Outcome:
    return Outcome([answering.answer(workspace, press.id, press.words)])


def forget(workspace: Workspace, press: Press) -> Outcome:
    forgotten = forgetting.forget(workspace, press.file)
    return Outcome([forgotten.done], forgotten.notices)
