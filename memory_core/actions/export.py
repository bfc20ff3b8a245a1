"""Writing one folder, or every folder on the machine, to a zip that `import` can merge."""

import os
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from memory_core.actions import everywhere
from memory_core.actions.everywhere import Visit
from memory_core.base import machine, secrets
from memory_core.base.errors import FolderError, UsageError
from memory_core.base.text import digest
from memory_core.changes import personal_file
from memory_core.changes.merge import sides
from memory_core.changes.merge.lineage import file_of
from memory_core.changes.merge.sides import Side
from memory_core.changes.runs import Notice
from memory_core.claude.machine import Place
from memory_core.claude.workspace import Workspace
from memory_core.folder import names
from memory_core.rules import carrying
from memory_core.store import archive, personal
from memory_core.store.commit import door
from memory_core.store.folder import Store
from memory_core.store.local import belonging
from memory_core.store.travel import ancestry, merge, unzipping, zipping
from memory_core.store.travel.zipping import FolderFacts, Manifest, Preference, ZippedFolder


@dataclass(frozen=True)
class Exported:
    zipped: ZippedFolder
    side: Side
    memories: int
    # What is in the zip and holds a secret, or has a name that not every machine can take.
    secrets: list[Notice]
    awkward: list[Notice]
    left_out: list[Notice]


@dataclass(frozen=True)
class Export:
    """All that is to go into the zip, so that the user can be asked before any of it is written."""

    path: Path
    manifest: Manifest
    visits: list[Visit[Exported]]
    # The personal file, if it could not be read.
    left_out: list[Notice]

    @property
    def folders(self) -> list[Exported]:
        return [each.result for each in self.visits if each.result]

    @property
    def secrets(self) -> list[Notice]:
        found = [notice for each in self.folders for notice in each.secrets]
        return found + _secrets_in(
            {"a promoted preference": "\n".join(each.words for each in self.manifest.preferences)}
        )

    @property
    def replaces_another_file(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size > 0 and unzipping.manifest_of(self.path) is None

    def what_it_replaces(self) -> str | None:
        """The export at its path, in words, unless that is only an older one of the same folders from this machine."""
        earlier = unzipping.manifest_of(self.path)
        if earlier is None:
            return None
        if not earlier.machine:
            return "an export that does not say which machine made it"
        if earlier.machine != self.manifest.machine:
            return "another machine's export"
        ours = {
            _place(folder): each.side for each in self.folders for folder in belonging.kin([each.side.snapshot.folder])
        }
        if earlier.is_of_all != self.manifest.is_of_all or any(each.place not in ours for each in earlier.folders):
            return "an export of other folders"
        for each in earlier.folders:
            if sides.is_wiped(ours[each.place], each.lines):
                return "an export from before the folder was wiped"
        return None

    def write(self) -> None:
        zipping.write(self.path, self.manifest, [each.zipped for each in self.folders])


def of_one(workspace: Workspace, path: Path) -> Export:
    place = everywhere.place_of(workspace)
    _require_fit(path, [place])
    if not place.folder.is_dir() or everywhere.is_empty(place):
        raise FolderError(f"There is no memory in {place.folder}, so there is nothing to export.")
    exported = _exported(workspace, place, "memory", "")
    manifest = Manifest(machine=machine.number(), folders=(exported.zipped.about,))
    return Export(path, manifest, [Visit(place, exported)], [])


def of_all(workspace: Workspace, path: Path, progress: Callable[[str], None]) -> Export:
    places = [place for place in everywhere.places(workspace) if not everywhere.is_empty(place)]
    _require_fit(path, places)
    # The other machine could not tell a moved repository's old folder from its new one.
    places = [place for place in places if not everywhere.successor(place)]
    homes = _directories(places)
    visits = []
    for number, place in enumerate(places, 1):
        progress(f"[{number}/{len(places)}] {place.label}")
        visits.append(
            everywhere.attempt(place, lambda place: _exported(workspace, place, homes[place], f"{homes[place]}/"))
        )
    folders = {each.place: each.result.zipped.about for each in visits if each.result}
    if not folders:
        raise FolderError(visits[0].error if visits else "There is no memory on this machine to export.")
    file = personal.path(workspace)
    try:
        preferences, left_out = _preferences(personal.read(file), folders), []
    except FolderError as error:
        preferences, left_out = (), [Notice(what="your promoted preferences", why=str(error).rstrip("."))]
    manifest = Manifest(
        is_of_all=True, machine=machine.number(), folders=tuple(folders.values()), preferences=preferences
    )
    return Export(path, manifest, visits, left_out)


def _preferences(text: str, folders: dict[Place, FolderFacts]) -> tuple[Preference, ...]:
    found = {item.id: Preference(words=item.words) for item in personal_file.items(text) if item.words}
    for place, about in folders.items():
        for memory, items in personal.by_memory(Store(place.folder), text).items():
            found |= {item.id: Preference(words=item.words, folder=about.name, memory=memory) for item in items}
    return tuple(found.values())


def _described(place: Place, name: str) -> FolderFacts:
    """What another machine can know the project by."""
    about = FolderFacts(name=name, place=_place(place.folder), agent=place.agent, scope=place.scope)
    if place.folder.parent.parent.name == "projects":
        about = about.but(slug=place.folder.parent.name)
    if place.project is None:
        return about
    facts = {"project": str(place.project), "origin": everywhere.origin_of(place)}
    with suppress(ValueError):
        facts["in_home"] = place.project.relative_to(Path.home().resolve()).as_posix()
    return about.but(**facts)


def _place(folder: Path) -> str:
    return digest(str(folder.resolve()))


def _exported(here: Workspace, place: Place, name: str, shown_in: str) -> Exported:
    """`name` is its directory in the zip, and `shown_in` what stands before a file's name in a notice."""
    store = Store.of(everywhere.workspace_of(place, here))
    whole = merge.as_other_folder(store, _noted(store, place))
    side, snapshot = whole.side, whole.side.snapshot
    notes = {file: note for file, note in snapshot.notes.items() if unzipping.can_name(file)}
    archived = list(filter(unzipping.can_hold, whole.archived))
    facts: dict[str, object] = {
        "lines": {key: lineage for key, lineage in sorted(side.lineages.items()) if unzipping.can_name(file_of(key))},
        "forgotten": tuple(sorted(filter(unzipping.can_name, side.forgotten))),
        "mtimes_ns": {file: note.mtime_ns for file, note in notes.items()},
    }
    if os.name == "posix":
        facts["modes"] = {file: note.mode for file, note in notes.items()}
        facts["directory_modes"] = {key: mode for key, mode in whole.directory_modes.items() if unzipping.can_name(key)}
    rules = carrying.exported(place.folder)
    texts = {shown_in + file: note.text for file, note in notes.items()}
    texts[f"a rule of {name}" if shown_in else "a rule"] = rules.decode() if rules else ""
    for each in archived:
        label = f"the archived {shown_in}{each.file}"
        texts[label] = "\n".join([texts.get(label, ""), each.text or "", each.entry])

    left_out = {file: snapshot.skipped.get(file, "it is not Markdown") for file in snapshot.others}
    left_out |= dict.fromkeys(snapshot.notes.keys() - notes.keys(), "its name would read as a path")
    for each in whole.archived:
        if not unzipping.can_hold(each):
            left_out[each.file] = "its copy in the archive is nothing that an import could restore"
    left_out |= {path.name: "that file of the archive is damaged" for path in archive.damaged(store)}
    return Exported(
        ZippedFolder(_described(place, name).but(**facts), notes, rules, archived),
        side,
        memories=len(snapshot.memories.keys() & notes.keys()),
        secrets=_secrets_in(texts),
        awkward=[Notice(what=shown_in + each.what, why=each.why) for each in _awkward(list(notes))],
        left_out=[Notice(what=shown_in + file, why=why) for file, why in sorted(left_out.items())],
    )


def _noted(store: Store, place: Place) -> Side:
    """The next import needs to know which versions left here. Without that note it asks more, and loses nothing."""
    with ExitStack() as stack:
        may_write = place.is_checked_in is False
        try:
            if may_write:
                stack.enter_context(store.locked())
        except OSError:  # A read-only folder can still be exported.
            may_write = False
        if may_write:
            door.look(store)
        side, noted = ancestry.up_to_date(store, store.read())
        if may_write:
            ancestry.of(store).update(lambda _: noted)
    return side


def _secrets_in(texts: dict[str, str]) -> list[Notice]:
    return [Notice(what=what, why=kind) for what, text in texts.items() if (kind := secrets.kind_in(text))]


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
    taken = {zipping.MANIFEST}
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
