"""The index is its owner's document. These functions edit single entries and leave the rest as it is."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from memory_core.base import limits
from memory_core.base.text import lines, newline_of, one_line, plain, printable
from memory_core.folder import frontmatter, links, names
from memory_core.folder.links import Links, Pointer
from memory_core.folder.names import INDEX
from memory_core.folder.words import terms

BULLET = r"[ \t]*(?:[-*+•]|\d{1,6}[.)])[ \t]+"

_ITEM = re.compile(
    rf"(?:^|(?<=\A\ufeff))(?P<bullet>{BULLET})[^\n]*(?:\n(?!{BULLET})[ \t]+[^\s][^\n]*)*\n?", re.MULTILINE
)
_EMPHASIS = {"", "*", "**", "_", "__"}
_TAIL = re.compile(r"(?P<separator>[*_]*[ \t]*(?:[—–:：|·-]+[ \t]*)?)(?P<hook>.*)", re.DOTALL)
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
    loaded = _COMMENT.sub(lambda found: found[0] * any(a <= found.start() < b for a, b in fenced), body).strip()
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


def tidied(text: str, source: str, known: Links) -> str:
    """Without dead and repeated entries."""
    text = without(text, lambda pointer: known.missing(pointer, source))
    return links.splice(text, [(entry.start, entry.end, "") for entry in repeats(text, source, known)])


def reworded(text: str, entry: Entry, title: str, hook: str) -> str:
    line = _line(entry, entry.lead, _title(title) or entry.title, entry.pointer.target, hook or entry.hook)
    old = text[entry.start : entry.end]
    return links.splice(text, [(entry.start, entry.end, line + old[len(old.rstrip("\r\n")) :])])


def added(text: str, new: Mapping[str, tuple[str, str]], known: Links) -> str:
    """Add entries, as name: (title, hook), each after the last of its type and in that one's style."""
    newline = newline_of(text)
    notes = known.snapshot.notes
    top_level = {
        name: entry
        for name, entry in listed(text, INDEX, known).items()
        if name in notes and not entry.lead[0].isspace() and not names.OVERFLOW.fullmatch(name)
    }
    if text.strip("\ufeff") and not text.endswith("\n"):
        text += newline
    insertions: dict[int, str] = {}
    for name, (title, hook) in new.items():
        alike = [entry for other, entry in top_level.items() if notes[other].type == notes[name].type]
        neighbour = max(alike or top_level.values(), key=lambda entry: entry.start, default=None)
        lead = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), neighbour.lead) if neighbour else "- "
        line = _line(neighbour, lead, _title(title), links.address(name, INDEX), hook)
        at = _end_of_item(text, neighbour) if neighbour else _visible_end(text)
        insertions[at] = insertions.get(at, "") + line + newline
    return links.splice(text, [(at, at, inserted) for at, inserted in insertions.items()])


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
    return link + separator + one_line(words, room) if words else link + closing


def _title(title: str) -> str:
    return printable(one_line(re.sub(r"[\[\]`\\]|<!--", "", title), 60))


def _visible_end(text: str) -> int:
    """The end, or the start of a code fence that is never closed and would swallow a new line."""
    probe = f"{text}\n."
    fences = re.finditer(links.FENCE, probe, re.MULTILINE)
    return next((fence.start("fence") for fence in fences if fence.end() == len(probe)), len(text))


def _end_of_item(text: str, entry: Entry) -> int:
    """Past the entry's nested items, which must stay with it."""
    nested = re.compile(r"\r?\n(?:[ \t]+\S[^\n]*\n)*").search(text, entry.end - 1)
    return nested.end() if nested else entry.end


def _words_of(link: Pointer, text: str) -> str:
    return text[link.whole[0] + 1 : text.rindex("](", link.whole[0], link.start)]


def _points_on(entry: Entry) -> bool:
    return bool(links.pointers(entry.hook)) or "://" in entry.hook


def _wording(entry: Entry) -> set[str]:
    return set(re.findall(r"\w+", entry.hook.casefold())) | terms(entry.title if not entry.hook else "")
