"""The index is its owner's document. These functions edit single entries and leave the rest as it is."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

from memory_core.base import limits
from memory_core.base.text import lines, newline_of, one_line, plain, printable
from memory_core.folder import frontmatter, links
from memory_core.folder.links import Links, Pointer
from memory_core.folder.words import CJK, terms

BULLET = r"[ \t]*(?:[-*+•]|\d{1,6}[.)])[ \t]+"

_ITEM = re.compile(
    rf"(?:^|(?<=\A\ufeff))(?P<bullet>{BULLET})[^\n]*(?:\n(?!{BULLET})[ \t]+[^\s][^\n]*)*\n?", re.MULTILINE
)
_EMPHASIS = {"", "*", "**", "_", "__"}
_TAIL = re.compile(r"(?P<separator>[*_]*[ \t]*(?:[—–:：|·-]+[ \t]*)?)(?P<hook>.*)", re.DOTALL)
_BREAK = re.compile(f"[ {CJK}，。、；]")
_COMMENT = re.compile(r"^ {0,3}<!--(?s:(?!<!--).)*?-->(?:[ \t]*\n+)?", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Entry:
    """A list item that is one link and a hook, such as `- [Title](file.md) — hook`."""

    start: int
    end: int
    pointer: Pointer
    lead: str
    title: str
    separator: str
    hook: str


@dataclass(frozen=True, slots=True)
class Load:
    """How much of Claude Code's allowance an index takes."""

    lines: int
    units: int

    def fits(self, lines: int = limits.INDEX_LINES, units: int = limits.INDEX_UNITS) -> bool:
        return self.lines <= lines and self.units <= units


def measure(text: str) -> Load:
    """Measure as the host does: after it removes the frontmatter and the comments that begin a line."""
    body = frontmatter.split(text).body
    fenced = [found.span() for found in re.finditer(links.FENCE, body, re.MULTILINE)]

    def kept_of(comment: re.Match[str]) -> str:
        is_in_code = any(start <= comment.start() < end for start, end in fenced)
        return comment[0] if is_in_code else ""

    loaded = _COMMENT.sub(kept_of, body).strip()
    return Load(loaded.count("\n") + bool(loaded), len(loaded.encode("utf-16-le")) // 2)


@lru_cache(maxsize=links.TEXTS_CACHED)
def entries(text: str) -> tuple[Entry, ...]:
    every_link = [pointer for pointer in links.pointers(text) if pointer.kind == "link"]
    starts = [link.start for link in every_link]
    found = []
    for item in _ITEM.finditer(links.visible(text)):
        start, end = item.span()
        own = every_link[bisect_left(starts, start) : bisect_left(starts, end)]
        if len(own) != 1 or "<!--" in text[start:end]:
            continue
        opens, closes = own[0].whole
        if text[item.end("bullet") : opens] in _EMPHASIS and (tail := _TAIL.match(text, closes, end)):
            hook = " ".join(tail["hook"].split())
            found.append(Entry(start, end, own[0], text[start:opens], _words_of(own[0], text), tail["separator"], hook))
    return tuple(found)


def listed(text: str, source: str, known: Links) -> dict[str, Entry]:
    """The first entry of each file that has one."""
    found: dict[str, Entry] = {}
    for entry in entries(text):
        if name := known.resolve(entry.pointer, source):
            found.setdefault(name, entry)
    return found


def every_entry(known: Links) -> dict[str, Entry]:
    indexes = known.snapshot.indexes.items()
    return {name: entry for source, note in indexes for name, entry in listed(note.text, source, known).items()}


def without(text: str, is_gone: Callable[[Pointer], object], *, keep_prose_links: bool = False) -> str:
    """Drop the entries whose file is gone. Elsewhere the link goes and its words stay."""
    replacements = []
    for entry in entries(text):
        # A hook that points on to something else is not just the entry's own.
        if is_gone(entry.pointer) and not _points_on(entry):
            replacements.append((entry.start, entry.end, ""))
    for pointer in () if keep_prose_links else links.pointers(text):
        if pointer.kind == "link" and is_gone(pointer):
            replacements.append((*pointer.whole, _words_of(pointer, text)))
    return links.splice(text, replacements)


def repeats(text: str, source: str, known: Links) -> list[Entry]:
    """Entries that say nothing that another entry for the same file does not."""
    by_file: dict[str, list[Entry]] = {}
    for entry in entries(text):
        if name := known.resolve(entry.pointer, source):
            by_file.setdefault(name + entry.pointer.target.partition("#")[2], []).append(entry)
    found = []
    for same in by_file.values():
        kept: list[set[str]] = []
        for entry in sorted(same, key=lambda entry: -len(_wording(entry))) if len(same) > 1 else ():
            if any(_wording(entry) <= wording for wording in kept):
                found.append(entry)
            else:
                kept.append(_wording(entry))
    return found


def tidied(text: str, source: str, known: Links, is_worth_keeping: Callable[[Entry], bool]) -> str:
    """Without dead and repeated entries. A dead entry whose words are worth keeping loses only its link."""
    kept = [entry for entry in entries(text) if known.missing(entry.pointer, source) and is_worth_keeping(entry)]
    text = links.splice(text, [(entry.start, entry.end, unlinked(text, entry)) for entry in kept])
    text = without(text, lambda pointer: known.missing(pointer, source))
    return dropping(text, repeats(text, source, known))


def dropping(text: str, some: Iterable[Entry]) -> str:
    return links.splice(text, [(entry.start, entry.end, "") for entry in some])


def reworded(text: str, entry: Entry, title: str, hook: str) -> str:
    line = _line(entry, entry.lead, _title(title) or entry.title, entry.pointer.target, hook or entry.hook)
    old = text[entry.start : entry.end]
    return links.splice(text, [(entry.start, entry.end, line + old[len(old.rstrip("\r\n")) :])])


def added(text: str, source: str, name: str, title: str, hook: str, neighbour: Entry | None) -> str:
    """With an entry for `name` after its neighbour and in that one's style, or else at the end."""
    newline = newline_of(text)
    if text.strip("\ufeff") and not text.endswith("\n"):
        text += newline
    if neighbour:
        lead = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), neighbour.lead)
        at = end_of_item(text, neighbour)
    else:
        lead = "- "
        at = _visible_end(text)
    line = _line(neighbour, lead, _title(title), links.address(name, source), hook)
    return text[:at] + line + newline + text[at:]


def unlinked(text: str, entry: Entry) -> str:
    """The entry's line, with its title as plain words."""
    opens, closes = entry.pointer.whole
    return text[entry.start : opens] + entry.title + text[closes : entry.end]


def appended(text: str, new: Iterable[str]) -> str:
    """With these lines at its end, in its own line endings."""
    newline = newline_of(text)
    tail = "".join(plain(line).removesuffix("\n").replace("\n", newline) + newline for line in new)
    is_open = tail and text.strip("\ufeff") and not text.endswith("\n")
    text += newline if is_open else ""
    return links.splice(text, [(_visible_end(text), _visible_end(text), tail)])


def long_lines(text: str) -> list[str]:
    own = (line.rstrip() for line in lines(links.visible(plain(text))))
    return [line for line in own if len(line.lstrip()) > limits.ENTRY_CHARACTERS]


def lines_about(text: str, source: str, some: Collection[str], known: Links) -> list[str]:
    return [line for line in lines(text) if not known.targets(source, line).isdisjoint(some)]


def _line(style: Entry | None, lead: str, title: str, target: str, hook: str) -> str:
    closing = lead[len(lead.rstrip("*_")) :]
    link = f"{lead}[{title}]({target})"
    separator = style.separator if style and style.hook else f"{closing} — "
    # A hook is words. It may not open a comment or add a link, which could be dead.
    words = links.LINK.sub(r"\g<title>", printable(one_line(hook))).replace("<!--", "<!-")
    room = max(40, limits.ENTRY_CHARACTERS - len(link + separator))
    if not words:
        return link + closing
    return link + separator + shortened(words, room)


def shortened(words: str, room: int) -> str:
    """Cut between words, and never inside a code span. Scripts without spaces can be cut anywhere."""
    words = one_line(words)
    if len(words) <= room:
        return words
    breaks = [found.start() for found in _BREAK.finditer(words, 1, room)]
    breaks = [at for at in breaks if words.count("`", 0, at) % 2 == 0] or breaks
    end = max(breaks, default=room - 1)
    return words[:end].rstrip(" ,;:(—–，、；：") + "…"


def _title(title: str) -> str:
    return shortened(printable(one_line(re.sub(r"[\[\]`\\]|<!--", "", title))), 60)


def _visible_end(text: str) -> int:
    """The end, or the start of a code fence that is never closed and would swallow a new line."""
    probe = f"{text}\n."
    fences = re.finditer(links.FENCE, probe, re.MULTILINE)
    return next((fence.start("fence") for fence in fences if fence.end() == len(probe)), len(text))


def end_of_item(text: str, entry: Entry) -> int:
    """Past the entry's nested items, which must stay with it."""
    depth = len(entry.lead) - len(entry.lead.lstrip())
    nested = re.compile(rf"\r?\n(?:[ \t]{{{depth + 1},}}\S[^\n]*\n)*").search(text, entry.end - 1)
    return nested.end() if nested else entry.end


def _words_of(link: Pointer, text: str) -> str:
    return text[link.whole[0] + 1 : text.rindex("](", link.whole[0], link.start)]


def _points_on(entry: Entry) -> bool:
    return bool(links.pointers(entry.hook)) or "://" in entry.hook


def _wording(entry: Entry) -> set[str]:
    return set(re.findall(r"\w+", entry.hook.casefold())) | terms(entry.title if not entry.hook else "")
