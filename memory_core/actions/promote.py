"""Putting a preference into the personal file, which Claude Code loads in every project, and taking it out."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from memory_core.actions import Done, naming
from memory_core.base.errors import FolderError, UsageError
from memory_core.base.secrets import mask
from memory_core.base.text import one_line
from memory_core.changes import personal_file, preference
from memory_core.changes.personal_file import Item
from memory_core.changes.runs import PersonalItem, Run
from memory_core.claude.workspace import Workspace
from memory_core.folder import names, resolve
from memory_core.rules import everywhere, following
from memory_core.rules.book import Rule
from memory_core.store import personal
from memory_core.store.folder import Store
from memory_core.store.local import seen


@dataclass(frozen=True)
class Promotion:
    """What the user is asked to agree to."""

    name: str
    words: str
    file: Path
    basis: str
    # What this takes the place of: the memory's earlier wording, and any line that the user chose.
    replaces: Sequence[Item]
    # The other lines on its subject, which it may contradict.
    rivals: Sequence[Item]
    doubts: Sequence[str]
    # Those that are on, and so could go with it.
    rules: Sequence[Rule]
    is_there_already: bool

    def replacing(self, line: Item) -> "Promotion":
        replaces = sorted({*self.replaces, line}, key=lambda item: item.place)
        return dataclasses.replace(self, replaces=replaces, rivals=[item for item in self.rivals if item != line])


def propose(workspace: Workspace, typed: str, text: str = "", replace: str = "") -> Promotion:
    """Nothing is written. `text` is the user's own wording, and `replace` the id or some words of a line to go."""
    store = Store.of(workspace)
    note = naming.in_folder(typed, store, store.read())
    traits = seen.of(store.folder).load().traits(note)
    own = wording = preference.of(note, workspace.top, traits)
    if text:
        wording = preference.typed(note, text, workspace.top, traits)
    if wording.fault:
        hint = "" if text or not note.is_personal else " To promote another wording, give it with --text."
        raise FolderError(f"{note.name} cannot be promoted: {wording.fault}.{hint}")

    file = personal.path(workspace)
    present = personal.read(file)
    same = personal_file.find(present, personal_file.id_of(wording.words))
    is_there = same is not None
    replaces = [] if is_there else list(personal.by_memory(store, present).get(note.name, []))
    if replace:
        chosen = personal_file.find(present, replace.lower()) or _item_with(replace, present, but=same)
        if chosen is None or chosen == same:
            raise UsageError(f"No other line of {file} has the words {one_line(mask(replace), 200)}.")
        replaces = sorted({*replaces, chosen}, key=lambda item: item.place)
    others = [item for item in personal_file.items(present) if item != same and item not in replaces]
    if not is_there and not replaces:
        personal.require_room(file, personal_file.with_item(present, personal_file.source_of(wording.words)))
    rules = [rule for rule in following.of_memory(store.folder, note.name) if rule.is_on]
    return Promotion(
        name=note.name,
        words=wording.words,
        file=file,
        basis=personal_file.id_of(own.words),
        replaces=replaces,
        rivals=preference.rivals(wording.words, others),
        doubts=wording.doubts,
        rules=rules,
        is_there_already=is_there,
    )


def promote(workspace: Workspace, agreed: Promotion, *, with_rules: bool = False) -> list[Done]:
    """Each line that it replaces is demoted first, in a run of its own. A line that is there already is no run."""
    if with_rules and not agreed.rules:
        raise UsageError(f"{agreed.name} has no rule that is switched on, so none can go with it.")
    store = Store.of(workspace)
    source = personal_file.source_of(agreed.words)
    item = PersonalItem(id=personal_file.id_of(agreed.words), file=str(agreed.file), source=source, basis=agreed.basis)
    runs = []
    with store.locked():
        if not agreed.is_there_already:
            rest = personal.read(agreed.file)
            for old in reversed(agreed.replaces):
                rest = personal_file.without_item(rest, old)
            personal.require_room(agreed.file, personal_file.with_item(rest, source))
        runs += [_take_out(workspace, store, old) for old in agreed.replaces]
        if not agreed.is_there_already:
            # Consent to a rule in every project was for the last promotion, not for this one.
            everywhere.withdraw(store.folder, agreed.name)
            run = Run(kind="promote", session=workspace.session)
            runs.append(personal.add(store, agreed.file, run, agreed.name, item))
        if with_rules:
            everywhere.carry(store.folder, agreed.name, agreed.words)
    return [Done(store.folder, run) for run in runs]


def demote(workspace: Workspace, typed: str) -> list[Done]:
    """By its memory, even one that has gone, or by some of its words, which works from any project."""
    store = Store.of(workspace)
    file = personal.path(workspace)
    text = personal.read(file)
    promoted = personal.by_memory(store, text)
    snapshot = store.read()
    archived = naming.gone(store, snapshot)
    labels = naming.labels_for([*snapshot.memories, *archived, *promoted], store, snapshot)
    fitting = resolve.match(typed, labels, store.folder).files
    found = [name for name in fitting if name in promoted] or resolve.files_called(typed, labels, store.folder)
    if not found and (item := _item_with(typed, text)):
        return [take_out(workspace, item)]
    if not fitting:
        near = resolve.did_you_mean(resolve.nearly(typed, {name: labels[name] for name in promoted}))
        raise UsageError(f"Nothing called {one_line(mask(typed), 200)} is promoted in {file}.{near}")

    name = resolve.only_one(typed, found or fitting)
    if name in promoted:
        return [_remove(workspace, name, item) for item in promoted[name]]
    note = snapshot.memories.get(name) or archived[name].note
    # The history may have been deleted, or the same words promoted from another project.
    same = personal_file.find(text, personal_file.id_of(preference.of(note, workspace.top).words))
    if same is None:
        raise UsageError(f"{name} is not promoted.")
    return [_remove(workspace, name, same)]


def demote_forgotten(workspace: Workspace, runs: Sequence[Run]) -> list[Done]:
    """When these saves deleted a promoted memory at the user's word, Claude must stop hearing it everywhere."""
    saves = [run for run in runs if run.kind == "save" and not run.by_claude]
    deleted = [changed.file for run in saves for changed in run.files if changed.action == "removed"]
    if not deleted:
        return []
    promoted = personal.promoted(workspace)
    return [_remove(workspace, name, item) for name in deleted for item in promoted.get(name, ())]


def take_out(workspace: Workspace, item: Item) -> Done:
    return Done(workspace.folder, _take_out(workspace, Store.of(workspace), item))


def _take_out(workspace: Workspace, store: Store, item: Item) -> Run:
    """Any line. One that came from another project, or from the user's hand, is filed under the file's own name."""
    file = personal.path(workspace)
    promoted = personal.by_memory(store, personal.read(file))
    name = next((name for name, own in promoted.items() if item.id in {each.id for each in own}), file.name)
    return personal.remove(store, file, Run(kind="demote", session=workspace.session), name, item.id)


def _remove(workspace: Workspace, name: str, item: Item) -> Done:
    run = Run(kind="demote", session=workspace.session)
    return Done(workspace.folder, personal.remove(Store.of(workspace), personal.path(workspace), run, name, item.id))


def _item_with(typed: str, text: str, but: Item | None = None) -> Item | None:
    wanted = names.fold(one_line(typed))
    found = [item for item in personal_file.items(text) if wanted and wanted in names.fold(one_line(item.words))]
    found = [item for item in found if item != but]
    if len(found) > 1:
        candidates = " or ".join(f'"{one_line(mask(item.words), 60)}"' for item in found[:8])
        raise UsageError(f"{typed} could be {candidates}.")
    return next(iter(found), None)
