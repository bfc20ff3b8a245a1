"""Accepting a held change, or a preview. Either is checked again, against the folder and the vetoes of today."""

from collections.abc import Iterator

from memory_core.actions import Done, offers, review
from memory_core.base import notices
from memory_core.base.errors import FolderError, UsageError
from memory_core.changes.change import Unsaved
from memory_core.changes.runs import Run
from memory_core.claude.workspace import Workspace
from memory_core.store.apply import apply_proposal
from memory_core.store.dreaming import opened_for_dream
from memory_core.store.erasing.owed import Owed
from memory_core.store.folder import Store
from memory_core.store.local import learnt
from memory_core.store.runs import quiet
from memory_core.store.waiting import preview
from memory_core.store.waiting.inbox import Waiting


def accept(workspace: Workspace, item_id: str) -> list[Done]:
    """`item_id` is one or more ids, `all` or `preview`. A held change that is refused now stays in the inbox."""
    if item_id.lower() == "preview":
        return [_accept_preview(workspace)]
    if offer := offers.find(workspace, item_id):
        return offer.accept()
    if item_id.lower() == "all" and not review.waiting(workspace) and offers.waiting(workspace):
        raise UsageError("Only offers wait, and `all` takes none of them. Accept each by its id.")
    picked = review.pick(workspace, item_id)
    changes = [held for held in picked if held.item.can_be_accepted]
    if not changes and all(held.is_question for held in picked):
        raise FolderError("A conflict has no change to accept. Answer it, or reject it to dismiss it.")
    if not changes:
        raise FolderError("A request to forget has no change to accept. Use `forget`, then reject it to dismiss it.")
    done = []
    for each in workspace.both():
        items = [item for held in changes if held.workspace.folder == each.folder for item in held.items]
        for batch in _batches(review.with_needs(each, items)):
            done.append(_accept_held(each, batch))
    return done


def _accept_held(workspace: Workspace, items: list[Waiting]) -> Done:
    store = Store.of(workspace)
    with store.locked():
        snapshot = store.read()
        proposal, context = review.as_proposed(workspace, items, snapshot)
        run = apply_proposal(store, proposal, context, review.run_for(workspace, items[0]), snapshot)
        if isinstance(items[0].subject, Unsaved) and not run.refused:
            store.inbox.update(lambda inbox: inbox.without({items[0].mark}))
        if Owed(store.folder, "spoken").marks_of(run):
            notices.tell("Copies of what you asked to have forgotten remain. `review` offers to erase them.")
        return Done(store.folder, run)


def _accept_preview(workspace: Workspace) -> Done:
    # Late, since every button imports this file.
    from memory_core.rules import offering

    review.as_previewed(workspace)  # If there is none, say so before anything is created in the folder.
    with opened_for_dream(workspace, may_start_one=lambda: True) as (store, snapshot), store.locked():
        proposal, context, previewed = review.as_previewed(workspace)
        rules = offering.previewed(workspace)
        run = Run(kind=previewed.kind, session=workspace.session, note="accepted from a preview")
        done = apply_proposal(store, proposal, context, run, snapshot)
        learnt.note(workspace, preview.of(workspace.folder).load().reading)
        preview.of(workspace.folder).update(lambda _: preview.Preview())
    return Done(store.folder, quiet.note(store.folder, done), offering.offer(workspace, rules, done))


def _batches(items: list[Waiting]) -> Iterator[list[Waiting]]:
    """As few runs as may be, with one author to a run and no file in it twice."""
    while items:
        batch: list[Waiting] = []
        taken: set[str] = set()
        for item in items:
            is_alone = any(each.by_claude or isinstance(each.subject, Unsaved) for each in [item, *batch[:1]])
            if batch and is_alone:
                continue
            if item.author == items[0].author and taken.isdisjoint(item.subject.files):
                batch.append(item)
                taken.update(item.subject.files)
        marks = {item.mark for item in batch}
        items = [item for item in items if item.mark not in marks]
        yield batch
