"""The part of a memory that is about one thing, such as a file.

A memory is cut into **blocks**: paragraphs, list items and the rows of tables. A block keeps what cannot be understood
without it, such as its example or its reason, and knows the heading and the sentence that it stands under.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from memory_core.base import sentences
from memory_core.base.patterns import regex
from memory_core.base.text import encode, size
from memory_core.code import mentions

_FENCE = regex(r"\s*(?:```|~~~)")
_HEADING = regex(r"#{1,6}\s")
_ITEM = regex(r" ?(?:[-*+]|\d+[.)])\s|\|")
_RULER = regex(r"\|[\s|:-]+$")
# Claude Code asks for the two labels, in these words, after the rule that they explain.
_GOES_ON = regex(r"\s|```|~~~|\**(?:Why|How to apply)\**:")
_GAP = "[…]"


@dataclass(frozen=True)
class Block:
    text: str
    # Its headings, then the sentence that introduces its list or the head of its table.
    under: tuple[str, ...] = ()
    # Where it stands in the memory.
    place: int = field(default=0, compare=False)

    @cached_property
    def words(self) -> frozenset[str]:
        """The paths and names that it mentions, or stands under."""
        paths, names = mentions.in_text("\n".join([*self.under, self.text]))
        return frozenset([*paths, *names])


def blocks_of(body: str) -> list[Block]:
    blocks: list[Block] = []
    headings: dict[int, str] = {}
    opening: tuple[str, ...] = ()
    may_go_on = False
    for piece in _pieces(body):
        if _HEADING.match(piece):
            level = piece.index(piece.lstrip("#"))
            headings = {above: each for above, each in headings.items() if above < level} | {level: piece}
            opening = ()
        elif may_go_on and _RULER.match(piece):
            opening = (*opening, f"{blocks.pop().text}\n{piece}")
        elif _ITEM.match(piece):
            if may_go_on and not _ITEM.match(blocks[-1].text) and blocks[-1].text.rstrip("*").endswith((":", "：")):
                opening = (blocks.pop().text,)
            blocks.append(Block(piece, (*headings.values(), *opening)))
        elif may_go_on and _GOES_ON.match(piece):
            blocks[-1] = replace(blocks[-1], text=f"{blocks[-1].text}\n{piece}")
        else:
            opening = ()
            blocks.append(Block(piece, tuple(headings.values())))
        may_go_on = bool(blocks) and not _HEADING.match(piece) and not _RULER.match(piece)
    return [replace(block, place=place) for place, block in enumerate(blocks, 1)]


def excerpt(blocks: Sequence[Block], is_telling: Callable[[str], bool], room: int) -> str:
    """As many of the blocks as fit in `room` bytes. If the first does not, it is cut around its telling sentence."""
    taken: list[Block] = []
    for block in blocks:
        if size(_joined([*taken, block])) <= room:
            taken.append(block)
        elif not taken:
            return _cut(_joined([block]), is_telling, room)
    return _joined(taken)


def _pieces(body: str) -> Iterator[str]:
    """A blank line, a heading or an item ends one, except inside a fence."""
    lines: list[str] = []
    is_fenced = False
    for line in map(str.rstrip, body.split("\n")):
        begins = not line or _HEADING.match(line) or _ITEM.match(line)
        if lines and not is_fenced and (begins or _HEADING.match(lines[0]) or lines[0].startswith("|")):
            yield "\n".join(lines)
            lines = []
        if line or is_fenced:
            lines.append(line)
        if _FENCE.match(line) and line.count("```") + line.count("~~~") == 1:
            is_fenced = not is_fenced
    if lines:
        yield "\n".join(lines)


def _joined(blocks: Iterable[Block]) -> str:
    lines: list[str] = []
    under: tuple[str, ...] = ()
    for block in sorted(blocks, key=lambda block: block.place):
        lines += [*(each for each in block.under if each not in under), block.text]
        under = block.under
    return "\n".join(lines)


def _cut(text: str, is_telling: Callable[[str], bool], room: int) -> str:
    """Whole sentences, from the one before the first that tells."""
    ends = sentences.ends(text)
    starts = [0, *ends[:-1]]
    first = next((at for at, end in enumerate(ends) if is_telling(text[starts[at] : end])), 0)
    room -= 2 * size(f" {_GAP}")
    start = starts[first]
    if first and size(text[starts[first - 1] : ends[first]]) <= room:
        start = starts[first - 1]
    limit = start + len(encode(text[start:])[:room].decode(errors="ignore"))
    end = max((each for each in ends if start < each <= limit), default=limit)
    parts = [_GAP * (start > 0), text[start:end].strip(), _GAP * (end < len(text))]
    return " ".join(filter(None, parts))
