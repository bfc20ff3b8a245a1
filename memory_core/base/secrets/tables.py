"""Credentials in tables: under a heading such as "Password", or in the row that begins with it."""

import re
from collections.abc import Iterator

from memory_core.base.patterns import regex
from memory_core.base.secrets import statements
from memory_core.base.secrets import values as shapes
from memory_core.base.secrets.labels import Label, Role
from memory_core.base.secrets.values import MASK, Span

_LONGEST_ROW = 1_000
_LONGEST_HEADING = 40
_RULE = regex(r"[ \t>|:+-]*-[ \t\r|:+-]*")
# "Password" and "DB password (prod)" head passwords. "Password policy" does not.
_HEADING_END = r"(?i)(?:[ _-]?(?:key|value))?[ \t\r*`:：\"]*(?:[(（].*[)）]|/.*|(?:for|de|do|del|от|для) .*)?[ \t\r*]*"


class Tables:
    """The tables of one text."""

    def __init__(self, text: str) -> None:
        self._text = text
        # How far each column has been read. Without it, a column of labels would be read once for each.
        self._read_to: dict[tuple[str, int, Role], int] = {}

    def values(self, label: Label) -> Iterator[Span]:
        text = self._text
        earliest = max(0, label.start - _LONGEST_ROW)
        start = text.rfind("\n", earliest, label.start) + 1
        end = self._end_of_line(label.end)
        if start < earliest or end is None:
            return
        separator = _separator(text[start:end])
        if not separator:
            return
        # A table also lists render passes and bus passes.
        if label.word == "pass" and not re.search(r"(?i)user|login|account|host", text[start:end]):
            return
        cells = self._cells(start, end, separator)
        column = text.count(separator, start, label.start)
        opens, closes = cells[column]
        if len(text[opens:closes].strip()) > _LONGEST_HEADING or not re.fullmatch(
            _HEADING_END, text[label.end : closes]
        ):
            return
        below = self._end_of_line(end + 1)
        is_ruled = below is not None and bool(_RULE.fullmatch(text[end + 1 : below]))
        if is_ruled or separator != "|":
            yield from self._column(end, separator, column, len(cells), label.role)
        if not is_ruled and separator != "," and label.role != "key":
            for cell in cells[column + 1 :]:
                yield from self._in_cell(cell, label.role, allows_words=False)

    def _column(self, end: int, separator: str, column: int, width: int, role: Role) -> Iterator[Span]:
        key = (separator, column, role)
        if end < self._read_to.get(key, 0):
            return
        while (next_end := self._end_of_line(end + 1)) is not None:
            cells = self._cells(end + 1, next_end, separator)
            if len(cells) <= max(column, 1) or (separator != "|" and len(cells) != width):
                return
            end = self._read_to[key] = next_end
            yield from self._in_cell(cells[column], role, allows_words=True)

    def _in_cell(self, cell: Span, role: Role, *, allows_words: bool) -> Iterator[Span]:
        content = self._text[cell[0] : cell[1]]
        # The value may be set off as code or in bold, and may have a remark after it.
        found = re.fullmatch(r"\s*(?:`|\*\*|\")?(\S(?:.*?\S)??)(?:`|\*\*|\")?(?: [(（].*)?\s*", content[:200])
        if not found or MASK in content:
            return
        value = found[1]
        start, end = cell[0] + found.start(1), cell[0] + found.end(1)
        pair = re.fullmatch(r"[\w.@-]+`?(?: / |/|:)`?(\S+)", value)
        if pair and role in {"account", "password"} and statements.is_paired_password(pair[1]):
            yield start + pair.start(1), end
        elif _is_credential(value, role, allows_words):
            yield start, end

    def _end_of_line(self, at: int) -> int | None:
        """None past the end of the text, and for a line too long to be a row."""
        end = self._text.find("\n", at, at + _LONGEST_ROW)
        if end >= 0:
            return end
        if at <= len(self._text) < at + _LONGEST_ROW:
            return len(self._text)
        return None

    def _cells(self, start: int, end: int, separator: str) -> list[Span]:
        cells = []
        for content in self._text[start:end].split(separator):
            cells.append((start, start + len(content)))
            start += len(content) + 1
        return cells


def _separator(line: str) -> str:
    for separator in "|│\t":
        if separator in line:
            return separator
    if "," in line and ", " not in line:
        return ","
    return ""


def _is_credential(value: str, role: Role, allows_words: bool) -> bool:
    if re.search("[\u3000-\u9fff\uac00-\ud7af]", value):
        return False
    if role == "account":
        return shapes.has_symbol(value) and "@" not in value and statements.is_paired_password(value)
    if statements.fits(value, role):
        return True
    if role == "passphrase" and shapes.is_phrase(value):
        return True
    return allows_words and role in {"password", "passphrase"} and shapes.is_odd_word(value)
