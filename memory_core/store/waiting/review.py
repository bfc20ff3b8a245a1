"""The one way into review, and the one way out of it for an item that was not accepted.

An item from an import or a move may be all that is left of its text, so the archive takes that before the item goes.
"""

from collections.abc import Collection, Sequence

from memory_core.base import sentences
from memory_core.changes.archiving import Archived
from memory_core.changes.change import Change
from memory_core.changes.forgotten import Forgotten
from memory_core.folder.names import INDEX
from memory_core.store import archive
from memory_core.store.folder import Store
from memory_core.store.waiting.inbox import Waiting


def put(store: Store, items: Sequence[Waiting], instead_of: Collection[str] = ()) -> None:
    """`instead_of` are the marks of the items that these make outdated."""
    with store.locked():
        drop(store, set(instead_of) - {item.mark for item in items})
        if items:
            store.inbox.update(lambda inbox: inbox.adding(items))


def drop(store: Store, marks: Collection[str]) -> None:
    with store.locked():
        leaving = [item for item in store.inbox.load().items if item.mark in marks]
        if leaving:
            _archive([item.subject for item in leaving if item.author == "import"], store)
            store.inbox.update(lambda inbox: inbox.without(marks))


def _archive(subjects: Sequence[object], store: Store) -> None:
    changes = [each for each in subjects if isinstance(each, Change) and (each.content or each.hook)]
    if not changes:
        return
    here = store.read()
    forgotten = Forgotten(store.vetoes.load().forgotten, here)
    there_already = {each.id for each in archive.listed(store)}
    copies = [_copy_of(change, forgotten) for change in changes]
    wanted = [each for each in copies if each.note.body.strip() and not each.is_back_in(here)]
    archive.add(store, [each for each in wanted if each.id not in there_already])


def _copy_of(change: Change, forgotten: Forgotten) -> Archived:
    why = "the other version, which was not accepted in review"
    if change.content is None:
        entry = f"- [{change.title}]({change.file}) — {change.hook}\n"
        return Archived(file=change.file, entry=_without(forgotten, entry), index=INDEX, why=why)
    return Archived(file=change.file, text=_without(forgotten, change.content), why=why, mode=change.mode)


def _without(forgotten: Forgotten, text: str) -> str:
    """It may have waited because a sentence resembles something forgotten, and the user has not said otherwise."""
    return sentences.without(text, lambda sentence: bool(forgotten.in_text(sentence)))
