"""Checks on the text that a change writes."""

import re

from memory_core.base import secrets
from memory_core.base.text import is_text, new_lines, one_line, size
from memory_core.changes import wording
from memory_core.changes.checks import placeholders
from memory_core.changes.checks.case import Case
from memory_core.folder import links
from memory_core.folder.snapshot import most_bytes
from memory_core.folder.words import share, terms

_ROOM_FOR_STAMP = 1_000


def has_a_secret(case: Case) -> str | None:
    change = case.change
    if case.is_claudes:  # It hands over the whole file, with any secret that the owner keeps there.
        text = "\n".join([*case.new_lines, *case.created])
    else:
        text = "\n".join([change.new_text, *change.files, case.entry_words, *(edit.old for edit in change.edits)])
    if secrets.MASK in text:
        return "it would write our mask in place of a secret"
    kind = secrets.kind_in(text)
    return f"it holds {kind}" if kind else None


def has_bad_edit(case: Case) -> str | None:
    try:
        kind = secrets.kind_in(case.result_text)
    except wording.EditError as error:
        return str(error)
    # Edits can piece a secret together. One that the owner put there is not ours to object to.
    if kind and not any(secrets.kind_in(part.text) for part in case.parts):
        return f"it holds {kind}"
    return None


def has_bad_content(case: Case) -> str | None:
    for note in case.results:
        if not note.is_index and not note.body.strip():
            return "its content is empty"
        if size(note.text) > most_bytes(note.name) - _ROOM_FOR_STAMP or not is_text(note.text):
            return "its content is over 1 MB, or is not text"
    return None


def abridges(case: Case) -> str | None:
    if not case.parts:
        return None
    earlier = "\n".join(part.text for part in case.parts)
    found = [words for words in map(placeholders.placeholder_in, case.new_lines) if words and words not in earlier]
    ellipses = [line for line in case.new_lines if placeholders.is_ellipsis(line)]
    # In a code block, or where no line has gone, an ellipsis is ordinary writing.
    if ellipses and new_lines(earlier, [case.result_text]):
        prose = re.sub(links.FENCE, "", case.result_text, flags=re.MULTILINE)
        found += [line for line in ellipses if line in map(str.rstrip, prose.splitlines())]
    if not found:
        return None
    return f"it says “{one_line(found[0], 60)}” in place of text; write the text out, or edit only what changes"


def may_abridge(case: Case) -> str | None:
    """The placeholders that we know are refused. One in other words still has their form, and stands where text was."""
    asides = [line for line in case.new_lines if placeholders.is_in_brackets(line)]
    if not asides or case.change.edits:
        return None
    prose = re.sub(links.FENCE, "", case.result_text, flags=re.MULTILINE).splitlines()
    asides = [line for line in asides if line in map(str.rstrip, prose)]
    gone = [line for part in case.parts for line in new_lines(part.body, [case.result_text])]
    if asides and any(share(terms(line), terms(case.result_text)) < 1 / 2 for line in gone if terms(line)):
        return f"it drops text, and “{asides[0].strip()}” may stand in its place; write the text out"
    return None
