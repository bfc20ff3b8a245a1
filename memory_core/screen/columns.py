"""A memory as one row of a table. The shell and the pane show the same columns."""

import unicodedata
from datetime import datetime

from memory_core.actions.list import CHECKED_BYTES, Listed, Listing
from memory_core.base.text import count, printable

_UNITS = (("y", 365 * 86_400), ("mo", 30 * 86_400), ("d", 86_400), ("h", 3_600), ("m", 60))
_FACTS = "{} {:>4} {:>5} {:>4}"
_TYPE_CELLS = 9

# What Claude Code leaves a command's output of a terminal of 80 by 24.
SCREEN_CELLS, SCREEN_ROWS = 74, 22

HEADING = _FACTS.format("type".ljust(_TYPE_CELLS), "age", "size", "read")


def facts(listed: Listed, now: datetime) -> str:
    """The columns under `HEADING`."""
    since = listed.archived_at or listed.modified
    kind = fitted(listed.note.type or "-", _TYPE_CELLS)
    return _FACTS.format(kind, age(since, now), _size(listed.bytes), age(listed.last_read, now))


def marks(listed: Listed) -> str:
    present = {
        "locked": listed.note.is_locked,
        "rule": listed.rules,
        count(len(listed.findings), "finding"): listed.findings,
        "promoted": listed.is_promoted,
    }
    return " ".join(word for word, is_so in present.items() if is_so)


def remarks(listing: Listing) -> list[str]:
    """What the table leaves out."""
    rows = [f"{name} is left alone because {why}." for name, why in listing.skipped.items()]
    if unchecked := sum(not (listed.is_checked or listed.archived_at) for listed in listing.memories):
        megabytes = CHECKED_BYTES // 1_000_000
        rows.append(f"{unchecked:,} past the newest {megabytes} MB show only index findings; `check` has all.")
    return rows


def age(then: datetime | None, now: datetime) -> str:
    if then is None:
        return "-"
    seconds = (now - then).total_seconds()
    for unit, length in _UNITS:
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return "now"


def width(text: str) -> int:
    """In a terminal's cells, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(bool(unicodedata.combining(character)) for character in text)


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - width(text))


def cut(text: str, cells: int) -> str:
    """At most this wide. The end gives way."""
    text = printable(text)
    if width(text) <= cells:
        return text
    text = text[:cells]
    while width(text) >= cells:
        text = text[:-1]
    return f"{text.rstrip()}…"


def fitted(text: str, cells: int) -> str:
    """Exactly this wide. The middle gives way, since names that begin alike differ at their ends."""
    text = printable(text)
    if width(text) > cells:
        head, tail = text[: cells // 2], text[-(cells // 2) :]
        while width(head) + width(tail) >= cells:
            if width(head) > width(tail):
                head = head[:-1]
            else:
                tail = tail[1:]
        text = f"{head}…{tail}"
    return padded(text, cells)


def _size(number: int) -> str:
    if number < 1_000:
        return f"{number}B"
    if number < 9_950:
        return f"{number / 1_000:.1f}K"
    return f"{number / 1_000:.0f}K"
