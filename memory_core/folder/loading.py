"""How much of an index Claude Code loads."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

from memory_core.base import limits
from memory_core.base.patterns import regex
from memory_core.base.text import lines, plain
from memory_core.folder import frontmatter, links

_UNLOADED_COMMENT = regex(r"^ {0,3}<!--(?s:(?!<!--).)*?-->(?:[ \t]*\n+)?", re.MULTILINE)


class Load(NamedTuple):
    """How much of Claude Code's allowance an index takes."""

    lines: int
    units: int

    def fits(self, lines: int = limits.INDEX_LINES, units: int = limits.INDEX_UNITS) -> bool:
        return self.lines <= lines and self.units <= units


def measure(saved: str) -> Load:
    """Measure as the host does: without the frontmatter and the comments that begin a line, but with every CR."""
    body = frontmatter.split(plain(saved)).body
    fences = [found.span() for found in re.finditer(links.FENCE, body, re.MULTILINE)] if "<!--" in body else []

    def kept_of(comment: re.Match[str]) -> str:
        before = bisect_right(fences, (comment.start(), len(body)))
        is_in_code = before and comment.start() < fences[before - 1][1]
        return comment[0] if is_in_code else ""

    loaded = _UNLOADED_COMMENT.sub(kept_of, body).strip()
    breaks = loaded.count("\n")
    returns = min(breaks, saved.count("\r\n"))
    return Load(breaks + bool(loaded), len(loaded.encode("utf-16-le")) // 2 + returns)


def loaded(text: str) -> str:
    """An index, up to where Claude Code cuts it."""
    if measure(text).fits():
        return text
    rows = lines(text)
    too_many = bisect_left(range(len(rows) + 1), True, key=lambda n: not measure("".join(rows[:n])).fits())
    return "".join(rows[: too_many - 1])
