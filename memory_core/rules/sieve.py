"""The literal words by which the relay passes most calls by, without starting Python.

A sieve errs towards yes: every call that the pattern catches must pass it. `hooks/sieve.ts` is the other half.
"""

import re
from collections.abc import Iterable

from memory_core.rules import commands, globs, programs, shell_edits
from memory_core.rules.book import Rule
from memory_core.rules.clues import Clue, Sieve
from memory_core.rules.pattern import Pattern

# All of ASCII but letters and digits separates words.
_WORD = re.compile(r"[0-9a-z\x80-\U0010ffff]+")


def of(rule: Rule) -> list[Sieve]:
    pattern = rule.pattern
    own = Sieve(
        id=rule.id,
        is_reminder=rule.answer == "remind",
        tools=pattern.tools,
        kind=pattern.kind,
        matches=tuple(clue for match in pattern.matches for clue in _of_match(pattern, match)),
        having=tuple(_of_having(pattern, text) for text in pattern.having),
    )
    if pattern.covers_shell_edits:
        return [own, _for_shell_edits(own)]
    return [own]


def _for_shell_edits(own: Sieve) -> Sieve:
    """The command names the path, a program that edits by hand, and any text that the rule looks for."""
    edits = [Clue(words=(program,)) for program in (*shell_edits.IN_PLACE_EDITORS, "tee")]
    edits += [Clue(words=(program,), parts=(">",)) for program in shell_edits.PRINTERS]
    texts = own.having or (Clue(),)
    having = tuple(Clue(words=edit.words, parts=(*edit.parts, *text.parts)) for edit in edits for text in texts)
    return own.model_copy(update={"tools": ("Bash",), "kind": "shell", "having": having})


def _of_match(pattern: Pattern, match: str) -> list[Clue]:
    if pattern.kind == "file":
        return [_clue([spelling]) for spelling in globs.spellings(match)]
    if pattern.kind == "other":
        return [_anywhere(match)]
    # Any word may be the program, whose directory does not count.
    return [_clue(map(programs.name_of, _without_short_flags(match)))]


def _of_having(pattern: Pattern, text: str) -> Clue:
    if pattern.kind == "shell" and (other := commands.other_command_in(text)):
        return _of_match(pattern, other)[0]
    if pattern.kind == "shell":
        return _clue(_without_short_flags(text))
    return _anywhere(text)


def _without_short_flags(text: str) -> list[str]:
    """`-f` may be typed as part of `-rf`."""
    return [word for word in commands.words_of(text) if not commands.is_short_flag(word)]


def _anywhere(text: str) -> Clue:
    return Clue(parts=tuple(_WORD.findall(text.lower())))


def _clue(globs_and_words: Iterable[str]) -> Clue:
    words, parts = [], []
    for text in map(str.lower, globs_and_words):
        for found in _WORD.finditer(text):
            if "*" in text[max(found.start() - 1, 0) : found.end() + 1]:
                parts.append(found[0])
            else:
                words.append(found[0])
    return Clue(words=tuple(words), parts=tuple(parts))
