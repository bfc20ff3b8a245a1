"""Rejecting a held change, or dismissing a question, so that it is not proposed again."""

from memory_core.actions import review
from memory_core.claude.workspace import Workspace
from memory_core.store.folder import Store
from memory_core.store.inbox import Waiting


def reject(workspace: Workspace, item_id: str) -> list[Waiting]:
    """`item_id` is an id, or `all`."""
    chosen = review.pick(workspace, item_id)
    for held in chosen:
        _reject(Store.of(held.workspace), held.item)
    return [held.item for held in chosen]


def _reject(store: Store, item: Waiting) -> None:
    with store.locked():
        store.vetoes.update(lambda vetoes: vetoes.declining({item.mark: item.subject.label}))
        store.inbox.update(lambda inbox: inbox.without({item.mark}))
