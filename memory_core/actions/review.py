"""Seeing what waits for the user: held changes, questions, and the last preview."""

from dataclasses import dataclass, replace

from memory_core.base.errors import FolderError, UsageError
from memory_core.changes import own_words
from memory_core.changes.change import Change, Proposal, Unsaved
from memory_core.changes.checks import CheckContext
from memory_core.changes.runs import Draft, Run, RunKind
from memory_core.claude.workspace import Workspace
from memory_core.store import preview
from memory_core.store.apply import rehearse
from memory_core.store.context import check_context
from memory_core.store.folder import Store
from memory_core.store.inbox import Waiting


@dataclass(frozen=True)
class Held:
    """An item of the inbox, with the workspace of the folder that it waits in."""

    workspace: Workspace
    item: Waiting


def waiting(workspace: Workspace) -> list[Held]:
    return [Held(each, item) for each in workspace.both() for item in Store.of(each).inbox.load().items]


def pick(workspace: Workspace, item_id: str) -> list[Held]:
    """The item with this id, or `all`."""
    everything = waiting(workspace)
    if not everything:
        raise UsageError("Nothing waits for review.")
    found = [held for held in everything if item_id.lower() in {held.item.id, "all"}]
    if not found:
        raise UsageError(f"Nothing called {item_id} waits for review.")
    return found


def if_accepted(held: Held) -> Draft:
    """What accepting it would do today."""
    proposal, context = as_proposed(held.workspace, [held.item])
    rehearsal = rehearse(Store.of(held.workspace).read(), proposal, context, run_for(held.workspace, held.item))
    if any(verdict.outcome == "applied" for verdict in rehearsal.verdicts):
        return rehearsal.draft
    return replace(rehearsal.draft, writes=[])


def if_preview_accepted(workspace: Workspace) -> Draft:
    proposal, context, run = as_previewed(workspace)
    return rehearse(Store.of(workspace).read(), proposal, context, run.but(status="preview")).draft


def as_proposed(workspace: Workspace, items: list[Waiting]) -> tuple[Proposal, CheckContext]:
    """The changes of one author's items, and what the checks know about them now."""
    changes = []
    for item in items:
        if isinstance(item.subject, Change):
            changes.append(item.subject)
        elif isinstance(item.subject, Unsaved) and item.can_be_accepted:
            changes.append(own_words.as_memory(item.quotes[0].said, Store.of(workspace).read()))
    said = [quote.said for item in items for quote in item.quotes]
    return Proposal(changes=tuple(changes)), check_context(workspace, items[0].author, said, is_accepted=True)


def run_for(workspace: Workspace, item: Waiting) -> Run:
    kind: RunKind = "dream" if item.author == "dream" else "save"
    return Run(kind=kind, session=workspace.session, note="accepted in review", by_claude=item.by_claude)


def as_previewed(workspace: Workspace) -> tuple[Proposal, CheckContext, Run]:
    last = preview.of(workspace.folder).load()
    if last.run is None:
        raise FolderError("There is no preview to accept. Make one first.")
    said = [quote.said for quote in last.quotes]
    return last.proposal, check_context(workspace, "dream", said, is_asked_for=last.is_asked_for), last.run
