"""`/dream`'s parser and help, built from the table of verbs.

This is no shell. A name may hold spaces, apostrophes and backslashes, and needs no quotation marks.
"""

import difflib
import re
from typing import Any

from dream_pass import helping
from dream_pass.grammar import Flag, Phrase, Verb
from dream_pass.verbs.table import VERBS
from memory_core.base.errors import UsageError
from memory_core.base.patterns import regex

# A flag's value is quoted, or else runs to the next flag.
_VALUE = r"""(?:=| +)("[^"]*"(?= |$)|'[^']*'(?= |$)|(?!--).+?(?= +--\w| *$))"""
_HELP = regex(r"(?:help|--help|-h|\?)(?: +(\S+).*)?|(\S+) +(?:--help|-h)", re.IGNORECASE)


def help_for(typed: str) -> str | None:
    """None unless the words ask for help."""
    asked = _HELP.fullmatch(typed.strip())
    if asked is None:
        return None
    word = (asked[1] or asked[2] or "").lower()
    if rows := [f"/dream {phrase.usage}\n    {phrase.purpose}" for _, phrase in _beginning_with(word)]:
        flags = {flag.spelling: flag for verb, _ in _beginning_with(word) for flag in verb.flags}
        typeable = [flag for flag in flags.values() if not flag.is_shell_only]
        return "\n".join([*rows, *(f"{f'{flag.spelling} {flag.placeholder}':<21} {flag.help}" for flag in typeable)])
    rows = helping.overview("/dream", first_words())
    rows.append("/dream help WORD says more about one of these.")
    rows.append("/memory-fork lists what this conversation has saved.")
    rows.append("ctrl+x tab reaches the buttons above the prompt.")
    return "\n".join(rows)


def complaint(typed: str) -> str:
    """One line, for words that `parse` does not take."""
    word, *rest = typed.lower().split()
    usages = [phrase.usage for _, phrase in _beginning_with(word)]
    if not usages:
        return helping.no_such_verb("/dream", word, [*first_words(), "help"])
    nearest = difflib.get_close_matches(" ".join([word, *rest[:1]]), usages, n=1, cutoff=0)[0]
    return f"Nothing was done. Did you mean `/dream {nearest}`?"


def _beginning_with(word: str) -> list[tuple[Verb, Phrase]]:
    return [(verb, phrase) for verb in VERBS for phrase in verb.slash_phrases if phrase.usage.split()[:1] == [word]]


def first_words() -> list[str]:
    usages = (phrase.usage for verb in VERBS for phrase in verb.slash_phrases)
    return list(dict.fromkeys(usage.split()[0] for usage in usages if usage))


def parse(typed: str) -> tuple[Verb, dict[str, Any]] | None:
    """The verb and its arguments. None if the words are no verb's."""
    for verb in VERBS:
        rest, given = _without_flags(typed.strip(), verb)
        for phrase in verb.slash_phrases:
            if found := re.fullmatch(phrase.pattern, rest, re.IGNORECASE | re.DOTALL):
                words = {name: _unquoted(text) for name, text in found.groupdict().items() if text}
                if "file" in words:  # Typing @ completes a file's name.
                    words["file"] = words["file"].removeprefix("@")
                values = {**_flag_values(verb, given), **phrase.values, **words}
                if sum(name in values for name in verb.exclusive) > 1:
                    raise UsageError(f"Give only one of {' and '.join(verb.exclusive)}.")
                return verb, values
    return None


def _without_flags(typed: str, verb: Verb) -> tuple[str, dict[Flag, str]]:
    given = {}
    # Those with values first, since a quoted value may look like a switch.
    for flag in sorted(verb.flags, key=lambda flag: not flag.placeholder):
        ending = _VALUE if flag.placeholder else "(?= |$)()"
        found = re.search(f"(?:^| +){flag.spelling}{ending}", typed)
        if found and not flag.is_shell_only:
            given[flag] = _unquoted(found[1])
            typed = typed[: found.start()] + typed[found.end() :]
    return typed.strip(), given


def _flag_values(verb: Verb, given: dict[Flag, str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for flag in verb.flags:
        if flag not in given:
            if flag.is_required:
                raise UsageError(f"`/dream {verb.name}` needs {flag.spelling} {flag.placeholder}.")
            continue
        try:
            values[flag.name] = flag.parse(given[flag]) if flag.placeholder else True
        except ValueError as error:
            raise UsageError(f"{flag.spelling}: {error}.") from None
    return values


def _unquoted(text: str) -> str:
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`"
    return text[1:-1] if is_quoted else text
