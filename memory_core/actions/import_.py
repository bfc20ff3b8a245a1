"""Merging a zip from another machine into this one's folders, each in one run that can be undone."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from memory_core.actions import everywhere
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
from memory_core.store import arriving, unpacking
from memory_core.store.arriving import Arrived
from memory_core.store.bundle import Packed, Parcel
from memory_core.store.folder import Store


@dataclass(frozen=True)
class Imported:
    arrived: Arrived
    # How many rules now wait in review.
    rules: int
    secrets: list[Notice]
    is_of_another_repository: bool


@dataclass(frozen=True)
class Delivery:
    visits: list[Visit[Imported]]
    is_of_all: bool
    # Folders of the zip that were not imported, and files in it that are no memories.
    unplaced: list[tuple[Packed, str]]
    left_out: list[Notice]


def import_(
    workspace: Workspace,
    path: Path,
    *,
    chosen: str = "",
    is_preview: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> Delivery:
    """One folder, or the `chosen` one of many, comes here. Otherwise each goes to its own project."""
    unpacked = unpacking.unpack(path)
    for parcel in unpacked.parcels:
        _require_readable_rules(workspace, parcel)
    if chosen or not unpacked.is_of_all:
        place = everywhere.place_of(workspace)
        imported = _import(workspace, place, _pick(unpacked.parcels, chosen), is_preview)
        return Delivery([Visit(place, imported)], False, [], unpacked.left_out)

    found = Counterparts(workspace).of([parcel.about for parcel in unpacked.parcels])
    visits = []
    unplaced = []
    for number, (parcel, counterpart) in enumerate(zip(unpacked.parcels, found, strict=True), 1):
        if isinstance(counterpart, str):
            unplaced.append((parcel.about, counterpart))
        elif workspace.location.reason == locate.NAMED and counterpart.folder.resolve() != workspace.folder.resolve():
            unplaced.append((parcel.about, "it is not the folder that you named"))
        else:
            progress(f"[{number}/{len(found)}] {counterpart.label}")
            visits.append(_visit(workspace, counterpart, parcel, is_preview))
    return Delivery(visits, True, unplaced, unpacked.left_out)


def _visit(here: Workspace, place: Place, parcel: Parcel, is_preview: bool) -> Visit[Imported]:
    return everywhere.attempt(place, lambda _: _import(everywhere.workspace_of(place, here), place, parcel, is_preview))


def _import(workspace: Workspace, place: Place, parcel: Parcel, is_preview: bool) -> Imported:
    workspace.require_memory_on()
    store = Store.of(workspace)
    snapshot = Snapshot(store.folder, parcel.notes)
    theirs = Side(snapshot, sides.as_received(parcel.about.lines, snapshot), frozenset(parcel.about.forgotten))
    if is_preview:
        arrived = arriving.rehearse(store, theirs, "import", workspace.session)
    else:
        arrived = arriving.arrive(store, theirs, "import", workspace.session)
    rules = []
    if parcel.rules:
        final = store.read().with_texts({write.name: write.after for write in arrived.merged.writes})
        here = {name: final.spellings[names.fold(name)] for name in parcel.notes if names.fold(name) in final.spellings}
        rules = carrying.imported(workspace, parcel.rules, here, is_dry=is_preview)
    found = {write.name: secrets.kind_in(write.after or "") for write in arrived.merged.writes}
    origin = everywhere.origin_of(place) if parcel.about.origin else ""
    return Imported(
        arrived,
        rules=len(rules),
        secrets=[Notice(what=name, why=kind) for name, kind in found.items() if kind],
        is_of_another_repository=origin not in {"", parcel.about.origin},
    )


def _pick(parcels: list[Parcel], chosen: str) -> Parcel:
    for parcel in parcels:
        if not chosen or names.fold(chosen) in {names.fold(parcel.about.name), names.fold(parcel.about.project)}:
            return parcel
    listed = ", ".join(parcel.about.name for parcel in parcels)
    raise UsageError(f"The zip holds no folder called {chosen}. It holds: {listed}.")


def _require_readable_rules(workspace: Workspace, parcel: Parcel) -> None:
    """Before any folder is changed, so that a damaged zip is refused whole."""
    try:
        if parcel.rules:
            carrying.imported(workspace, parcel.rules, {}, is_dry=True)
    except FolderError as error:
        raise FolderError(f"{error} Nothing was imported.") from None
