"""Changes that are never applied."""

import posixpath

from memory_core.base import limits, secrets
from memory_core.base.text import size
from memory_core.changes import wording
from memory_core.changes.checks.case import Case, Rules
from memory_core.folder import names

_ROOM_FOR_STAMP = 1_000


def _targets_index(case: Case) -> str | None:
    for name in case.change.files:
        if names.fold(name) == names.fold(names.INDEX) or name in case.snapshot.indexes:
            return f"{name} is an index, which only code edits"
    return None


def _has_bad_name(case: Case) -> str | None:
    if not case.is_creating:
        return None
    name = case.change.file
    taken = case.snapshot.spellings.get(names.fold(name))
    if taken:
        return None if taken == name else f"{name} differs from {taken} only by case"
    # A renamed file stays in its subfolder, where its relative links hold.
    home = posixpath.dirname(case.change.sources[0]) if case.change.kind == "renamed" else ""
    return names.fault_of_new(name.removeprefix(f"{home}/") if home else name)


def _exists(case: Case) -> str | None:
    is_taken = case.is_creating and names.fold(case.change.file) in case.snapshot.spellings
    return f"{case.change.file} already exists" if is_taken else None


def _shares_a_file(case: Case) -> str | None:
    shared = [name for name in case.change.files if case.uses[names.fold(name)] > 1]
    return f"the plan changes {shared[0]} twice" if shared else None


def _lacks_a_file(case: Case) -> str | None:
    for name in case.needed:
        if name in case.snapshot.skipped:
            return f"{name} is left alone because {case.snapshot.skipped[name]}"
        if name not in case.snapshot.memories:
            is_gone = name in case.change.bases and name not in case.snapshot.notes
            return f"{name} is gone" if is_gone else f"there is no memory called {name}"
    return None


def _is_locked(case: Case) -> str | None:
    locked = [note.name for note in case.parts if note.is_locked and case.change.kind != "indexed"]
    return f"{locked[0]} is locked" if locked else None


def _is_unseen(case: Case) -> str | None:
    for note in case.parts:
        if note.name not in case.change.bases and case.change.kind != "indexed":
            return f"the model was not shown {note.name}"
        if case.change.bases.get(note.name, note.digest) != note.digest:
            return f"{note.name} has changed since it was read"
    return None


def _holds_a_secret(case: Case) -> str | None:
    change = case.change
    text = "\n".join([change.new_text, change.file, change.title, change.hook, *(edit.old for edit in change.edits)])
    if secrets.MASK in text:
        return "it would write our mask in place of a secret"
    return f"it holds {kind}" if (kind := secrets.kind_in(text)) else None


def _has_bad_edit(case: Case) -> str | None:
    try:
        kind = secrets.kind_in(case.result.text)
    except wording.EditError as error:
        return str(error)
    # Edits can piece a secret together. One that the owner put there is not ours to object to.
    return f"it holds {kind}" if kind and not any(secrets.kind_in(part.text) for part in case.parts) else None


def _has_bad_content(case: Case) -> str | None:
    if case.change.has_text and not case.result.body.strip("\ufeff \t\r\n"):
        return "its content is empty"
    if size(case.result.text) > limits.FILE_BYTES - _ROOM_FOR_STAMP or "\0" in case.result.text:
        return "its content is over 1 MB, or is not text"
    return None


def _was_declined(case: Case) -> str | None:
    is_declined = case.change.mark(case.context.author) in case.context.vetoes.declined
    return "you rejected or undid this change before" if is_declined else None


def _was_forgotten(case: Case) -> str | None:
    for stone in case.context.vetoes.forgotten if case.change.kind == "added" else ():
        is_said_since = any(said.at > stone.at for _, said in case.backing)
        if not is_said_since and stone.is_stated_in(case.result.body):
            return "you had this forgotten, and have not said it since"
    return None


RULES: Rules = (
    (_targets_index, ""),
    (_has_bad_name, "mend"),
    (_exists, "show"),
    (_shares_a_file, "mend"),
    (_lacks_a_file, ""),
    (_is_locked, ""),
    (_is_unseen, "show"),
    (_holds_a_secret, ""),
    (_has_bad_edit, "mend"),
    (_has_bad_content, ""),
    (_was_declined, ""),
    (_was_forgotten, ""),
)
