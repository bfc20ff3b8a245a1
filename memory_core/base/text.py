"""Measuring, shortening and taming text.

The BOM and line endings come off where text is read (`plain`), and go back on where it is written (`saved_like`).
All code between the two sees no BOM, and LF alone. The text as it is in its file is called `saved`.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

from memory_core.base.patterns import regex

# C0 and C1 controls but tab and newline, the marks that reorder a line, and lone surrogates.
_UNPRINTABLE = regex("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_BOM = "\ufeff"
_ENDING = regex(r"(?<!\r)(\r*\n)")
_LINE = regex(r"[^\n]*\n|[^\n]+")


def encode(text: str) -> bytes:
    return text.encode(errors="replace")


def size(text: str) -> int:
    return len(encode(text))


def digest(text: str) -> str:
    return hashlib.sha256(encode(text)).hexdigest()[:16]


def lines(text: str) -> list[str]:
    """Lines with their endings. `str.splitlines` would also break at form feeds and the like."""
    return _LINE.findall(text)


def new_lines(text: str, earlier: Iterable[str]) -> list[str]:
    """The lines of `text` that none of the earlier texts has."""
    known = {line.strip() for each in earlier for line in lines(each)}
    return [line.rstrip() for line in lines(text) if line.strip() and line.strip() not in known]


def plain(saved: str) -> str:
    text = saved.lstrip(_BOM)
    return _ENDING.sub("\n", text) if "\r" in text else text


def saved_like(original: str, text: str) -> str:
    """`text` with the BOM of `original`. Each line that was there keeps its own ending, and the rest get the usual."""
    text = plain(text)
    body = original.lstrip(_BOM)
    bom = original[: len(original) - len(body)]
    if "\r" not in body:
        return bom + text
    pieces = _ENDING.split(body)
    usual = "\r\n" if body.count("\r\n") * 2 > body.count("\n") else "\n"
    endings: dict[str, list[str]] = defaultdict(list)
    for line, ending in reversed(list(zip(pieces[::2], pieces[1::2], strict=False))):
        endings[line].append(ending)
    *closed, last = text.split("\n")
    return bom + "".join(line + (endings[line].pop() if endings[line] else usual) for line in closed) + last


def is_text(saved: str) -> bool:
    """Whether it can be edited by line. UTF-16 has NULs, and the old Mac OS ended its lines with a bare CR."""
    return "\0" not in saved and ("\n" in saved or "\r" not in saved)


def one_line(text: str, characters: int = 10_000) -> str:
    line = " ".join(text.split())
    return line if len(line) <= characters else line[: characters - 1].rstrip() + "…"


def clip(text: str, budget: int) -> str:
    """At most `budget` bytes, from both ends: a message tends to make its point first or last."""
    data = encode(text)
    if len(data) <= budget:
        return text
    half = max(1, (budget - 7) // 2)
    return (data[:half] + " […] ".encode() + data[-half:]).decode(errors="ignore")


def within(budget: int, pieces: Iterable[str]) -> list[str]:
    """The leading pieces that fit in `budget` bytes, one to a line."""
    taken = []
    for piece in pieces:
        budget -= size(piece) + 1
        if budget < 0:
            break
        taken.append(piece)
    return taken


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey instead of show."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
