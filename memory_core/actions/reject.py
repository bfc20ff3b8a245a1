"""Rejecting a held change or an offer, or dismissing a question, so that it is not proposed again."""

from collections.abc import Collection

from memory_core.actions import offers, review
from memory_core.base.errors import UsageError
from memory_core.changes.change import Unsaved
from memory_core.claude.workspace import Workspace
from memory_core.store.folder import Store
from memory_core.store.waiting import preview
from memory_core.store.waiting.review import drop


def reject(workspace: Workspace, item_id: str) -> list[str]:
    """`item_id` is one or more ids, or `all`. Returns the labels of what was rejected."""
    if offer := offers.find(workspace, item_id):
        offer.reject()
        return [offer.label]
    if item_id.lower() == "all" and not review.waiting(workspace) and offers.waiting(workspace):
        raise UsageError("Only offers wait, and `all` takes none of them. Reject each by its id.")
    return [label for held in review.pick(workspace, item_id) for label in _reject(held)]


def _reject(held: review.Held) -> list[str]:
    labels = {item.mark: item.subject.label for item in held.items}
    store = Store.of(held.workspace)
    with store.locked():
        # Nothing proposes a request again, so its words need not be kept.
        if not isinstance(held.item.subject, Unsaved):
            store.vetoes.update(lambda vetoes: vetoes.declining(labels))
        drop(store, labels)
        _overrule_preview(store, labels)
    return list(labels.values())


def _overrule_preview(store: Store, marks: Collection[str]) -> None:
    """A plan that the user handed us outweighs what they rejected before it, but not after."""
    record = preview.of(store.folder)
    last = record.load()
    if last.is_asked_for and any(change.mark("dream") in marks for change in last.proposal.changes):
        record.update(lambda each: each.but(is_asked_for=False))
