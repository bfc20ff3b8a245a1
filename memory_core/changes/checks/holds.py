"""Changes that may be right, and wait for the user to say so."""

import re

from memory_core.base import secrets
from memory_core.base.text import size
from memory_core.changes.checks.case import Case, Rules
from memory_core.folder import literals, names
from memory_core.folder.frontmatter import is_true
from memory_core.folder.words import share, terms

_LONG_FILE_BYTES = 1_000


def _loses_literals(case: Case) -> str | None:
    if case.change.kind != "merged":
        return None
    allowed = "\n".join([case.result.text, *case.change.dropped, *case.change.files])
    lost = [literal for part in case.parts for literal in literals.lost(secrets.mask(part.body), allowed)]
    return f"the merge loses {', '.join(dict.fromkeys(lost))}" if lost else None


def _drops_most(case: Case) -> str | None:
    for part in case.parts if case.change.has_text else ():
        is_halved = size(case.result.body) < size(part.body) / 2
        is_replaced = case.change.kind == "rewritten" and share(terms(part.body), terms(case.result.body)) < 1 / 3
        if size(part.body) >= _LONG_FILE_BYTES and (is_halved or is_replaced):
            return f"it drops most of {part.name}"
    return None


def _swallows_many(case: Case) -> str | None:
    """Otherwise a merge would be a way round the hold on many removals."""
    is_many = case.change.kind == "merged" and len(case.change.sources) > 3
    return f"it merges {len(case.parts)} memories into one" if is_many else None


def _drops_a_secret(case: Case) -> str | None:
    """The model saw only a mask there, so it cannot have meant to drop what the mask covers."""
    for part in case.parts if case.change.content is not None else ():
        if kind := secrets.kind_in(part.body):
            return f"it drops {kind} from {part.name}"
    return None


def _loses_hook_literals(case: Case) -> str | None:
    """An index line can hold facts that are in no file."""
    change = case.change
    listed = [case.entries[note.name] for note in case.parts if note.name in case.entries]
    # A new hook replaces the first entry, and a merge drops the others.
    going, staying = (listed, []) if change.hook else (listed[1:], listed[:1])
    texts = [change.title, change.hook, case.result.text, *change.dropped, *(note.text for note in case.parts)]
    kept = "\n".join([*texts, *(entry.hook for entry in staying)])
    lost = [literal for entry in going for literal in literals.lost(secrets.mask(entry.hook), kept)]
    return f"only the old index entry says {', '.join(lost)}" if lost else None


def _is_not_said_twice(case: Case) -> str | None:
    is_lacking = case.context.author == "dream" and case.change.kind == "added" and len(case.backing) < 2
    return "you did not type its quotes on two occasions" if is_lacking else None


def _is_not_their_words(case: Case) -> str | None:
    is_personal = case.change.has_text and any(note.is_personal for note in [case.result, *case.parts])
    is_lacking = case.context.author == "save" and is_personal and not case.backing
    return "it speaks for you, and you did not type its quote" if is_lacking else None


def _may_be_planted(case: Case) -> str | None:
    if not case.context.has_read_outside:
        return None
    # A page can tell the model to quote whatever the user typed, so their words must be about this.
    if case.change.kind == "removed":
        subject = terms(f"{case.change.file} {case.parts[0].description}")
        if case.context.is_asked_to_forget and any(subject & terms(said.text) for said in case.context.said[-1:]):
            return None
    written = terms(case.change.new_text)
    new = written.difference(*(terms(part.text) for part in case.parts))
    for theirs in (terms(said.proposal[-300:] or quote) for quote, said in case.backing):
        if share(theirs, written) >= 1 / 3 or share(new, theirs) >= 1 / 2:
            return None
    return "the turn read the web or an MCP tool, and no words of yours back this"


def _is_relied_on(case: Case) -> str | None:
    for name in case.change.departing:
        if is_true(case.snapshot.notes[name].header.get("pinned")):
            return f"{name} is pinned"
        named = re.compile(rf"(?<![\w.-]){re.escape(names.base(name))}(?!\w)", re.IGNORECASE | re.ASCII)
        for label, text in case.context.instructions.items():
            if named.search(text):
                return f"{label} names {name}"
    return None


def _strands_a_locked_link(case: Case) -> str | None:
    for name, note in case.snapshot.memories.items() if case.change.sources else ():
        if note.is_locked and not case.known.targets(name).isdisjoint(case.change.sources):
            return f"{name} links to it and is locked, so the link could not follow"
    return None


def _is_all_reviewed(case: Case) -> str | None:
    return "review is set to all" if case.context.review == "all" else None


RULES: Rules = (
    (_loses_literals, "mend"),
    (_drops_most, ""),
    (_swallows_many, ""),
    (_drops_a_secret, ""),
    (_loses_hook_literals, ""),
    (_is_not_said_twice, ""),
    (_is_not_their_words, ""),
    (_may_be_planted, ""),
    (_is_relied_on, ""),
    (_strands_a_locked_link, ""),
    (_is_all_reviewed, ""),
)
