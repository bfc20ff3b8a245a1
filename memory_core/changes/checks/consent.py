"""Checks on whether the user stands behind a change: what they typed, turned down or had forgotten."""

from memory_core.base.text import new_lines
from memory_core.changes.checks.case import Case, is_pinned
from memory_core.folder import literals, names
from memory_core.folder.words import share, terms

_HAS_READ = "the conversation has read the web or an MCP tool"


def was_declined(case: Case) -> str | None:
    """Claude writes while the user watches, and often because they have just asked it to."""
    if not case.is_claudes and case.change.mark(case.context.author) in case.context.vetoes.declined:
        return "you rejected or undid this change before"
    return None


def was_forgotten(case: Case) -> str | None:
    return "you had this forgotten, and have not said it since" if case.likeness_to_forgotten == "same" else None


def is_a_programs_preference(case: Case) -> str | None:
    """Refused and not held, or a nightly job would fill the inbox."""
    if case.context.author != "save" or case.context.is_attended:
        return None
    if case.change.kind != "indexed" and any(note.is_personal for note in [*case.results, *case.parts]):
        return "it speaks for you, and a program wrote the prompt"
    return None


def overwrites_later_words(case: Case) -> str | None:
    if case.context.is_overtaken and case.context.is_overtaken(case.change, case.snapshot):
        return "it would overwrite what was said or written later"
    return None


def resembles_the_forgotten(case: Case) -> str | None:
    return "it resembles something that you had forgotten" if case.likeness_to_forgotten else None


def is_not_said_twice(case: Case) -> str | None:
    if case.change.errors:  # They back it instead, and have been verified above.
        return None
    if case.is_dreamt and case.change.kind == "added" and len(case.backing) < 2 and not _is_moved_text(case):
        return "you did not type its quotes on two occasions"
    return None


def is_not_their_words(case: Case) -> str | None:
    if _speaks_for_the_user(case) and not case.context.is_attended:
        return "it speaks for you, and a program wrote the prompt"
    if case.context.author != "save" or case.backing:
        return None
    if _speaks_for_the_user(case):
        return "it speaks for you, and you did not type its quote"
    if case.change.kind == "index_edited":
        return "it changes the index, and you did not type its quote"
    return None


def may_be_planted(case: Case) -> str | None:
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


def takes_orders_from_outside(case: Case) -> str | None:
    """No list of phrases can tell an order from a fact, so what Claude adds must be in the user's words."""
    if not (case.is_claudes and case.context.has_read_outside):
        return None
    if _speaks_for_the_user(case):
        return f"{_HAS_READ}, and this note speaks for you"
    if any(map(is_pinned, case.results)) and not any(map(is_pinned, case.parts)):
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


def shares_with_the_team(case: Case) -> str | None:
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


def is_all_reviewed(case: Case) -> str | None:
    return "review is set to all" if case.context.review == "all" else None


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
