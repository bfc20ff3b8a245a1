"""`/dream`'s parser and help, built from the table of verbs.

This is no shell. A name may hold spaces, apostrophes and backslashes, and needs no quotation marks.
"""

import re
from typing import Any

from dream_pass.grammar import Flag, Verb
from dream_pass.verbs.table import VERBS
from memory_core.base.errors import UsageError

# A flag's value is quoted, or else runs to the next flag.
_VALUE = r"""(?:=| +)("[^"]*"(?= |$)|'[^']*'(?= |$)|(?!--).+?(?= +--\w| *$))"""
_USAGE_WIDTH = 25


def help_text() -> str:
    rows = [(f"/dream {phrase.usage}", phrase.purpose) for verb in VERBS for phrase in verb.slash_phrases]
    rows.append(("/memory-fork", "saves; /memory-fork undo takes back the last"))
    lines = []
    for usage, purpose in rows:
        if len(usage) > _USAGE_WIDTH:
            lines.append(usage)
            usage = ""
        lines.append(f"{usage:<{_USAGE_WIDTH}} {purpose}")
    return "\n".join(lines)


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
