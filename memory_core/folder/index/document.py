"""An index as one parsed value. All that we know of its format is here: how it is read, and how an entry is written."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, cast

from memory_core.base.patterns import regex
from memory_core.base.text import printable
from memory_core.folder import frontmatter, links
from memory_core.folder.links import Pointer

BULLET = r"[ \t]*(?:[-*+•]|\d{1,6}[.)])[ \t]+"

Kind = Literal["header", "blank", "comment", "fence", "heading", "item", "prose"]

_INDENTED_FENCE = r"(?=[ \t])" + links.FENCE.replace("fence", "inner")
# `ancestry.json` and exports hold hashes of these blocks, so to cut elsewhere is to change a stored format.
_BLOCK = regex(
    rf"(?P<blank>[ \t]*\n)"
    rf"|(?P<comment><!--(?s:(?!<!--).)*?-->[^\n]*\n)"
    rf"|{links.FENCE}\n?"
    rf"|(?P<heading>\#{{1,6}}[ \t][^\n]*\n?)"
    rf"|(?P<item>(?P<bullet>{BULLET})[^\n]*(?:\n(?:{_INDENTED_FENCE}|(?!{BULLET})[ \t]+\S[^\n]*))*\n?)"
    rf"|[^\n]*\n|[^\n]+",
    re.MULTILINE,
)
_EMPHASIS = {"", "*", "**", "_", "__"}
_TAIL = regex(r"(?P<separator>[*_]*[ \t]*(?:[—–:：|·-]+[ \t]*)?)(?P<hook>.*)", re.DOTALL)


class Entry(NamedTuple):
    """A list item that is one link and a hook, such as `- [Title](file.md) — hook`."""

    start: int
    end: int
    pointer: Pointer
    lead: str
    title: str
    separator: str
    hook: str


@dataclass(frozen=True, slots=True)
class Block:
    """What is kept, moved or dropped whole: a list item with its wrapped lines, code, a comment or a line."""

    text: str
    kind: Kind
    start: int = 0
    entry: Entry | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def depth(self) -> int:
        return len(self.text) - len(self.text.lstrip())


@dataclass(frozen=True)
class Index:
    """Its blocks, joined again, are its text."""

    text: str
    blocks: tuple[Block, ...]

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(block.entry for block in self.blocks if block.entry)

    @cached_property
    def headings(self) -> list[int]:
        """Their places among the blocks."""
        return [at for at, block in enumerate(self.blocks) if block.kind == "heading"]

    def place_of(self, offset: int) -> int:
        """The place of the block that holds this character."""
        return bisect_right(self.blocks, offset, key=lambda block: block.start) - 1

    def heading_over(self, place: int) -> int | None:
        above = bisect_right(self.headings, place)
        return self.headings[above - 1] if above else None

    def section(self, heading: int | None) -> range:
        """The places from a heading, or from the top, to the next heading."""
        following = 0 if heading is None else bisect_right(self.headings, heading)
        end = self.headings[following] if following < len(self.headings) else len(self.blocks)
        return range(heading or 0, end)

    def past_item(self, place: int) -> int:
        """The place after a list item and the items that are nested in it."""
        end = place + 1
        while end < len(self.blocks) and self.blocks[end].kind != "blank":
            if self.blocks[end].depth <= self.blocks[place].depth:
                break
            end += 1
        return end

    @property
    def visible_end(self) -> int:
        """The end of the text, or the start of code that is never closed and would swallow a new line."""
        if self.blocks and swallows_what_follows(self.blocks[-1]):
            return self.blocks[-1].start
        return len(self.text)


@links.cached_by_text
def parse(text: str) -> Index:
    body_start = len(text) - len(frontmatter.split(text).body)
    blocks = [Block(text[:body_start], "header")] if body_start else []
    every_link = [pointer for pointer in links.pointers(text) if pointer.kind == "link"]
    starts = [link.start for link in every_link]
    for found in _BLOCK.finditer(text, body_start):
        start, end = found.span()
        own = every_link[bisect_left(starts, start) : bisect_left(starts, end)]
        entry = _entry(text, found, own[0]) if found["item"] and len(own) == 1 else None
        blocks.append(Block(found[0], cast(Kind, found.lastgroup or "prose"), start, entry))
    return Index(text, tuple(blocks))


def entries(text: str) -> tuple[Entry, ...]:
    return parse(text).entries


def _entry(text: str, item: re.Match[str], link: Pointer) -> Entry | None:
    opens, closes = link.whole
    tail = _TAIL.match(text, closes, item.end())
    holds_more = "<!--" in item[0] or item["inner"]
    if tail is None or holds_more or text[item.end("bullet") : opens] not in _EMPHASIS:
        return None
    hook = " ".join(tail["hook"].split())
    return Entry(*item.span(), link, text[item.start() : opens], words_of(link, text), tail["separator"], hook)


def words_of(link: Pointer, text: str) -> str:
    """What a Markdown link shows."""
    return text[link.whole[0] + 1 : text.rindex("](", link.whole[0], link.start)]


def swallows_what_follows(block: Block) -> bool:
    return not links.visible(f"{block.text}\n.").endswith(".")


def line(lead: str, title: str, target: str, hook: str, style: Entry | None) -> str:
    """An entry, with every word of its title and its hook. Only what would break the index is spelt another way."""
    closing = lead[len(lead.rstrip("*_")) :]
    separator = style.separator if style and style.hook else f"{closing} — "
    title, hook = (printable(" ".join(words.split())).replace("<!--", "<\\!--") for words in (title, hook))
    tail = separator + links.LINK.sub(_as_words, hook) if hook else closing
    if not _reads_back(title):
        title = re.sub(r"[][`\\]", "", title)
    return f"{lead}[{title}]({target}){tail}"


def _as_words(link: re.Match[str]) -> str:
    """With a second link, the line would be no entry."""
    return f"{link['title']} ({link['target']})"


def _reads_back(title: str) -> bool:
    found = entries(f"- [{title}](a.md) `b`")
    return bool(found) and found[0].title == title and not title.endswith("\\")
