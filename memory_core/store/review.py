"""Accepting and rejecting what waits in the inbox, and accepting a preview."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memory_core import state
from memory_core.changes import Author, Change, Proposal
from memory_core.checks import Setting
from memory_core.errors import FolderError
from memory_core.runs import Run
from memory_core.snapshot import Snapshot
from memory_core.store.folder import Store
from memory_core.store.inbox import Waiting
from memory_core.store.settle import Rehearsal, rehearse, settle
from memory_core.workspace import Workspace


def accept(store: Store, items: Sequence[Waiting], session: str = "") -> list[Run]:
    """The holds are lifted and the refusals checked again. What is refused now stays in the inbox."""
    runs = []
    with store.locked():
        for batch in _batches([item for item in items if isinstance(item.subject, Change)]):
            author = batch[0].author
            run = Run(kind=author, session=session, note="accepted in review")
            runs.append(settle(store, _proposal(batch), _accepted(author, batch), run))
    return runs


def reject(store: Store, items: Sequence[Waiting]) -> None:
    with store.locked():
        labels = {item.mark: item.subject.label for item in items}
        store.vetoes.update(lambda vetoes: vetoes.declining(labels))
        store.inbox.update(lambda inbox: inbox.without(labels))


def rehearse_item(snapshot: Snapshot, item: Waiting) -> Rehearsal:
    """What accepting it would do today."""
    rehearsal = rehearse(snapshot, _proposal([item]), _accepted(item.author, [item]), Run(kind=item.author))
    own = [
        write for write in rehearsal.draft.writes if rehearsal.verdicts and rehearsal.verdicts[0].outcome == "applied"
    ]
    return replace(rehearsal, draft=replace(rehearsal.draft, writes=own))


def rehearse_preview(workspace: Workspace, snapshot: Snapshot) -> Rehearsal:
    proposal, setting, run = _previewed(workspace)
    return rehearse(snapshot, proposal, setting, run.but(status="preview"))


def accept_preview(workspace: Workspace) -> Run:
    store = Store.of(workspace)
    proposal, setting, previewed = _previewed(workspace)
    with store.lease():
        run = settle(
            store,
            proposal,
            setting,
            Run(kind=previewed.kind, session=workspace.session, note="accepted from a preview"),
        )
    state.preview(workspace.folder).update(lambda _: state.Preview())
    return run


def _previewed(workspace: Workspace) -> tuple[Proposal, Setting, Run]:
    preview = state.preview(workspace.folder).load()
    if preview.run is None:
        raise FolderError("There is no preview to accept. Make one first.")
    said = [quote.said for quote in preview.quotes]
    return preview.proposal, Setting("dream", said, workspace.instructions), preview.run


def _proposal(items: Sequence[Waiting]) -> Proposal:
    return Proposal(changes=tuple(item.subject for item in items if isinstance(item.subject, Change)))


def _accepted(author: Author, items: Sequence[Waiting]) -> Setting:
    return Setting(author, [quote.said for item in items for quote in item.quotes], review="none")


def _batches(items: list[Waiting]) -> Iterator[list[Waiting]]:
    """As few runs as may be, with one author to a run and no file in it twice."""
    while items:
        batch: list[Waiting] = []
        taken: set[str] = set()
        for item in items:
            if item.author == items[0].author and taken.isdisjoint(item.subject.files):
                batch.append(item)
                taken.update(item.subject.files)
        items = [item for item in items if item not in batch]
        yield batch
