"""The details that rewording cannot replace: URLs, paths, code, numbers, dates and identifiers."""

import re
from functools import cached_property

from memory_core.base.patterns import regex
from memory_core.folder import dates

_LITERAL = regex(
    r"""
      ^[ \t]*\d+[.)][ \t] | \[\[[^\]\n]{1,200}\]\] | ^[ \t]*(?:```|~~~).* | \b(?:e\.g|i\.e)\b  # not facts
    | `(?P<code>[^`\n]{1,500})`
    | (?P<url>https?://[!#-'*-;=?-Z^_a-z~]*[\w/])
    | (?<![\w./~@-])(?P<word>(?:[.~]{0,2}/|--|\.)?\w[\w./@:-]*+)
    """,
    re.VERBOSE | re.MULTILINE | re.ASCII,
)
_NOT_PROSE = regex(r"^[.~/-]|\w[._@]\w|[a-z][A-Z]|/.+/|/$|\d")
_MEASURE = regex(r"(\d[\d.:/-]*?)-?[A-Za-z-]*")
_ALTERNATIVES = regex(r"(?=.*(?:[A-Z\d]|\.js/))\w[\w.-]*(?:/\w[\w.-]*)+")
_FILE_NAME = regex(r"(?<!/next)(?<!/node)(?<!/vue)(?<!/nuxt)\.[a-z]{1,5}$", re.IGNORECASE)
_THOUSANDS = regex(r"(?<=\d),(?=\d{3}\b)")


def found_in(text: str) -> list[str]:
    literals = []
    for found in _LITERAL.finditer(_THOUSANDS.sub("", text)):
        word = (found["word"] or "").rstrip(".:-")
        if _NOT_PROSE.search(word):
            # "30s", "30-second" and "30 seconds" all state 30.
            literals.append(measure[1] if (measure := _MEASURE.fullmatch(word)) else word)
        elif found["code"] or found["url"]:
            literals.append((found["code"] or found["url"]).strip())
    return list(dict.fromkeys(filter(None, literals)))


def lost(source: str, result: str) -> list[str]:
    """The literals of `source` that `result` lacks."""
    kept = Text(result)
    return [literal for literal in found_in(source) if not kept.holds(literal)]


def kind_of(literal: str) -> str:
    """A value is corrected by another of its kind."""
    if dates.meanings(literal):
        return "date"
    if not re.search("[A-Za-z]", literal):
        return "number"
    return "url" if "://" in literal else "name"


class Text:
    """A text in which to look for literals."""

    def __init__(self, text: str) -> None:
        self._flat = _flat(text)

    @cached_property
    def _days(self) -> set[dates.Day]:
        return dates.stated_in(self._flat)

    def holds(self, literal: str) -> bool:
        if _holds(self._flat, _flat(literal)):
            return True
        if meanings := dates.meanings(literal):
            return any(dates.is_among(day, self._days) for day in meanings)
        # "Next.js/Vercel" is two names, and "Next.js on Vercel" has both. A path is one name.
        if _ALTERNATIVES.fullmatch(literal) and not _FILE_NAME.search(literal):
            return all(_holds(self._flat, _flat(piece)) for piece in literal.split("/"))
        return False


def _flat(text: str) -> str:
    return " ".join(_THOUSANDS.sub("", text).casefold().split())


def _holds(text: str, literal: str) -> bool:
    # 16 is not in 160, 2016 or 16.2, nor is `--force` in `--force-with-lease`.
    before = r"(?<!\d)(?<!\d\.)" if literal[0].isdigit() else ""
    after = r"(?!\.?\d)" if literal[-1].isdigit() else r"(?![_-]\w)" if literal[-1].isalpha() else ""
    return literal in text and re.search(before + re.escape(literal) + after, text, re.ASCII) is not None
