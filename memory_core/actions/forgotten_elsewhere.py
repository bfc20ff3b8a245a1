"""What the user forgot on another machine, and this one still has copies of.

Neither a zip nor a synced file may destroy text by itself, so each is an offer in `review`.
"""

from functools import partial

from memory_core.actions import Done, forget
from memory_core.actions.offers import Offer
from memory_core.base import notices
from memory_core.base.errors import UsageError
from memory_core.base.text import digest
from memory_core.claude.workspace import Workspace
from memory_core.store.folder import Store
from memory_core.store.runs.history import is_from_elsewhere
from memory_core.store.travel import ancestry


def offers(workspace: Workspace) -> list[Offer]:
    store = Store.of(workspace)
    names = _not_forgotten_here(store)
    declined = store.vetoes.load().declined if names else {}
    return [
        _offer(workspace, name) for name in sorted(names) if _mark(name) not in declined and _is_kept(workspace, name)
    ]


def _not_forgotten_here(store: Store) -> set[str]:
    """An import tells of them, and so does a history that is synced."""
    forgets = [past for past in store.history if past.run.kind == "forget"]
    synced = [past for past in forgets if is_from_elsewhere(past.run.id)]
    own = [past for past in forgets if past not in synced]
    elsewhere = ancestry.forgotten_in(synced) | ancestry.of(store).load().forgotten_elsewhere
    return elsewhere - ancestry.forgotten_in(own)


def _is_kept(workspace: Workspace, name: str) -> bool:
    """One that is still in the folder has been changed here, or written anew."""
    try:
        return not (workspace.folder / name).exists() and forget.target(workspace, name) == name
    except UsageError:
        return False


def _offer(workspace: Workspace, name: str) -> Offer:
    lines = [
        f"You forgot {name} on another machine, and this one still has copies of it.",
        "Accepting erases them from the archive, the backups and the recorded turns. This cannot be undone.",
        *forget.warnings(workspace, name),
    ]
    label = f"forget {name} here too"
    accept, reject = partial(_forget, workspace, name), partial(_decline, workspace, name, label)
    return Offer(f"m{_mark(name)[:5]}", label, lines, accept, reject)


def _forget(workspace: Workspace, name: str) -> list[Done]:
    forgotten = forget.forget(workspace, name)
    for notice in forgotten.notices:
        notices.tell(notice)
    return [forgotten.done]


def _decline(workspace: Workspace, name: str, label: str) -> None:
    store = Store.of(workspace)
    with store.locked():
        store.vetoes.update(lambda vetoes: vetoes.declining({_mark(name): label}))


def _mark(name: str) -> str:
    return digest(f"forgotten elsewhere {name}")
