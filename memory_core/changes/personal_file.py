"""The text of the personal file. It is the user's to edit, so we add and remove single items and leave the rest.

Each item of ours has a comment with its id, by which it is known again after it has been moved or reworded.
"""

import re
import textwrap
from typing import NamedTuple

from memory_core.base.patterns import regex
from memory_core.base.text import digest, lines, one_line, plain, saved_like

# Claude Code loads the file into every conversation.
MAX_ITEMS = 40
MAX_CHARACTERS = 6_000

HEADING = (
    "# My preferences, in every project\n\n"
    "<!-- `dream-pass promote` adds to this list, and `dream-pass demote` takes from it. Your edits are kept. -->\n\n"
)

_BULLET = regex(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+")
_FENCE = regex(r"[ \t]+(`{3,}(?=[^`]*$)|~{3,})")
_ID = regex(r"(?<!`)<!--\s*id:\s*([0-9a-f]{8})\s*-->", re.IGNORECASE)


class Item(NamedTuple):
    id: str
    # The place of its first line, and its lines as they stand.
    place: int
    source: str

    @property
    def words(self) -> str:
        return _words(self.source)


def id_of(words: str) -> str:
    return digest(words.casefold())[:8]


def source_of(words: str) -> str:
    """Code blocks, and any words between them, are indented under the first line."""
    rows = words.split("\n")
    first = "-" if _FENCE.match(f" {words}".partition("\n")[0]) else f"- {rows.pop(0)}"
    return "\n".join([f"{first} <!-- id:{id_of(words)} -->", *(f"  {row}" if row else "" for row in rows)])


def items(text: str) -> list[Item]:
    """Every list item, with the lines that it is wrapped onto. One without a comment is known by its words."""
    groups: list[tuple[int, list[str]]] = []
    is_open = False
    fence = ""
    for place, line in enumerate(plain(text).split("\n")):
        is_indented = line[:1] in {" ", "\t"}
        if fence and (is_indented or not line):  # In an item's code, a dash or an empty line begins nothing.
            groups[-1][1].append(line)
            if line.strip().startswith(fence):
                fence = ""
            continue
        fence = ""
        if is_open and is_indented and line.strip() and not _BULLET.match(line):
            groups[-1][1].append(line)
            if opening := _FENCE.match(line):
                fence = opening[1]
            continue
        is_open = bool(_BULLET.match(line) or _ID.search(line))
        if is_open:
            groups.append((place, [line]))
    found = []
    for place, own in groups:
        source = "\n".join(own).rstrip("\n")
        stated = _ID.search(source)
        found.append(Item(stated[1].lower() if stated else id_of(_words(source)), place, source))
    return found


def find(text: str, item_id: str) -> Item | None:
    return next((item for item in items(text) if item.id == item_id), None)


def with_item(saved: str, source: str, place: int | None = None) -> str:
    """At the end, or where it was before, unless that is now inside something else."""
    text = plain(saved)
    if not text.strip():
        text += HEADING
    rows = lines(text)
    new = [line + "\n" for line in source.split("\n")]
    if place not in {item.place for item in items(text)} | {_end_of(item) for item in items(text)}:
        place = None
    if place is None or place >= len(rows):
        place = len(rows)
        if not rows[-1].endswith("\n"):
            rows[-1] += "\n"
            new[-1] = new[-1].removesuffix("\n")
    return saved_like(saved, "".join([*rows[:place], *new, *rows[place:]]))


def without_item(saved: str, item: Item) -> str:
    """Empty if nothing but our own heading would be left."""
    rows = lines(plain(saved))
    rest = "".join([*rows[: item.place], *rows[_end_of(item) :]])
    if _end_of(item) == len(rows) and not saved.endswith("\n"):
        rest = rest.removesuffix("\n")
    return "" if rest.strip() == HEADING.strip() else saved_like(saved, rest)


def fits(text: str) -> bool:
    return len(items(text)) <= MAX_ITEMS and len(plain(text)) <= MAX_CHARACTERS


def _end_of(item: Item) -> int:
    return item.place + item.source.count("\n") + 1


def _words(source: str) -> str:
    bullet = _BULLET.match(source)
    rows = _ID.sub("", source[bullet.end() if bullet else 0 :]).split("\n")
    code_at = next((place for place, row in enumerate(rows) if place and _FENCE.match(row)), len(rows))
    code = textwrap.dedent("\n".join(rows[code_at:]))
    return f"{one_line(' '.join(rows[:code_at]))}\n{code}".strip()
