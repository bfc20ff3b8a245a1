"""The tables and lists of a note, and whether another note still has them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from memory_core.base.patterns import regex
from memory_core.base.text import one_line
from memory_core.folder import links
from memory_core.folder.index import BULLET
from memory_core.folder.words import share, terms

_FEWEST_ROWS = 2
_FEWEST_ITEMS = 3
_RULER = regex(r"[ \t]*\|?[ \t]*:?-+:?[ \t]*(?:\|[ \t]*:?-+:?[ \t]*)+\|?[ \t]*|[ \t]*\|[ \t]*:?-+:?[ \t]*\|[ \t]*")
_ITEM = regex(BULLET)
_CAPTION = regex(r"#{1,6}[ \t].*|.*[:：][*_]*|\*\*.*\*\*")


@dataclass(frozen=True)
class Block:
    kind: Literal["table", "list"]
    # The heading, or the line that introduces it.
    caption: str
    rows: tuple[str, ...]
    # A table's first row.
    columns: str = ""

    @property
    def label(self) -> str:
        words = self.caption or self.columns or self.rows[0]
        return f"the {self.kind} “{one_line(words.strip('#*_:：| '), 50)}”"


def blocks(text: str) -> list[Block]:
    lines = re.sub(links.FENCE, "", text, flags=re.MULTILINE).split("\n")
    found = []
    caption = ""
    at = 0
    while at < len(lines):
        line = lines[at]
        if "|" in line and at + 1 < len(lines) and _RULER.fullmatch(lines[at + 1]):
            rows, at = _rows_from(lines, at + 2)
            if len(rows) >= _FEWEST_ROWS:
                found.append(Block("table", caption, rows, line))
        elif _ITEM.match(line):
            rows, at = _items_from(lines, at)
            if len(rows) >= _FEWEST_ITEMS:
                found.append(Block("list", caption, rows))
        else:
            if _CAPTION.fullmatch(line.strip()):
                caption = line.strip()
            at += 1
    return found


def words_of(text: str) -> set[str]:
    return terms(text) | set(re.findall(r"\d+", text))


def is_kept(block: Block, others: Iterable[set[str]]) -> bool:
    """Whether most of its rows are in these texts, in whatever form. Each text is given as its `words_of`."""
    missing = [words for words in map(words_of, block.rows) if words]
    may_be_missing = len(missing) / 2
    least_share = 0.6
    if block.kind == "table":
        may_be_missing = len(missing) / 3
        least_share = 0.75
    for other in others:
        missing = [words for words in missing if share(words, other) < least_share]
        if len(missing) <= may_be_missing:
            return True
    return len(missing) <= may_be_missing


def is_version_of(block: Block, other: Block) -> bool:
    """Whether two tables have the same columns and rows, whatever their values."""
    if not block.columns or terms(block.columns) != terms(other.columns) or other.kind != "table":
        return False
    return share(set(map(_first_cell, block.rows)), set(map(_first_cell, other.rows))) >= 2 / 3


def _first_cell(row: str) -> str:
    return row.strip(" \t|").partition("|")[0].strip(" *`").casefold()


def _rows_from(lines: list[str], start: int) -> tuple[tuple[str, ...], int]:
    end = start
    while end < len(lines) and "|" in lines[end]:
        end += 1
    return tuple(lines[start:end]), end


def _items_from(lines: list[str], at: int) -> tuple[tuple[str, ...], int]:
    """Items may be wrapped, and may have blank lines between them."""
    items: list[str] = []
    while at < len(lines):
        line = lines[at]
        if bullet := _ITEM.match(line):
            items.append(line[bullet.end() :])
        elif line[:1] in {" ", "\t"} and "|" not in line:
            items[-1] += line
        elif line.strip():
            break
        at += 1
    return tuple(items), at
