"""Checks on the files that a change touches: their names, their state, and who relies on them."""

import re

from memory_core.changes.checks.case import Case, is_pinned
from memory_core.folder import names
from memory_core.folder.snapshot import Snapshot


def targets_index(case: Case) -> str | None:
    if case.is_claudes or case.change.kind == "index_edited":
        return None
    for name in case.change.files:
        if names.fold(name) == names.fold(names.INDEX) or name in case.snapshot.indexes:
            return f"{name} is an index, which only code edits"
    return None


def has_bad_name(case: Case) -> str | None:
    for name in case.created:
        taken = case.snapshot.spellings.get(names.fold(name))
        if taken == name:
            continue
        if taken:
            return f"{name} differs from {taken} only by case"
        if case.is_claudes:
            fault = _fault_of_claudes_name(name, case.snapshot)
        else:
            fault = _fault_of_models_name(name, case.snapshot)
        if fault:
            return fault
    return None


def exists(case: Case) -> str | None:
    for name in case.created:
        if names.fold(name) in case.snapshot.spellings:
            return f"{name} already exists"
    return None


def is_no_split(case: Case) -> str | None:
    pieces = [names.fold(piece.file) for piece in case.change.pieces]
    if case.change.kind == "split" and (len(pieces) < 2 or len(set(pieces)) < len(pieces)):
        return "a split needs two or more pieces, each with a name of its own"
    return None


def shares_a_file(case: Case) -> str | None:
    for other in case.clashing:
        theirs = set(map(names.fold, other.files))
        shared = next(name for name in case.change.files if names.fold(name) in theirs)
        return f"the plan changes {shared} twice"
    return None


def lacks_a_file(case: Case) -> str | None:
    may_be_any_note = case.context.author in {"claude", "import"} or case.change.kind == "index_edited"
    present = case.snapshot.notes if may_be_any_note else case.snapshot.memories
    for name in case.needed:
        if name in case.snapshot.skipped:
            return f"{name} is left alone because {case.snapshot.skipped[name]}"
        if name in case.change.bases and name not in case.snapshot.notes:
            return f"{name} is gone"
        if name not in present:
            return f"there is no memory called {name}"
    return None


def is_locked(case: Case) -> str | None:
    for note in case.parts:
        if note.is_locked and case.change.kind != "indexed":
            return f"{note.name} is locked"
    return None


def meets_conflict_markers(case: Case) -> str | None:
    """Only Claude, whom the user can ask to, resolves a conflict."""
    if case.is_claudes:
        return None
    for note in case.parts:
        if note.has_conflict_markers:
            return f"{note.name} has git conflict markers, and is left alone until they are resolved"
    is_about_entries = case.change.departing or case.change.kind == "indexed"
    for name, note in case.snapshot.indexes.items() if is_about_entries else ():
        if note.has_conflict_markers and not case.known.targets(name).isdisjoint(case.needed):
            return f"{name} lists it and has git conflict markers, so its entry cannot be changed"
    return None


def is_unseen(case: Case) -> str | None:
    if case.change.kind == "index_edited":  # That its text occurs once is all that it relies on.
        return None
    for note in case.parts:
        if note.name not in case.change.bases and case.change.kind != "indexed":
            return f"the model was not shown {note.name}"
        if case.change.bases.get(note.name, note.digest) != note.digest:
            return f"{note.name} has changed since it was read"
    return None


def is_seen_only_in_part(case: Case) -> str | None:
    if case.change.file in case.context.shown_in_part and case.change.content is not None:
        return f"{case.change.file} is too long to be written whole, so it can only be edited"
    return None


def is_relied_on(case: Case) -> str | None:
    if case.change.kind == "split" and is_pinned(case.parts[0]):
        return f"{case.change.file} is pinned"
    for name in case.change.departing:
        if is_pinned(case.snapshot.notes[name]):
            return f"{name} is pinned"
        named = re.compile(rf"(?<![\w.-]){re.escape(names.base(name))}(?!\w)", re.IGNORECASE | re.ASCII)
        for label, text in case.context.instructions.items():
            if named.search(text):
                return f"{label} names {name}"
    return None


def strands_a_locked_link(case: Case) -> str | None:
    for name, note in case.snapshot.memories.items() if case.change.moves else ():
        if note.is_locked and not case.known.targets(name).isdisjoint(case.change.moves):
            return f"{name} links to it and is locked, so the link could not follow"
    return None


def _fault_of_models_name(name: str, snapshot: Snapshot) -> str | None:
    if names.directory(name) in snapshot.subfolders:
        name = names.base(name)
    if name.isascii() or all(each.isascii() for each in snapshot.memories):
        return names.fault_of_new(name)
    # Its owner names files in another script, so a letter of any script is as good as one of ASCII.
    return names.fault_of_new(re.sub(r"[^\W\x00-\x7f]", "z", name)) or names.fault_on_some_platform(name)


def _fault_of_claudes_name(name: str, snapshot: Snapshot) -> str | None:
    if name != names.INDEX and names.fold(name) == names.fold(names.INDEX):
        return f"the index is spelt {names.INDEX}"
    subfolders = {names.fold(subfolder): subfolder for subfolder in snapshot.subfolders}
    if names.fold(name) in subfolders:
        return f"{name} is a folder"
    parent = name
    while parent := names.directory(parent):
        if names.fold(parent) in snapshot.spellings:
            return f"{parent} is a file or a symbolic link, not a folder"
        if subfolders.get(names.fold(parent), parent) != parent:
            return f"{parent} differs from {subfolders[names.fold(parent)]} only by case"
    return names.fault_on_some_platform(name)
