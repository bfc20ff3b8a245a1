"""Pointers from one file to another: Markdown links, `[[links]]` and plain file names."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, TypeVar
from urllib.parse import unquote

from memory_core.base.patterns import regex
from memory_core.folder import names
from memory_core.folder.names import INDEX, fold
from memory_core.folder.snapshot import Snapshot
from memory_core.folder.words import UNSPACED

FENCE = r"^[ \t]*(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)(?s:.*?)(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)"
_HIDDEN = regex(rf"{FENCE}|<!--(?s:(?!<!--).)*?-->", re.MULTILINE)
_CODE_SPAN = regex(r"(?<!`)(`{1,2})(?!`)[^\n]{1,2000}?(?<!`)\1(?!`)")
LINK = regex(
    r"\[(?P<title>(?:[^\[\]\n]{1,500}+|\[[^\[\]\n]{0,200}\]){0,9}+)\]"
    r"\([ \t]*+<?+(?P<target>[^()<>\s]{1,500}+(?=\))|(?:[^()<>\n]|\([^()\n]{0,200}\)){1,500}?)>?"
    r"(?:[ \t]+\"[^\"\n]*\")?[ \t]*\)"
)
_WIKI = regex(r"\[\[([^\[\]|#\n]{1,200})(?:[|#][^\[\]\n]{0,200})?\]\]")
_NAME = regex(r"(?<![\w./~:\\-])[\w./-]{1,300}\.(?i:md)(?![A-Za-z0-9_/-]|\.[A-Za-z])")
_ELSEWHERE = regex(r"[a-z][a-z0-9+.-]*:|[/~$]", re.IGNORECASE)
_LONG_AND_HUGE = (10_000, 100_000)
_LONGEST_UNSPACED_NAME = 24

T = TypeVar("T")


class Pointer(NamedTuple):
    """`start` and `end` enclose the target alone; `whole` is all of a Markdown link."""

    kind: Literal["link", "wiki", "name"]
    target: str
    start: int
    end: int
    whole: tuple[int, int] = (0, 0)


def visible(text: str) -> str:
    """The text with fenced code and comments blanked out, and every offset kept."""
    return _HIDDEN.sub(_blank, text) if "```" in text or "~~~" in text or "<!--" in text else text


def cached_by_text(parse: Callable[[str], T]) -> Callable[[str], T]:
    """A run asks about each index many times, and may have a hundred. Of huge ones, there is room for only a few.

    Short texts are kept apart, or a pass over the memories would push every index out.
    """
    by_length = [lru_cache(maxsize=most)(parse) for most in (128, 128, 2)]
    return lambda text: by_length[bisect_left(_LONG_AND_HUGE, len(text))](text)


@cached_by_text
def pointers(text: str) -> tuple[Pointer, ...]:
    if ".md" not in text.lower() and "[[" not in text:
        return ()
    shown = visible(text)
    prose = _CODE_SPAN.sub(_blank, shown)
    found = [
        Pointer("link", text[slice(*span)], *span, link.span())
        for link in LINK.finditer(prose)
        if (span := link.span("target"))
    ]
    found += [Pointer("wiki", wiki[1], *wiki.span(1)) for wiki in _WIKI.finditer(prose)]
    rest = splice(shown, [(each.start, each.end, " " * len(each.target)) for each in found])
    if ".md" in rest.lower():
        found += [Pointer("name", name[0], *name.span()) for name in _NAME.finditer(rest)]
    return tuple(sorted(found, key=lambda pointer: pointer.start))


def splice(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    pieces, at = [], 0
    for start, end, new in sorted(replacements):
        if start >= at:
            pieces += [text[at:start], new]
            at = end
    return "".join([*pieces, text[at:]])


def address(name: str, source: str) -> str:
    """How a link in `source` spells the way to `name`."""
    path = posixpath.relpath(f"/{name}", f"/{posixpath.dirname(source)}")
    return re.sub(r"[ ()<>#%]", _escape, path)


class Links:
    """Says where the pointers in one snapshot lead."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def resolve(self, pointer: Pointer, source: str) -> str | None:
        """The file that a pointer in `source` leads to, if it is in the folder."""
        if pointer.kind == "wiki":
            return self._wiki_names.get(_wiki_key(pointer.target))
        if pointer.target in self.snapshot.notes and "/" not in source:  # Nearly every pointer.
            return pointer.target
        return next((name for _, name in self._readings(pointer, source)), None)

    def missing(self, pointer: Pointer, source: str) -> str | None:
        """The file that a dead pointer lacks. Only a Markdown link into the folder can be dead."""
        is_unresolved = pointer.kind == "link" and not self.resolve(pointer, source)
        path = self._path(pointer.target, source) if is_unresolved else None
        if path is None or not path.lower().endswith(".md"):
            return None
        parts = path.split("/")
        # We list neither dot-folders nor linked ones, so we cannot say what they lack.
        is_unlisted = any(part.startswith(".") for part in parts) or any(
            "/".join(parts[:depth]) in self.snapshot.others for depth in range(1, len(parts))
        )
        return None if is_unlisted or path in self.snapshot.in_project else path

    def dead(self, source: str) -> list[str]:
        """The missing files that the links in `source` lead to."""
        found = (self.missing(pointer, source) for pointer in pointers(self.snapshot.notes[source].text))
        return list(dict.fromkeys(filter(None, found)))

    def leading_to(self, some: Container[str], source: str) -> Callable[[Pointer], bool]:
        return lambda pointer: self.resolve(pointer, source) in some

    def targets(self, source: str, text: str | None = None) -> set[str]:
        found = pointers(self.snapshot.notes[source].text if text is None else text)
        return {name for pointer in found if (name := self.resolve(pointer, source))}

    def reachable(self) -> set[str]:
        """Every file that some chain of pointers leads to from the index."""
        notes = self.snapshot.notes
        reached = {INDEX} & notes.keys()
        waiting = list(reached)
        while waiting and not self.snapshot.memories.keys() <= reached:
            new = (self.targets(waiting.pop()) & notes.keys()) - reached
            reached |= new
            waiting += sorted(new, key=lambda name: name in self.snapshot.indexes)
        return reached

    def redirect(self, text: str, source: str, moves: Mapping[str, str], after: "Links") -> str:
        """Make the pointers in `text` follow the files that moved."""
        replacements = []
        for pointer in pointers(text):
            moved_to = moves.get(self.resolve(pointer, source) or "")
            if moved_to is None or after.resolve(pointer, source) == moved_to:
                continue
            if pointer.kind == "wiki":
                replacements.append((pointer.start, pointer.end, after._wiki_name(moved_to)))
            elif pointer.kind == "link":
                anchor = "".join(pointer.target.partition("#")[1:])
                replacements.append((pointer.start, pointer.end, address(moved_to, source) + anchor))
            else:
                skip, _ = next(self._readings(pointer, source))
                replacements.append((pointer.start + skip, pointer.end, unquote(address(moved_to, source))))
        return splice(text, replacements)

    def _readings(self, pointer: Pointer, source: str) -> Iterator[tuple[int, str]]:
        """Each file that the pointer could mean, with how many of its characters come before the name."""
        # Chinese puts no space between a file name and the words before it.
        cuts = []
        if pointer.kind == "name" and not pointer.target.isascii():
            cuts = [cut.end() for cut in re.finditer(f"[{UNSPACED}]", pointer.target)]
        for skip in [0, *cuts[-_LONGEST_UNSPACED_NAME:]]:
            for origin in dict.fromkeys([source, INDEX]):
                for target in dict.fromkeys([pointer.target[skip:], re.sub("[%#]", _escape, pointer.target)]):
                    path = self._path(target, origin)
                    if path and path in self.snapshot.notes:
                        yield skip, path
                    elif path and (name := self.snapshot.spellings.get(fold(path))):
                        yield skip, name

    def _path(self, target: str, source: str) -> str | None:
        path = unquote(target.partition("#")[0]).strip().replace("\\_", "_").replace("\\", "/")
        inside = f"{self.snapshot.folder.as_posix()}/"
        if path.startswith(inside):
            path, source = path.removeprefix(inside), INDEX
        if not path or _ELSEWHERE.match(path):
            return None
        path = posixpath.normpath(posixpath.join(posixpath.dirname(source), path))
        return None if path.startswith("../") else path

    def _wiki_name(self, name: str) -> str:
        stated = self.snapshot.notes[name].header.get("name", "")
        is_usable = _WIKI.fullmatch(f"[[{stated}]]") and self._wiki_names.get(_wiki_key(stated)) == name
        return stated if is_usable else names.stem(name)

    @cached_property
    def _wiki_names(self) -> dict[str, str]:
        notes = self.snapshot.notes
        by_header = {_wiki_key(note.header.get("name", "")): name for name, note in notes.items()}
        by_stem = {_wiki_key(names.stem(name)): name for name in notes}
        return by_header | by_stem | {_wiki_key(name): name for name in notes}


def _wiki_key(target: str) -> str:
    return fold(target.strip()).removesuffix(".md").replace("_", "-")


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])


def _escape(found: re.Match[str]) -> str:
    return f"%{ord(found[0]):02X}"
