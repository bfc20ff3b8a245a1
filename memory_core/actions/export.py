"""Writing one folder, or every folder on the machine, to a zip that `import` can merge."""

import os
import re
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from memory_core.actions import everywhere
from memory_core.actions.everywhere import Visit
from memory_core.base import secrets
from memory_core.base.errors import FolderError, UsageError
from memory_core.base.files import flush_to_disk
from memory_core.changes.merge.lineage import file_of
from memory_core.changes.merge.sides import Side
from memory_core.changes.runs import Notice
from memory_core.claude.machine import Place
from memory_core.claude.workspace import Workspace
from memory_core.folder import names
from memory_core.rules import carrying
from memory_core.store import ancestry, bundle, unpacking
from memory_core.store.bundle import Packed, Parcel
from memory_core.store.folder import Store


@dataclass(frozen=True)
class Exported:
    parcel: Parcel
    memories: int
    # Files that are in the zip and hold a secret, or have a name that not every machine can take.
    secrets: list[Notice]
    awkward: list[Notice]
    left_out: list[Notice]


def would_overwrite(path: Path) -> bool:
    """An earlier export is replaced without a question."""
    with suppress(zipfile.BadZipFile, OSError, ValueError), zipfile.ZipFile(path) as archive:
        return bundle.MANIFEST not in archive.namelist()
    return path.is_file() and path.stat().st_size > 0


def export(workspace: Workspace, path: Path) -> list[Visit[Exported]]:
    place = everywhere.place_of(workspace)
    _require_fit(path, [place])
    if not place.folder.is_dir() or everywhere.is_empty(place):
        raise FolderError(f"There is no memory in {place.folder}, so there is nothing to export.")
    exported = _exported(place, "memory")
    _write(path, bundle.zipped([exported.parcel], is_of_all=False))
    return [Visit(place, exported)]


def export_all(workspace: Workspace, path: Path, progress: Callable[[str], None]) -> list[Visit[Exported]]:
    places = [place for place in everywhere.places(workspace) if not everywhere.is_empty(place)]
    _require_fit(path, places)
    # The other machine could not tell a moved repository's old folder from its new one.
    places = [place for place in places if not everywhere.successor(place)]
    directories = _directories(places)
    visits = []
    for number, place in enumerate(places, 1):
        progress(f"[{number}/{len(places)}] {place.label}")
        visits.append(everywhere.attempt(place, lambda place: _exported(place, directories[place])))
    parcels = [each.result.parcel for each in visits if each.result]
    if not parcels:
        raise FolderError(visits[0].error if visits else "There is no memory on this machine to export.")
    _write(path, bundle.zipped(parcels, is_of_all=True))
    return visits


def described(place: Place, name: str) -> Packed:
    """What another machine can know the project by."""
    about = Packed(name=name, agent=place.agent, scope=place.scope)
    if place.folder.parent.parent.name == "projects":
        about = about.model_copy(update={"slug": place.folder.parent.name})
    if place.project is None:
        return about
    facts = {"project": str(place.project), "origin": everywhere.origin_of(place)}
    with suppress(ValueError):
        facts["in_home"] = place.project.relative_to(Path.home().resolve()).as_posix()
    return about.model_copy(update=facts)


def _exported(place: Place, name: str) -> Exported:
    side = _noted(place)
    snapshot = side.snapshot
    notes = {file: note for file, note in snapshot.notes.items() if _can_travel(file)}
    about = described(place, name).model_copy(
        update={
            "lines": {key: line for key, line in sorted(side.lines.items()) if _can_travel(file_of(key))},
            "forgotten": tuple(sorted(filter(_can_travel, side.forgotten))),
            "mtimes_ns": {file: note.mtime_ns for file, note in notes.items()},
        }
    )
    left_out = [Notice(what=file, why=snapshot.skipped.get(file, "it is not Markdown")) for file in snapshot.others]
    left_out += [
        Notice(what=file, why="its name would read as a path") for file in snapshot.notes.keys() - notes.keys()
    ]
    return Exported(
        Parcel(about, notes, carrying.exported(place.folder)),
        memories=len(snapshot.memories.keys() & notes.keys()),
        secrets=[Notice(what=file, why=kind) for file, note in notes.items() if (kind := secrets.kind_in(note.text))],
        awkward=_awkward(list(notes)),
        left_out=sorted(left_out, key=lambda notice: notice.what),
    )


def _noted(place: Place) -> Side:
    """The next import needs to know which versions left here. Without that note it asks more, and loses nothing."""
    store = Store(place.folder, project=place.project)
    with ExitStack() as stack:
        may_write = place.is_checked_in is False
        try:
            if may_write:
                stack.enter_context(store.locked())
        except OSError:  # A read-only folder can still be exported.
            may_write = False
        known = ancestry.known(store, store.read())
        if may_write:
            ancestry.of(store).update(lambda _: known.ancestry)
    return known.side


def _can_travel(name: str) -> bool:
    return "\\" not in name and unpacking.is_inside(name)


def _awkward(files: list[str]) -> list[Notice]:
    found = []
    first: dict[str, str] = {}
    for file in files:
        twin = first.setdefault(names.fold(file), file)
        if twin != file:
            found.append(Notice(what=file, why=f"it differs from {twin} only by case, so only one of them arrives"))
        elif names.fault_on_some_platform(file):
            found.append(Notice(what=file, why="Windows cannot hold that name, so it does not arrive there"))
    return found


def _directories(places: list[Place]) -> dict[Place, str]:
    """A readable name for each, which no other shares."""
    found = {}
    taken = {bundle.MANIFEST}
    for place in places:
        words = [place.project.name if place.project else "", place.agent and f"subagent-{place.agent}"]
        wanted = "-".join(filter(None, words)) or place.folder.parent.name
        stem = re.sub(r"[^\w-]+", "-", wanted).strip("-")[-60:] or "memory"
        candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        found[place] = next(name for name in candidates if names.fold(name) not in taken)
        taken.add(names.fold(found[place]))
    return found


def _require_fit(path: Path, places: list[Place]) -> None:
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent} to write the zip in.")
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is not a file. Name the zip to write, such as memory.zip.")
    if any(path.resolve().is_relative_to(place.folder.resolve()) for place in places):
        raise UsageError("Write the zip outside the memory folder.")


def _write(path: Path, data: bytes) -> None:
    """Whole or not at all, and for its owner alone to read."""
    descriptor, part = tempfile.mkstemp(dir=path.parent, prefix=".dream-pass-", suffix=".part")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            flush_to_disk(file.fileno())
        os.replace(part, path)
    except OSError as error:
        raise FolderError(f"{path} could not be written ({error.strerror}), so nothing was exported.") from None
    finally:
        Path(part).unlink(missing_ok=True)
