"""The paths and the names of code that a text mentions. Whether the repository has them is for others to find out."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_core.base.patterns import regex
from memory_core.folder.snapshot import Note

# Frameworks put brackets in a directory's name, as in `app/(user)/[id]/page.tsx`.
_DIRECTORY = r"(?:[\w.-]++|\([\w.-]++\)|\[{1,2}[\w.-]++\]{1,2}|(?<=/)[@+$][\w.-]++)/"
_FILE = r"(?:[+$]?[\w.-]*\w|\[[\w.-]++\])\.[A-Za-z]\w{0,7}\b(?![\w/*{<])"
_PATH = regex(
    rf"(?<![\w./~:@$<{{*\\-])(?:\./)?(?P<path>(?:{_DIRECTORY})++(?:{_FILE}|(?![\w*{{<])))"
    r"|(?<![\w./~@$<{*\\-])(?P<file>[\w-]++(?:\.[\w-]+)*\.[A-Za-z]{1,5})(?![\w/(*-]|\.\w)",
    re.ASCII,
)
_PLACEHOLDER = regex(
    r"YYYY|yyyy|MM-DD|NNN|XXX|xxx|(?<!\[)\.\.|path/to/"
    r"|(?:^|/)(?:[Ff]oo|[Bb]ar|[Bb]az|[XN]|NAME|SLUG|your[_-]\w+)(?:[./]|$)"
)
_URL = regex(r"\w+://\S+")
_CODE_SPAN = regex(r"`[^`\n]{1,200}`")
_WORD = regex(r"(?<![\w-])[A-Za-z_]\w{3,79}(?![\w-])", re.ASCII)
_NO_PROSE = regex(r"[A-Za-z0-9]_[A-Za-z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|^_")
_LONGEST_PATH = 200


class Mention(NamedTuple):
    text: str
    is_path: bool
    # Where it stands in its line.
    start: int
    end: int


def is_distinctive(name: str) -> bool:
    """Whether it could not be a word of a sentence, as `max_retries` and `PayClient` could not."""
    return bool(_NO_PROSE.search(name))


def in_line(line: str) -> Iterator[Mention]:
    line = _URL.sub(lambda url: " " * len(url[0]), line)
    directories = []
    for found in _PATH.finditer(line) if "." in line or "/" in line else ():
        path = found["path"] or found["file"]
        if found["path"]:
            directories.append(range(*found.span()))
        if len(path) <= _LONGEST_PATH and not _PLACEHOLDER.search(path):
            yield Mention(path, True, *found.span())
    spans = [range(*span.span()) for span in _CODE_SPAN.finditer(line)]
    for word in _WORD.finditer(line):
        is_code = is_distinctive(word[0]) or line.startswith("(", word.end()) or any(word.start() in s for s in spans)
        if is_code and not any(word.start() in each for each in directories):
            yield Mention(word[0], False, *word.span())


def searched_in(note: Note) -> str:
    return f"{note.header.get('description', '')}\n{note.body}"


def in_text(text: str) -> tuple[list[str], list[str]]:
    """The paths, and the names, each once."""
    found = [mention for line in text.split("\n") for mention in in_line(line)]
    paths = dict.fromkeys(each.text for each in found if each.is_path)
    return list(paths), list(dict.fromkeys(each.text for each in found if not each.is_path))
