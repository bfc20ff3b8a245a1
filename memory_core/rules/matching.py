"""Whether a pattern catches a call, and the literal words without which it cannot."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, assert_never

from memory_core.base.patterns import regex
from memory_core.rules import paths
from memory_core.rules.pattern import RUN_COMMANDS, Call, Pattern, kind_of
from memory_core.rules.shell import commands, programs, reading, stand_ins
from memory_core.rules.shell.commands import Line
from memory_core.rules.shell.programs import Runner

# All of ASCII but letters and digits separates words.
_WORD = regex(r"[0-9a-z\x80-\U0010ffff]+")
_NAMES_A_FIELD = regex(r"\w+: ")
# Of the files that one line names, this many that have a rule's words are tried.
_MOST_STAND_INS = 2_000


class Clue(NamedTuple):
    """A text has the clue if it has each of `words` whole, and each of `parts` anywhere. All are in lower case."""

    words: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()


def catches(pattern: Pattern, call: Call) -> bool:
    is_stand_in = call.tool in RUN_COMMANDS and pattern.tool in stand_ins.PROGRAMS
    if not (is_stand_in or pattern.is_about(call.tool)):
        return False
    kind = kind_of("Bash" if is_stand_in else pattern.tool)
    match kind:
        case "shell":
            return _catches_line(pattern, call) or _catches_line(pattern, _unread_with_clues(pattern, call))
        case "file":
            return _catches_file(pattern, call)
        case "other":
            return _catches_text(pattern, call)
        case _:
            assert_never(kind)


@lru_cache(maxsize=4096)
def clues_to_match(kind: str, match: str) -> list[Clue]:
    """A call that fits the match has one of these in its command, its path or its input."""
    if kind == "file":
        return [_clue([spelling]) for spelling in paths.spellings(match)]
    if kind == "other":
        return [_anywhere(match)]
    # Any word may be the program, whose directory does not count.
    return [_clue(word if "*" in word.lstrip("*") else programs.name_of(word) for word in _without_short_flags(match))]


@lru_cache(maxsize=4096)
def clue_to_having(kind: str, text: str) -> Clue:
    if kind != "shell":
        return _anywhere(text)
    if other := commands.other_command_in(text):
        return clues_to_match(kind, other)[0]
    return _clue(_without_short_flags(text))


# Every rule asks about the same call, and a call may be as long as a file.
@lru_cache(maxsize=4)
def _line(call: Call) -> Line:
    return Line(call)


@lru_cache(maxsize=4)
def _stood_for(call: Call) -> list[tuple[Call, frozenset[Runner]]]:
    return stand_ins.made_by(_line(call))


@lru_cache(maxsize=4)
def _searchable(call: Call) -> str:
    return f"{call.top} {call.cwd} {call.command} {reading.unquoted(call.command)}".lower()


def _catches_line(pattern: Pattern, call: Call | None) -> bool:
    if call is None or not (matches := _matches_worth_trying(pattern, _searchable(call))):
        return False
    if pattern.kind == "shell":
        return _line(call).fits(pattern, matches)
    made = [each for each, inside in _stood_for(call) if inside.issubset(pattern.inside)]
    if len(made) > _MOST_STAND_INS:
        clues = [clue for each in matches for clue in clues_to_match(pattern.kind, each)]
        made = [each for each in made if any(_is_in(clue, _place_of(each)) for clue in clues)]
    return any(catches(pattern, each) for each in made[-_MOST_STAND_INS:])


def _unread_with_clues(pattern: Pattern, call: Call) -> Call | None:
    """Of a line that is too long to read whole, the further commands that have the pattern's words."""
    matches = _matches_worth_trying(pattern, _searchable(call))
    if not matches or not _line(call).unread:
        return None

    def with_any(clues: Iterable[Clue], texts: list[str]) -> list[str]:
        found = []
        for clue in clues:
            kept = texts
            for piece in clue.words + clue.parts:
                kept = [text for text in kept if piece in text.lower()]
            found += kept
        return list(dict.fromkeys(found))

    texts = with_any((clue for each in matches for clue in clues_to_match(pattern.kind, each)), _line(call).unread)
    if pattern.having:
        texts = with_any((clue_to_having(pattern.kind, each) for each in pattern.having), texts)
    return replace(call, input={"command": "\n".join(reversed(texts))})


def _matches_worth_trying(pattern: Pattern, text: str) -> list[str]:
    if pattern.having and not any(_is_in(clue_to_having(pattern.kind, each), text) for each in pattern.having):
        return []
    return [each for each in pattern.matches if any(_is_in(clue, text) for clue in clues_to_match(pattern.kind, each))]


def _is_in(clue: Clue, text: str) -> bool:
    return all(piece in text for piece in clue.words + clue.parts)


def _place_of(call: Call) -> str:
    return f"{call.top} {call.cwd} {call.named_path or call.text}".lower()


def _catches_file(pattern: Pattern, call: Call) -> bool:
    named = _place_of(call)
    globs = [each for each in pattern.matches if any(_is_in(clue, named) for clue in clues_to_match("file", each))]
    if not call.named_path or not globs:
        return False
    if pattern.having and not any(_adds(text, call) for text in pattern.having):
        return False
    if not any(paths.covers(glob, call.path, call.top) for glob in globs):
        return False
    if pattern.files and call.is_of_existing_file != (pattern.files == "existing"):
        return False
    return not any(paths.covers(glob, call.path, call.top) for glob in pattern.unless)


def _adds(text: str, call: Call) -> bool:
    """An edit that only keeps the text, or takes it out, does not add it."""
    return any(_times_in(text, new) > _times_in(text, old) for old, new in call.written)


@lru_cache(maxsize=256)  # One command may write the same text to many files.
def _times_in(text: str, written: str) -> int:
    """`print(` is not in `pprint(`."""
    if text.split()[0] not in written:
        return 0
    expression = r"\s+".join(map(re.escape, text.split()))
    if re.match(r"\w", text, re.ASCII):
        expression = rf"(?<![A-Za-z0-9_]){expression}"
    if re.match(r"[A-Za-z]", text[-1]):
        expression += "(?![a-z])"
    return len(re.findall(expression, written))


def _catches_text(pattern: Pattern, call: Call) -> bool:
    def has_any(literals: tuple[str, ...]) -> bool:
        return any(_has_words(literal, text) for literal in literals for text in _spellings(call))

    if not has_any(pattern.matches) or has_any(pattern.unless):
        return False
    return not pattern.having or has_any(pattern.having)


@lru_cache(maxsize=4)
def _spellings(call: Call) -> list[str]:
    """A field may be written `draft: true`, or as in JSON."""
    as_json = [json.dumps(call.input, ensure_ascii=False, separators=each) for each in [(", ", ": "), (",", ":")]]
    return [text.lower() for text in (f" {' '.join(call.text.split())} ", *as_json)]


def _has_words(literal: str, text: str) -> bool:
    """It begins and ends where words do, unless a `*` stands there. After a field's name, `main-2` is one word."""
    inside_a_word = "[a-z0-9_-]" if _NAMES_A_FIELD.match(literal) else "[a-z0-9]"
    pieces = literal.lower().split("*")
    expressions = list(map(re.escape, pieces))
    if re.match("[a-z0-9]", pieces[0]):
        expressions[0] = f"(?<!{inside_a_word}){expressions[0]}"
    if re.match("[a-z0-9]", pieces[-1][-1:]):
        expressions[-1] += f"(?!{inside_a_word})"
    at = 0
    for piece, expression in zip(pieces, expressions, strict=True):
        found = re.compile(expression).search(text, at) if piece in text else None
        if found is None:
            return False
        at = found.end()
    return True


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
    return Clue(tuple(words), tuple(parts))
