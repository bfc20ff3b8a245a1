"""Checks on the text that a change leaves out."""

import re
from collections import Counter

from memory_core.base import secrets
from memory_core.base.patterns import regex
from memory_core.base.text import size
from memory_core.changes.checks.case import Case
from memory_core.folder import literals
from memory_core.folder.snapshot import Note
from memory_core.folder.words import share, terms

_LONG_FILE_BYTES = 1_000
_COMMIT = regex(r"[0-9a-f]{6,40}")


def loses_literals(case: Case) -> str | None:
    if case.change.kind not in {"merged", "split"}:
        return None
    allowed = "\n".join([case.result_text, *case.change.dropped, *case.change.files])
    lost = []
    for part in case.parts:
        lost += _worth_keeping(literals.lost(secrets.mask(part.body), allowed), part, case)
    lost = _nowhere_else(lost, case)
    noun = "merge" if case.change.kind == "merged" else "split"
    return f"the {noun} loses {', '.join(lost)}" if lost else None


def drops_most(case: Case) -> str | None:
    """It may be a slip, unless a dream says what it drops, or is cutting a dated record down to the present."""
    if not case.change.has_text or (case.is_dreamt and (case.change.edits or case.change.dropped)):
        return None
    for part in case.parts:
        is_cut = size(case.result_body) < size(part.body) / 2
        if case.is_dreamt and case.change.kind != "split" and case.change.is_record(part.name):
            is_cut = size(case.result_body) < size(part.body) / 10
        elif case.change.kind == "rewritten":
            is_cut = is_cut or share(terms(part.body), terms(case.result_body)) < 1 / 3
        if size(part.body) >= _LONG_FILE_BYTES and is_cut:
            return f"it drops most of {part.name}"
    return None


def drops_a_secret(case: Case) -> str | None:
    """The model saw only a mask there, so it cannot have meant to drop what the mask covers."""
    for part in case.parts if case.change.has_text and not case.change.edits and not case.is_claudes else ():
        if kind := secrets.kind_in(part.body):
            return f"it drops {kind} from {part.name}"
    return None


def loses_hook_literals(case: Case) -> str | None:
    """An index line can hold facts that are in no file."""
    change = case.change
    listed = [note for note in case.parts if note.name in case.entries]
    # A new hook replaces the first entry, and a merge drops the others.
    going, staying = (listed, []) if change.hook else (listed[1:], listed[:1])
    texts = [change.title, change.hook, case.result_text, *change.dropped, *(note.text for note in case.parts)]
    kept = "\n".join([*texts, *(case.entries[note.name].hook for note in staying)])
    lost = []
    for note in going:
        hook = case.entries[note.name].hook
        if not _corrects(hook, case):
            lost += _worth_keeping(literals.lost(secrets.mask(hook), kept), note, case)
    lost = _nowhere_else(lost, case)
    return f"only the old index entry says {', '.join(lost)}" if lost else None


def _worth_keeping(lost: list[str], part: Note, case: Case) -> list[str]:
    """A dated record is full of days, counts and commits that folding it is meant to leave behind. A URL is none."""
    if case.change.kind != "merged" or not case.change.is_record(part.name):
        return lost
    return [each for each in lost if literals.kind_of(each) not in {"date", "number"} and not _COMMIT.fullmatch(each)]


def _nowhere_else(lost: list[str], case: Case) -> list[str]:
    """Those that no other memory will have. A bare number in another memory is chance."""
    if not lost:
        return []
    touched = {name for change in case.plan for name in change.files}
    texts = [note.text for name, note in case.snapshot.memories.items() if name not in touched]
    elsewhere = literals.Text("\n".join(texts))
    return [each for each in dict.fromkeys(lost) if not (re.search("[A-Za-z]", each) and elsewhere.holds(each))]


def _corrects(old_hook: str, case: Case) -> bool:
    """Whether the new hook has the file's value in place of each one that the old hook had."""
    text = "\n".join([case.result_text, *(note.text for note in case.parts)])
    stated = literals.Text(text)
    arriving = [each for each in literals.lost(case.change.hook, old_hook) if stated.holds(each)]
    leaving = literals.lost(old_hook, f"{case.change.hook}\n{text}")
    return Counter(map(literals.kind_of, leaving)) <= Counter(map(literals.kind_of, arriving))
