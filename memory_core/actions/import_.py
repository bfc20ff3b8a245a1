"""Merging a zip from another machine into this one's folders, each in one run that can be undone."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from memory_core.actions import everywhere, imported_preferences
from memory_core.actions.counterparts import Counterparts
from memory_core.actions.everywhere import Visit
from memory_core.base import secrets
from memory_core.base.errors import FolderError, UsageError
from memory_core.changes.merge import sides
from memory_core.changes.merge.sides import Side
from memory_core.changes.runs import Notice
from memory_core.claude import locate
from memory_core.claude.machine import Place
from memory_core.claude.workspace import Workspace
from memory_core.folder import names
from memory_core.folder.snapshot import Snapshot
from memory_core.rules import carrying
from memory_core.store.folder import Store
from memory_core.store.travel import merge, unzipping
from memory_core.store.travel.merge import OtherFolder, Outcome
from memory_core.store.travel.zipping import FolderFacts, ZippedFolder


@dataclass(frozen=True)
class Imported:
    outcome: Outcome
    # How many rules now wait in review.
    rules: int
    secrets: list[Notice]
    is_of_another_repository: bool


@dataclass(frozen=True)
class Import:
    visits: list[Visit[Imported]]
    is_of_all: bool
    # Folders of the zip that were not imported, and files in it that are no memories.
    unplaced: list[tuple[FolderFacts, str]]
    left_out: list[Notice]
    # How many promoted preferences now wait in review.
    preferences: int = 0


def import_(
    workspace: Workspace,
    path: Path,
    *,
    chosen: str = "",
    is_preview: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> Import:
    """One folder, or the `chosen` one of many, comes here. Otherwise each goes to its own project."""
    unzipped = unzipping.read(path)
    for zipped in unzipped.folders:
        _require_readable_rules(workspace, zipped)
    if chosen or not unzipped.is_of_all:
        place = everywhere.place_of(workspace)
        zipped = _pick(unzipped.folders, chosen)
        imported = _import(workspace, place, zipped, is_preview)
        own = [each for each in unzipped.preferences if each.folder == zipped.about.name]
        offered, refused = imported_preferences.receive(
            workspace, own, {zipped.about.name: place.folder}, is_preview=is_preview
        )
        return Import([Visit(place, imported)], False, [], [*unzipped.left_out, *refused], offered)

    found = Counterparts(workspace).of([zipped.about for zipped in unzipped.folders])
    visits = []
    unplaced = []
    for number, (zipped, counterpart) in enumerate(zip(unzipped.folders, found, strict=True), 1):
        if isinstance(counterpart, str):
            unplaced.append((zipped.about, counterpart))
        elif workspace.location.reason == locate.NAMED and counterpart.folder.resolve() != workspace.folder.resolve():
            unplaced.append((zipped.about, "it is not the folder that you named"))
        else:
            progress(f"[{number}/{len(found)}] {counterpart.label}")
            visits.append(_visit(workspace, counterpart, zipped, is_preview))
    homes = {zipped.about.name: place for zipped, place in zip(unzipped.folders, found, strict=True)}
    folders = {name: place.folder for name, place in homes.items() if isinstance(place, Place)}
    offered, refused = imported_preferences.receive(workspace, unzipped.preferences, folders, is_preview=is_preview)
    return Import(visits, True, unplaced, [*unzipped.left_out, *refused], offered)


def _visit(here: Workspace, place: Place, zipped: ZippedFolder, is_preview: bool) -> Visit[Imported]:
    return everywhere.attempt(place, lambda _: _import(everywhere.workspace_of(place, here), place, zipped, is_preview))


def _import(workspace: Workspace, place: Place, zipped: ZippedFolder, is_preview: bool) -> Imported:
    workspace.require_memory_on()
    store = Store.of(workspace)
    snapshot = Snapshot(store.folder, zipped.notes)
    side = Side(snapshot, sides.as_received(zipped.about.lines, snapshot), frozenset(zipped.about.forgotten))
    theirs = OtherFolder(side, zipped.archived, zipped.about.directory_modes)
    if is_preview:
        outcome = merge.preview(store, theirs, "import", workspace.session)
    else:
        outcome = merge.make(store, theirs, "import", workspace.session)
    rules = []
    if zipped.rules:
        final = store.read().with_texts({write.name: write.after for write in outcome.merged.writes})
        here = {name: final.spellings[names.fold(name)] for name in zipped.notes if names.fold(name) in final.spellings}
        rules = carrying.imported(workspace, zipped.rules, here, is_dry=is_preview)
    found = {write.name: secrets.kind_in(write.after or "") for write in outcome.merged.writes}
    found |= {f"the archived {each.file}": kind for each in outcome.archived if (kind := secrets.kind_in(each.words))}
    origin = everywhere.origin_of(place) if zipped.about.origin else ""
    return Imported(
        outcome,
        rules=len(rules),
        secrets=[Notice(what=name, why=kind) for name, kind in found.items() if kind],
        is_of_another_repository=origin not in {"", zipped.about.origin},
    )


def _pick(folders: list[ZippedFolder], chosen: str) -> ZippedFolder:
    for zipped in folders:
        if not chosen or names.fold(chosen) in {names.fold(zipped.about.name), names.fold(zipped.about.project)}:
            return zipped
    listed = ", ".join(zipped.about.name for zipped in folders)
    raise UsageError(f"The zip holds no folder called {chosen}. It holds: {listed}.")


def _require_readable_rules(workspace: Workspace, zipped: ZippedFolder) -> None:
    """Before any folder is changed, so that a damaged zip is refused whole."""
    try:
        if zipped.rules:
            carrying.imported(workspace, zipped.rules, {}, is_dry=True)
    except FolderError as error:
        raise FolderError(f"{error} Nothing was imported.") from None
