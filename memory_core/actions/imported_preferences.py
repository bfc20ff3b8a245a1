"""The promoted preferences in a zip. Consent given on another machine does not hold here, so each is an offer."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from memory_core.actions import Done
from memory_core.actions.offers import Offer
from memory_core.base.errors import UsageError
from memory_core.base.secrets import mask
from memory_core.changes import personal_file, preference
from memory_core.changes.forgotten import Forgotten
from memory_core.changes.runs import Notice, PersonalItem, Run
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Note
from memory_core.store import personal
from memory_core.store.folder import Store
from memory_core.store.travel import preferences
from memory_core.store.travel.preferences import ImportedPreferences, Offered

if TYPE_CHECKING:
    from memory_core.store.travel.zipping import Preference


def receive(
    workspace: Workspace, some: Iterable["Preference"], folders: Mapping[str, Path], *, is_preview: bool
) -> tuple[int, list[Notice]]:
    """How many now wait, and those that were refused. `folders` has the place here of each folder of the zip."""
    new: dict[str, Offered] = {}
    refused = []
    for number, each in enumerate(some):
        if number == personal_file.MAX_ITEMS:
            refused.append(Notice(what="the last promoted preferences", why="the personal file could not hold them"))
            break
        folder, wording = folders.get(each.folder), _checked(each.words)
        memory = each.memory if folder else ""
        offered = Offered(id=personal_file.id_of(wording.words), words=wording.words, folder=folder, memory=memory)
        if why := wording.fault or _why_forgotten(workspace, offered):
            refused.append(Notice(what="a promoted preference", why=why))
        elif not _is_settled(workspace, offered):
            new[offered.id] = offered

    def add(old: ImportedPreferences) -> ImportedPreferences:
        waiting = {each.id: each for each in old.waiting} | new
        return old.but(waiting=tuple(waiting.values()))

    if new and not is_preview:
        preferences.record().update(add)
    return len(new), refused


def offers(workspace: Workspace) -> list[Offer]:
    waiting = [each for each in preferences.record().load().waiting if each.id == personal_file.id_of(each.words)]
    return [
        _offer(workspace, each)
        for each in waiting
        if not _is_settled(workspace, each) and not _why_forgotten(workspace, each)
    ]


def _offer(workspace: Workspace, offered: Offered) -> Offer:
    file = personal.path(workspace)
    rivals = preference.rivals(offered.words, personal_file.items(personal.read(file)))
    lines = [
        f'"{offered.words}"',
        "You promoted it on the machine that an import came from.",
        f"Accepting puts these words into {file}, which Claude Code loads in every project.",
        *_checked(offered.words).doubts,
        *(f'They may contradict "{mask(rival.words)}". `demote` takes that line out.' for rival in rivals),
    ]
    return Offer(
        f"i{offered.id[:5]}",
        f"promote {offered.memory or 'a preference'}, as on the other machine",
        lines,
        accept=partial(_accept, workspace, offered),
        reject=partial(_note_answer, offered),
        accepted="Claude Code loads it in every project, from the next conversation on.",
    )


def _accept(workspace: Workspace, offered: Offered) -> list[Done]:
    """It is recorded in its memory's folder, so that it follows that memory as a line promoted here would."""
    file = personal.path(workspace)
    store, name = Store.of(workspace), file.name
    if offered.folder and offered.memory in Store(offered.folder).read().memories:
        store, name = Store(offered.folder), offered.memory
    item = PersonalItem(id=offered.id, file=str(file), source=personal_file.source_of(offered.words))
    run = personal.add(store, file, Run(kind="promote", session=workspace.session), name, item)
    _note_answer(offered)
    return [Done(store.folder, run)]


def _note_answer(offered: Offered) -> None:
    def without(old: ImportedPreferences) -> ImportedPreferences:
        waiting = tuple(each for each in old.waiting if each.id != offered.id)
        return ImportedPreferences(waiting=waiting, answered=old.answered | {offered.id})

    preferences.record().update(without)


def _checked(words: str) -> preference.Wording:
    """As if the user had typed it after `promote --text`."""
    try:
        return preference.typed(Note("", ""), words, None)
    except UsageError:
        return preference.Wording(fault="it is too long")


def _is_settled(workspace: Workspace, offered: Offered) -> bool:
    here = {personal_file.id_of(item.words) for item in personal_file.items(personal.read(personal.path(workspace)))}
    return offered.id in here | preferences.record().load().answered


def _why_forgotten(workspace: Workspace, offered: Offered) -> str:
    store = Store(offered.folder or workspace.folder)
    stones = store.vetoes.load().forgotten
    is_forgotten = stones and Forgotten(stones, store.read()).in_text(offered.words) == "same"
    return "you had it forgotten here" if is_forgotten else ""
