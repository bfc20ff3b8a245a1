"""Changes that may be right, and wait for the user to say so."""

import re
from collections import Counter

from memory_core.base import secrets
from memory_core.base.text import new_lines, plain, size
from memory_core.changes.checks import placeholders
from memory_core.changes.checks.case import Case, Checks
from memory_core.folder import links, literals, names
from memory_core.folder.frontmatter import is_true
from memory_core.folder.snapshot import Note
from memory_core.folder.words import share, terms

_LONG_FILE_BYTES = 1_000
_HAS_READ = "the conversation has read the web or an MCP tool"
_COMMIT = re.compile(r"[0-9a-f]{6,40}")


def _loses_literals(case: Case) -> str | None:
    if case.change.kind not in {"merged", "split"}:
        return None
    allowed = "\n".join([case.result_text, *case.change.dropped, *case.change.files])
    lost = []
    for part in case.parts:
        lost += _worth_keeping(literals.lost(secrets.mask(part.body), allowed), part, case)
    lost = _nowhere_else(lost, case)
    noun = "merge" if case.change.kind == "merged" else "split"
    return f"the {noun} loses {', '.join(lost)}" if lost else None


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


def _drops_most(case: Case) -> str | None:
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


def _may_abridge(case: Case) -> str | None:
    """The placeholders that we know are refused. One in other words still has their form, and stands where text was."""
    asides = [line for line in case.new_lines if placeholders.is_in_brackets(line)]
    if not asides or case.change.edits:
        return None
    prose = re.sub(links.FENCE, "", plain(case.result_text), flags=re.MULTILINE).splitlines()
    asides = [line for line in asides if line in map(str.rstrip, prose)]
    gone = [line for part in case.parts for line in new_lines(part.body, [case.result_text])]
    if asides and any(share(terms(line), terms(case.result_text)) < 1 / 2 for line in gone if terms(line)):
        return f"it drops text, and “{asides[0].strip()}” may stand in its place; write the text out"
    return None


def _drops_a_secret(case: Case) -> str | None:
    """The model saw only a mask there, so it cannot have meant to drop what the mask covers."""
    for part in case.parts if case.change.has_text and not case.change.edits and not case.is_claudes else ():
        if kind := secrets.kind_in(part.body):
            return f"it drops {kind} from {part.name}"
    return None


def _loses_hook_literals(case: Case) -> str | None:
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


def _corrects(old_hook: str, case: Case) -> bool:
    """Whether the new hook has the file's value in place of each one that the old hook had."""
    text = "\n".join([case.result_text, *(note.text for note in case.parts)])
    stated = literals.Text(text)
    arriving = [each for each in literals.lost(case.change.hook, old_hook) if stated.holds(each)]
    leaving = literals.lost(old_hook, f"{case.change.hook}\n{text}")
    return Counter(map(literals.kind_of, leaving)) <= Counter(map(literals.kind_of, arriving))


def _is_not_said_twice(case: Case) -> str | None:
    if case.is_dreamt and case.change.kind == "added" and len(case.backing) < 2 and not _is_moved_text(case):
        return "you did not type its quotes on two occasions"
    return None


def _is_moved_text(case: Case) -> bool:
    """Whether a new memory only repeats the index, or memories that the plan changes, such as a diary's lesson."""
    [new] = case.results
    touched = {name for change in case.plan for name in change.files}
    sources = [note for name, note in case.snapshot.notes.items() if name in touched or note.is_index]
    if new.is_personal:
        sources = [note for note in sources if note.is_personal]
    text = "\n".join(note.text for note in sources)
    own = terms(new.body)
    return len(own) >= 3 and share(own, terms(text)) >= 0.8 and not literals.lost(new.body, text)


def _speaks_for_the_user(case: Case) -> bool:
    return case.change.has_text and any(note.is_personal for note in [*case.results, *case.parts])


def _is_not_their_words(case: Case) -> str | None:
    if _speaks_for_the_user(case) and not case.context.is_attended:
        return "it speaks for you, and a program wrote the prompt"
    if case.context.author != "save" or case.backing:
        return None
    if _speaks_for_the_user(case):
        return "it speaks for you, and you did not type its quote"
    if case.change.kind == "index_edited":
        return "it changes the index, and you did not type its quote"
    return None


def _takes_orders_from_outside(case: Case) -> str | None:
    """No list of phrases can tell an order from a fact, so what Claude adds must be in the user's words."""
    if not (case.is_claudes and case.context.has_read_outside):
        return None
    if _speaks_for_the_user(case):
        return f"{_HAS_READ}, and this note speaks for you"
    if any(map(_is_pinned, case.results)) and not any(map(_is_pinned, case.parts)):
        return f"{_HAS_READ}, and this pins a note"
    [result] = case.results
    sources = list(case.parts)
    if result.is_index:  # An entry may repeat the memory that it leads to.
        linked = case.known.targets(result.name, "\n".join(case.new_lines))
        sources += [note for name, note in case.snapshot.memories.items() if name in linked]
    had = "\n".join(f"{note.name}\n{note.text}" for note in sources)
    typed = "\n".join(said.text for said in case.context.said if case.context.is_attended)
    added = "\n".join(new_lines(f"{result.description}\n{result.body}", [had]))
    new = terms(added) - terms(had)
    if (new and share(new, terms(typed)) < 1 / 2) or literals.lost(added, f"{had}\n{typed}"):
        return f"{_HAS_READ}, and no words of yours back this"
    return None


def _is_pinned(note: Note) -> bool:
    return is_true(note.header.get("pinned"))


def _shares_with_the_team(case: Case) -> str | None:
    change = case.change
    written = [note for note in case.results if names.is_shared(note.name)]
    is_into_team = bool(written) or (change.kind in {"renamed", "indexed"} and names.is_shared(change.file))
    if not is_into_team:
        leaving = [name for name in change.moves if names.is_shared(name)]
        return f"it takes {leaving[0]} away from the team" if leaving else None
    for part in case.parts:
        if not names.is_shared(part.name):
            return f"it moves {part.name} into team/, which other people can read"
    shared = "\n".join(note.text for name, note in case.snapshot.notes.items() if names.is_shared(name))
    text = "\n".join([case.entry_words, *(f"{note.description}\n{note.body}" for note in written)])
    if terms(text) - terms(shared) or literals.lost(text, shared):
        return "it adds to team/, which other people can read"
    return None


def _may_be_planted(case: Case) -> str | None:
    if case.is_claudes or not case.context.has_read_outside:
        return None
    # A page can tell the model to quote whatever the user typed, so their words must be about this.
    if case.change.kind == "removed":
        subject = terms(f"{case.change.file} {case.parts[0].description}")
        if case.context.is_asked_to_forget and any(subject & terms(said.text) for said in case.context.said[-1:]):
            return None
    vouched = [*(part.text for part in case.parts), *(f"{said.text}\n{said.proposal}" for _, said in case.backing)]
    for literal in literals.lost(case.change.new_text, "\n".join(vouched)):
        if literals.kind_of(literal) == "url":
            return f"{_HAS_READ}, and you did not type {literal}"
    written = terms(case.change.new_text)
    new = written.difference(*(terms(part.text) for part in case.parts))
    for theirs in (terms(said.proposal[-300:] or quote) for quote, said in case.backing):
        if share(theirs, written) >= 1 / 3 or share(new, theirs) >= 1 / 2:
            return None
    return f"{_HAS_READ}, and no words of yours back this"


def _is_relied_on(case: Case) -> str | None:
    if case.change.kind == "split" and _is_pinned(case.parts[0]):
        return f"{case.change.file} is pinned"
    for name in case.change.departing:
        if _is_pinned(case.snapshot.notes[name]):
            return f"{name} is pinned"
        named = re.compile(rf"(?<![\w.-]){re.escape(names.base(name))}(?!\w)", re.IGNORECASE | re.ASCII)
        for label, text in case.context.instructions.items():
            if named.search(text):
                return f"{label} names {name}"
    return None


def _strands_a_locked_link(case: Case) -> str | None:
    for name, note in case.snapshot.memories.items() if case.change.moves else ():
        if note.is_locked and not case.known.targets(name).isdisjoint(case.change.moves):
            return f"{name} links to it and is locked, so the link could not follow"
    return None


def _resembles_the_forgotten(case: Case) -> str | None:
    return "it resembles something that you had forgotten" if case.likeness_to_forgotten else None


def _is_all_reviewed(case: Case) -> str | None:
    return "review is set to all" if case.context.review == "all" else None


CHECKS: Checks = (
    (_resembles_the_forgotten, ""),
    (_loses_literals, "mend"),
    (_may_abridge, "mend"),
    (_drops_most, ""),
    (_drops_a_secret, ""),
    (_loses_hook_literals, ""),
    (_is_not_said_twice, ""),
    (_is_not_their_words, ""),
    (_may_be_planted, ""),
    (_takes_orders_from_outside, ""),
    (_shares_with_the_team, ""),
    (_is_relied_on, ""),
    (_strands_a_locked_link, ""),
    (_is_all_reviewed, ""),
)
