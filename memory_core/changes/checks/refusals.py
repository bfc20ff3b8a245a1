"""Changes that are never applied."""

import re

from memory_core.base import limits, secrets
from memory_core.base.text import new_lines, one_line, plain, size
from memory_core.changes import wording
from memory_core.changes.checks import placeholders
from memory_core.changes.checks.case import Case, Checks
from memory_core.folder import links, names
from memory_core.folder.snapshot import Snapshot

_ROOM_FOR_STAMP = 1_000


def _targets_index(case: Case) -> str | None:
    if case.is_claudes or case.change.kind == "index_edited":
        return None
    for name in case.change.files:
        if names.fold(name) == names.fold(names.INDEX) or name in case.snapshot.indexes:
            return f"{name} is an index, which only code edits"
    return None


def _has_bad_name(case: Case) -> str | None:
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


def _exists(case: Case) -> str | None:
    for name in case.created:
        if names.fold(name) in case.snapshot.spellings:
            return f"{name} already exists"
    return None


def _is_no_split(case: Case) -> str | None:
    pieces = [names.fold(piece.file) for piece in case.change.pieces]
    if case.change.kind == "split" and (len(pieces) < 2 or len(set(pieces)) < len(pieces)):
        return "a split needs two or more pieces, each with a name of its own"
    return None


def _shares_a_file(case: Case) -> str | None:
    for rival in case.rivals:
        theirs = set(map(names.fold, rival.files))
        shared = next(name for name in case.change.files if names.fold(name) in theirs)
        return f"the plan changes {shared} twice"
    return None


def _lacks_a_file(case: Case) -> str | None:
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


def _is_locked(case: Case) -> str | None:
    for note in case.parts:
        if note.is_locked and case.change.kind != "indexed":
            return f"{note.name} is locked"
    return None


def _meets_conflict_markers(case: Case) -> str | None:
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


def _is_unseen(case: Case) -> str | None:
    if case.change.kind == "index_edited":  # That its text occurs once is all that it relies on.
        return None
    for note in case.parts:
        if note.name not in case.change.bases and case.change.kind != "indexed":
            return f"the model was not shown {note.name}"
        if case.change.bases.get(note.name, note.digest) != note.digest:
            return f"{note.name} has changed since it was read"
    return None


def _has_a_secret(case: Case) -> str | None:
    change = case.change
    if case.is_claudes:  # It hands over the whole file, with any secret that the owner keeps there.
        text = "\n".join([*case.new_lines, *case.created])
    else:
        text = "\n".join([change.new_text, *change.files, case.entry_words, *(edit.old for edit in change.edits)])
    if secrets.MASK in text:
        return "it would write our mask in place of a secret"
    kind = secrets.kind_in(text)
    return f"it holds {kind}" if kind else None


def _has_bad_edit(case: Case) -> str | None:
    try:
        kind = secrets.kind_in(case.result_text)
    except wording.EditError as error:
        return str(error)
    # Edits can piece a secret together. One that the owner put there is not ours to object to.
    if kind and not any(secrets.kind_in(part.text) for part in case.parts):
        return f"it holds {kind}"
    return None


def _has_bad_content(case: Case) -> str | None:
    for note in case.results:
        if not note.is_index and not note.body.strip("\ufeff \t\r\n"):
            return "its content is empty"
        is_text = "\0" not in note.text and ("\n" in note.text or "\r" not in note.text)
        if size(note.text) > limits.FILE_BYTES - _ROOM_FOR_STAMP or not is_text:
            return "its content is over 1 MB, or is not text"
    return None


def _abridges(case: Case) -> str | None:
    if not case.parts:
        return None
    earlier = "\n".join(part.text for part in case.parts)
    found = [words for words in map(placeholders.placeholder_in, case.new_lines) if words and words not in earlier]
    ellipses = [line for line in case.new_lines if placeholders.is_ellipsis(line)]
    # In a code block, or where no line has gone, an ellipsis is ordinary writing.
    if ellipses and new_lines(earlier, [case.result_text]):
        prose = re.sub(links.FENCE, "", plain(case.result_text), flags=re.MULTILINE)
        found += [line for line in ellipses if line in map(str.rstrip, prose.splitlines())]
    if not found:
        return None
    return f"it says “{one_line(found[0], 60)}” in place of text; write the text out, or edit only what changes"


def _was_declined(case: Case) -> str | None:
    """Claude writes while the user watches, and often because they have just asked it to."""
    if not case.is_claudes and case.change.mark(case.context.author) in case.context.vetoes.declined:
        return "you rejected or undid this change before"
    return None


def _was_forgotten(case: Case) -> str | None:
    return "you had this forgotten, and have not said it since" if case.likeness_to_forgotten == "same" else None


CHECKS: Checks = (
    (_targets_index, ""),
    (_has_bad_name, "mend"),
    (_exists, "show"),
    (_is_no_split, "mend"),
    (_shares_a_file, "mend"),
    (_lacks_a_file, ""),
    (_is_locked, ""),
    (_meets_conflict_markers, ""),
    (_is_unseen, "show"),
    (_has_a_secret, ""),
    (_has_bad_edit, "mend"),
    (_has_bad_content, ""),
    (_abridges, "mend"),
    (_was_declined, ""),
    (_was_forgotten, ""),
)
# An imported file is the user's own, and its name and text were checked as it arrived.
FOR_IMPORTS: Checks = ((_exists, ""), (_lacks_a_file, ""), (_is_locked, ""), (_is_unseen, ""))
