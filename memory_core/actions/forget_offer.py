"""After "forget that": the text has left the folder, and one yes erases the copies that `undo` would need."""

from collections.abc import Iterator
from functools import partial

from memory_core.actions import Done, forget
from memory_core.actions.offers import Offer
from memory_core.base import notices
from memory_core.base.text import new_lines
from memory_core.changes.forgotten import statements_of
from memory_core.changes.runs import Run
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Note
from memory_core.store.commit import door
from memory_core.store.erasing import memory
from memory_core.store.erasing.owed import Owed, offer_id
from memory_core.store.folder import Store


def offers(workspace: Workspace) -> list[Offer]:
    return [offer for each in workspace.both() for offer in _offers(each)]


def _offers(workspace: Workspace) -> Iterator[Offer]:
    store = Store.of(workspace)
    owed = Owed(store.folder, "spoken")
    unmatched = owed.marks()
    for past in store.history if unmatched else ():
        marks = owed.marks_of(past.run)
        if marks and not past.is_undone and (gone := _taken_out(store, past.run)):
            yield _offer(workspace, past.run, gone)
        else:
            owed.drop(marks)
        unmatched -= marks
        if not unmatched:
            return
    if unmatched:  # Those of held changes that have been rejected.
        owed.drop(unmatched - {item.mark for item in store.inbox.load().items})


def _offer(workspace: Workspace, run: Run, gone: list[Note]) -> Offer:
    folder = workspace.folder
    what = [f"what was taken out of {each.name}" if (folder / each.name).exists() else each.name for each in gone]
    lines = [
        "You asked Claude to forget it. It has left the folder, and copies remain in our backups and records.",
        "Accept to erase them, with any memory that had been merged into it. This cannot be undone.",
    ]
    owed = Owed(folder, "spoken")
    label = f"erase the copies of {', '.join(what)}"
    return Offer(offer_id(run), label, lines, partial(_erase, workspace, run), lambda: owed.drop(owed.marks_of(run)))


def _taken_out(store: Store, run: Run) -> list[Note]:
    """Each memory that the run deleted, and the lines that it took from each other file. Not what is back."""
    actions = {"removed", "rewritten"}
    if all(each.action != "removed" for each in run.files):  # An entry that went with its memory is erased with it.
        actions.add("index")
    changes = [each for each in run.files if each.removed and each.action in actions]
    copies = store.history.copies(run, {each.file for each in changes})
    present = store.read()
    gone = []
    for changed in changes:
        before = Note(changed.file, copies.get(("before", changed.file), ""))
        now = present.notes.get(changed.file)
        if now is None and changed.action == "removed":
            gone.append(before)
            continue
        kept = [Note(changed.file, copies.get(("after", changed.file), "")), *filter(None, [now])]
        lines = new_lines(statements_of(before), [statements_of(each) for each in kept])
        gone.append(Note(changed.file, "\n".join(lines)))
    return [note for note in gone if note.text.strip()]


def _erase(workspace: Workspace, run: Run) -> list[Done]:

    store = Store.of(workspace)
    deleted = {each.file for each in run.files if each.action == "removed"}
    results = []
    with store.locked():
        door.look(store)
        for note in _taken_out(store, run):
            snapshot = store.read()
            if note.name in deleted and note.name not in snapshot.notes:
                reach = memory.reach_of(store, note.name, snapshot, note.saved)
            else:
                reach = memory.reach_of_lines(store, note, snapshot)
            results.append(forget.erase(workspace, store, reach))
    for notice in (notice for each in results for notice in each.notices):
        notices.tell(notice)
    if all(each.is_whole for each in results):
        owed = Owed(store.folder, "spoken")
        owed.drop(owed.marks_of(run))
    return [each.done for each in results[-1:]]
