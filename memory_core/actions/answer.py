"""Answering a question in a line, which is saved in the memories that the question is about."""

from memory_core.actions import Done, review
from memory_core.base import secrets
from memory_core.base.errors import UsageError
from memory_core.base.values import now
from memory_core.changes import own_words
from memory_core.changes.change import Conflict, Proposal
from memory_core.changes.runs import Run
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.store.apply import apply_proposal
from memory_core.store.context import check_context
from memory_core.store.folder import Store

_LONGEST = 2_000


def side_chosen(workspace: Workspace, item_id: str, number: int) -> str:
    """The words of the note that the user says is right."""
    held = review.find(workspace, item_id)
    sides = held.sides() if held else []
    if not 1 <= number <= len(sides):
        raise UsageError(f"No question called {item_id} has a choice {number}.")
    return sides[number - 1].says


def answer(workspace: Workspace, item_id: str, words: str) -> Done:
    held = review.find(workspace, item_id)
    if held is None:
        raise UsageError(f"Nothing called {item_id} waits for review.")
    if not isinstance(held.item.subject, Conflict):
        raise UsageError(f"{item_id} is not a question. Accept it or reject it.")
    if not words.strip():
        raise UsageError("The answer is empty. Say in a line what is true.")
    if len(words) > _LONGEST:
        raise UsageError(f"An answer may have at most {_LONGEST:,} characters.")
    if kind := secrets.kind_in(words):
        raise UsageError(f"The answer holds what looks like {kind}, so it was not saved.")
    said = Said(text=words.strip(), at=now(), session=workspace.session)
    store = Store.of(held.workspace)
    with store.locked():
        changes = own_words.as_answer(said, held.item.subject, store.read())
        context = check_context(held.workspace, "save", [said], is_accepted=True, is_asked_for=True)
        run = Run(kind="save", session=workspace.session, note="answered in review")
        done = apply_proposal(store, Proposal(changes=tuple(changes)), context, run)
        if done.status == "applied":
            store.inbox.update(lambda inbox: inbox.without({held.item.mark}))
    return Done(store.folder, done)
