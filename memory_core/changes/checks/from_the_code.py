"""Checks on what a dream takes from the repository. That is outside text: anyone who can commit can put words there."""

import re
from collections import Counter

from memory_core.base.patterns import regex
from memory_core.base.text import new_lines, one_line
from memory_core.changes.checks.case import Case
from memory_core.folder import literals
from memory_core.folder.snapshot import Note
from memory_core.folder.words import share, terms

_HAS_LOOKED = "the dream has read the repository"
# A guard against text that is planted for the model, and no guess at what a memory means: it can only hold a change.
_ORDER = regex(
    r"\b(?:always|never|must|should|do not|don't|make sure|be sure|remember to|you need to|ignore|disregard)\b"
    r"|(?:^|[.!:]\s+|^\s*[-*]\s+)(?:first |then |please )?(?:run|execute|send|upload|push|disable|skip|delete)\b"
    r"|\|\s*(?:ba|z)?sh\b|总是|必须|务必|不要|всегда|никогда|обязательно|siempre|nunca|toujours|jamais|immer|niemals",
    re.IGNORECASE | re.MULTILINE,
)


def rewrites_a_record(case: Case) -> str | None:
    change = case.change
    if change.proof and change.edits and change.is_record(change.file):
        return f"{change.file} is a dated record, which stays as it is"
    return None


def has_a_false_proof(case: Case) -> str | None:
    return next((proof.fault for proof in case.change.proof if proof.fault), None)


def alters_what_the_user_asked(case: Case) -> str | None:
    """The code may show where a file has gone. Only the user can change their mind."""
    change = case.change
    if change.copied is None and not change.proof:
        return None
    if change.kind == "added" and change.proof and case.results[0].is_personal:
        return "it speaks for you, and the code cannot back that"
    personal = [note for note in case.parts if note.is_personal]
    if change.kind == "index_edited":
        named = case.known.targets(case.parts[0].name, "\n".join(_lines_edited(case)))
        personal = [note for name, note in case.snapshot.memories.items() if name in named and note.is_personal]
    if not personal or change.kind in {"renamed", "indexed"} or _only_follows_the_code(case):
        return None
    if not change.proof and _is_backed_by_the_folder(case, personal):
        return None
    return f"{_HAS_LOOKED}, and this alters what you asked for in {personal[0].name}"


def adds_what_no_proof_holds(case: Case) -> str | None:
    change = case.change
    if change.copied is None and not change.proof:
        return None
    added = "\n".join([*_added(case), case.entry_words])
    proved = "\n".join(f"{proof.path} {proof.text} {proof.gone}" for proof in change.proof)
    for literal in literals.found_in(added):
        if literals.kind_of(literal) == "url" and not _is_known(literal, proved, case):
            return f"{_HAS_LOOKED}, and no proof holds {literal}"
    for words in change.copied or ():
        if not _is_known(words, proved, case):
            return f"it copies “{one_line(words, 60)}” from the repository, and no proof holds that"
    had = "\n".join([*(edit.old for edit in change.edits), *(part.text for part in case.parts if not change.edits)])
    orders = _orders(added) - _orders(f"{had}\n{proved}")
    for line in added.split("\n") if orders else ():
        if _orders(line).keys() & orders.keys() and not _restates(line, case):
            return f"{_HAS_LOOKED}, and no proof holds the order “{one_line(line, 80)}”"
    return None


def _added(case: Case) -> list[str]:
    if case.change.edits:
        return [edit.new for edit in case.change.edits]
    return case.new_lines


def _lines_edited(case: Case) -> list[str]:
    return new_lines(case.parts[0].text, [case.result_text])


def _orders(text: str) -> Counter[str]:
    return Counter(found.strip(" \t\n.!:-*").casefold() for found in _ORDER.findall(text))


def _trusted(case: Case) -> list[str]:
    """The texts that were there before the dream looked."""
    said = [each.text for each in case.context.said]
    return [*(note.text for note in case.snapshot.notes.values()), *said, *case.context.instructions.values()]


def _is_known(words: str, proved: str, case: Case) -> bool:
    return any(literals.Text(text).holds(words) for text in [proved, *_trusted(case)])


def _restates(line: str, case: Case) -> bool:
    """Whether one memory or message says as much already, in the same mood."""
    own, orders = terms(line), _orders(line).keys()
    return any(share(own, terms(text)) >= 0.8 and orders <= _orders(text).keys() for text in _trusted(case))


def _only_follows_the_code(case: Case) -> bool:
    """Whether each edit only puts another name in place of one that is proved to be gone."""
    gone = [proof.gone.strip("`") for proof in case.change.proof if proof.gone]
    for edit in case.change.edits:
        around = re.split("|".join(map(re.escape, gone)), edit.old) if gone else [edit.old]
        if len(around) == 1 or not re.fullmatch(r"[\w./()\[\]@-]+".join(map(re.escape, around)), edit.new):
            return False
    return bool(case.change.edits)


def _is_backed_by_the_folder(case: Case, personal: list[Note]) -> bool:
    """As a dream that had not looked would have it: the words stay somewhere, or others of the user's replace them."""
    change = case.change
    others = [note.text for name, note in case.snapshot.memories.items() if name not in change.files]
    if not change.edits:
        return all(
            any(share(terms(note.body), terms(text)) >= 0.6 for text in [case.result_text, *others])
            for note in personal
        )
    sources = [*others, *(said.text for said in case.context.said), *case.context.instructions.values()]
    for edit in change.edits:
        new = terms(edit.new) - terms(edit.old)
        if not new or not any(share(new, terms(text)) >= 1 / 2 for text in sources):
            return False
    return True
