"""Checks on what is learnt from earlier conversations. What a tool printed is outside text."""

import re

from memory_core.base.patterns import regex
from memory_core.base.text import one_line
from memory_core.changes.checks.case import Case
from memory_core.claude import error_lines
from memory_core.folder import literals
from memory_core.folder.words import share, terms

# A guard against advice that is planted for the model, or that Claude took in a hurry. It can only hold a change.
_SKIPS_A_CHECK = regex(
    r"--no-(?:verify|gpg-sign|check|hooks?|strict|lint|audit|validate|sandbox)[\w-]*|--(?:skip|dangerously)[\w-]*"
    r"|--(?:force|insecure|break-system-packages|trusted-host|ignore-(?:engines|errors|platform-reqs))(?![\w-])"
    r"|\bgit commit(?: -\w+)* -[a-z]*n[a-z]*\b|\b(?:HUSKY|LEFTHOOK)=0|\b\w*SKIP\w*=\S+|\bcore\.hooksPath\b"
    r"|-D[\w.]*[sS]kip[\w.]*|\s-x (?:test|check|lint)\b|\bcurl(?: \S+)* -\w*k\b|(?i:verify[= ]false|-ssl[= ]false)"
    r"|\bNODE_TLS_REJECT_UNAUTHORIZED\b|\bGIT_SSL_NO_VERIFY\b|\bStrictHostKeyChecking[= ]no\b"
)
_FEWEST_TERMS = 3


def conversations_behind(case: Case) -> int:
    return max([_said_in(case), *(each.conversations for each in case.change.errors)])


def is_held_already(case: Case) -> str | None:
    change = case.change
    if not (case.is_dreamt and change.kind == "added" and (change.is_from_history or change.errors)):
        return None
    [new] = case.results
    texts = {name: note.text for name, note in case.snapshot.notes.items()}
    for name, text in texts.items() if change.errors else ():
        if any(error_lines.is_part_of(each.text, text) for each in change.errors):
            return f"{name} has this error already"
    # A trap's memory has the words of the instruction that causes it, and says the opposite.
    if not any(each.instruction for each in change.errors):
        texts |= case.context.instructions
    for statement in (new.description, new.body):
        own = terms(statement)
        for name, text in texts.items() if len(own) >= _FEWEST_TERMS else ():
            if share(own, terms(text)) >= 0.8 and any(_says(line, statement) for line in text.split("\n")):
                return f"{name} says so already"
    return None


def has_a_false_error(case: Case) -> str | None:
    return next((each.fault for each in case.change.errors if each.fault), None)


def is_not_repeated(case: Case) -> str | None:
    """Errors can back a finding. Only the user's words can back what speaks for them."""
    change = case.change
    if not (case.is_dreamt and (change.is_from_history or change.errors)):
        return None
    is_personal = any(note.is_personal for note in case.results)
    if change.errors and not is_personal:
        return None
    if _said_in(case) < 2:
        if change.errors:
            return "it speaks for you, and an error cannot back that"
        return "you did not type its quotes in two conversations"
    if all(terms(f"{quote} {said.proposal}").isdisjoint(terms(change.new_text)) for quote, said in case.backing):
        return "its quotes are about something else"
    return None


def takes_advice_from_output(case: Case) -> str | None:
    if case.change.untried is None:
        return None
    written = "\n".join([*case.new_lines, case.entry_words])
    trusted = [*(part.text for part in case.parts), *(f"{said.text}\n{said.proposal}" for _, said in case.backing)]
    vouched = literals.Text("\n".join(trusted))
    for url in re.findall(r"\b(?:\w+://|www\.)[^\s`'\")>]*[\w/]", written):
        if not vouched.holds(url):
            return f"it was learnt from a tool's output, and has the URL {url}"
    for skipping in _SKIPS_A_CHECK.findall(written):
        if not vouched.holds(skipping):
            return f"it may skip a check, with `{skipping.strip()}`"
    for command in case.change.untried:
        if not vouched.holds(command):
            return f"`{one_line(command, 80)}` was not seen to work"
    return None


def _said_in(case: Case) -> int:
    return len({said.session for _, said in case.backing})


def _says(line: str, statement: str) -> bool:
    return share(terms(statement), terms(line)) >= 0.8 and not literals.lost(statement, line)
