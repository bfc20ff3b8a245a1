"""Finding and editing single entries."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from memory_core.base import limits
from memory_core.base.patterns import regex
from memory_core.base.text import lines, one_line
from memory_core.folder import links, words
from memory_core.folder.index.document import Entry, entries, line, parse, words_of
from memory_core.folder.links import Links, Pointer

_BREAK = regex(f"[ {words.CJK}，。、；]")


class NewEntry(NamedTuple):
    target: str
    title: str
    hook: str
    # The entry that it follows, and whose style it takes. With none, it goes at the end.
    neighbour: Entry | None = None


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


def long_lines(text: str) -> list[str]:
    own = (each.rstrip() for each in lines(links.visible(text)))
    return [each for each in own if len(each.lstrip()) > limits.ENTRY_CHARACTERS]


def lines_about(text: str, source: str, some: Collection[str], known: Links) -> list[str]:
    return [each for each in lines(text) if not known.targets(source, each).isdisjoint(some)]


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


def added(text: str, new: Iterable[NewEntry]) -> str:
    """With these entries, in this order wherever several have one neighbour."""
    document = parse(_closed(text))
    by_neighbour: dict[Entry | None, list[NewEntry]] = defaultdict(list)
    for each in new:
        by_neighbour[each.neighbour].append(each)
    insertions: dict[int, list[str]] = defaultdict(list)
    for neighbour, some in by_neighbour.items():
        at = document.visible_end
        if neighbour:
            at = min(at, document.blocks[document.past_item(document.place_of(neighbour.start)) - 1].end)
        for number, each in enumerate(some, 1):
            insertions[at].append(line(_lead(neighbour, number), each.title, each.target, each.hook, neighbour) + "\n")
    return links.splice(document.text, [(at, at, "".join(rows)) for at, rows in insertions.items()])


def appended(text: str, new: Iterable[str]) -> str:
    """With these lines at its end."""
    tail = "".join(map(_closed, new))
    if not tail:
        return text
    at = parse(_closed(text)).visible_end
    return links.splice(_closed(text), [(at, at, tail)])


def reworded(text: str, entry: Entry, title: str, hook: str) -> str:
    new = line(entry.lead, title or entry.title, entry.pointer.target, hook or entry.hook, entry)
    return links.splice(text, [(entry.start, entry.end - text.endswith("\n", 0, entry.end), new)])


def dropping(text: str, some: Iterable[Entry]) -> str:
    return links.splice(text, [(entry.start, entry.end, "") for entry in some])


def without(text: str, is_gone: Callable[[Pointer], object], *, keep_prose_links: bool = False) -> str:
    """Drop the entries whose file is gone. Elsewhere the link goes and its words stay."""
    replacements = []
    for entry in entries(text):
        # A hook that points on to something else is not just the entry's own.
        if is_gone(entry.pointer) and not _points_on(entry):
            replacements.append((entry.start, entry.end, ""))
    for pointer in () if keep_prose_links else links.pointers(text):
        if pointer.kind == "link" and is_gone(pointer):
            replacements.append((*pointer.whole, words_of(pointer, text)))
    return links.splice(text, replacements)


def tidied(text: str, source: str, known: Links, is_worth_keeping: Callable[[Entry], bool]) -> str:
    """Without dead and repeated entries. A dead entry whose words are worth keeping loses only its link."""
    kept = [entry for entry in entries(text) if known.missing(entry.pointer, source) and is_worth_keeping(entry)]
    text = links.splice(text, [(*entry.pointer.whole, entry.title) for entry in kept])
    text = without(text, lambda pointer: known.missing(pointer, source))
    return dropping(text, repeats(text, source, known))


def shortened(text: str, room: int) -> str:
    """Cut between words, and never inside a code span. Chinese and Japanese can be cut anywhere."""
    text = one_line(text)
    if len(text) <= room:
        return text
    breaks = [found.start() for found in _BREAK.finditer(text, 1, room)]
    breaks = [at for at in breaks if text.count("`", 0, at) % 2 == 0] or breaks
    end = max(breaks, default=room - 1)
    return text[:end].rstrip(" ,;:(—–，、；：") + "…"


def _lead(neighbour: Entry | None, how_far_after: int) -> str:
    if neighbour is None:
        return "- "
    return re.sub(r"\d+", lambda number: str(int(number[0]) + how_far_after), neighbour.lead)


def _closed(text: str) -> str:
    return text if text.endswith("\n") or not text else text + "\n"


def _points_on(entry: Entry) -> bool:
    return bool(links.pointers(entry.hook)) or "://" in entry.hook


def _wording(entry: Entry) -> set[str]:
    return set(words.split(entry.hook)) or words.terms(entry.title)
