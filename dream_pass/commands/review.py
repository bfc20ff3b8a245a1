"""`review`: list, accept or reject what is held."""

from dream_pass.commands import Output
from memory_core.changes import Change
from memory_core.screen import report
from memory_core.snapshot import Snapshot
from memory_core.store import review as inbox
from memory_core.store.folder import Store
from memory_core.store.inbox import Waiting
from memory_core.text import count
from memory_core.workspace import Workspace


def listing(workspace: Workspace, how_to_answer: str) -> Output:
    store = Store.of(workspace)
    items = store.inbox.load().items
    if not items:
        return Output("Nothing waits for review.")
    snapshot = store.read()
    return Output("\n\n".join([*(describe(item, snapshot) for item in items), how_to_answer]))


def describe(item: Waiting, snapshot: Snapshot) -> str:
    if not isinstance(item.subject, Change):
        return f"{item.id}  {item.subject.label}\n  {item.reason}"
    draft = inbox.rehearse_item(snapshot, item).draft
    rows = [f"{item.id}  {item.subject.label}", f"  Held because {item.reason}"]
    rows += [f"  The model's reason: {item.subject.why}"] if item.subject.why else []
    rows += [f"  It no longer applies: {notice.why}" for notice in draft.run.refused]
    return "\n".join([*rows, *report.diffs(draft.texts)])


def accept(workspace: Workspace, item_id: str) -> Output:
    store = Store.of(workspace)
    if item_id.lower() == "preview":
        runs = [inbox.accept_preview(workspace)]
    else:
        runs = inbox.accept(store, store.inbox.load().pick(item_id), workspace.session)
    if not runs:
        return Output("A conflict has no change to accept. Settle it in the files, then reject it to dismiss it.", 1)
    return Output("\n".join(map(report.details, runs)), int(any(run.refused for run in runs)))


def reject(workspace: Workspace, item_id: str) -> Output:
    store = Store.of(workspace)
    items = store.inbox.load().pick(item_id)
    inbox.reject(store, items)
    return Output(f"Rejected {count(len(items), 'change')}, which will not be proposed again.")
