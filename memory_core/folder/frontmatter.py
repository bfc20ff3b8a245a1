"""A memory's header, read as its owner meant it and edited by splicing lines.

A YAML library will not do: it rejects `description: Deploy: use X`, cuts `PR #12` short, and
changes most real headers just by loading and dumping them.
"""

import json
import re
from collections.abc import Container
from typing import NamedTuple

from memory_core.base.patterns import regex
from memory_core.base.text import lines

_HEADER = regex(r"(\s*+---[ \t]*\n)((?:[^\n]*\n){0,500}?)(---[ \t]*(?:\n|\Z))")
_KEY = regex(r"""([ \t]*)["']?([^\W\d][\w. -]{0,60}?)["']?[ \t]*:(?!//)(.*)""")
_FLOW_PAIR = regex(r"""(?:"[^"]*"|'[^']*'|\[[^\]]*\]|[^,])+""")
_NEEDS_QUOTES = regex(r""": | #|^[\s!&*?|>%@`"'#,\[\]{}-]|[\s:]$|^$|\n""")
_METADATA = "metadata"
# Nearly every header has one value to a line. Such a one is read in a fifth of the time, which a large folder notices.
_USUAL_LINE = r"(?!(?i:metadata))[A-Za-z]\w{0,59}: [^\s>|][^\n]*\n"
_USUAL_HEADER = regex(rf"---\n(?:{_USUAL_LINE}){{1,99}}(?:metadata: ?\n(?:  {_USUAL_LINE}){{0,99}})?---\n")
_USUAL_FIELD = regex(r"^ *(\w+): (\S[^\n]*)", re.MULTILINE)


class Field(NamedTuple):
    key: str
    value: str
    is_nested: bool
    start: int
    end: int


class Document(NamedTuple):
    opening: str
    header: tuple[str, ...]
    closing: str
    body: str

    def fields(self) -> list[Field]:
        """Top-level keys, and those directly under `metadata`."""
        found = _fields(self.header, 0, len(self.header), is_nested=False)
        parents = [field for field in found if field.key == _METADATA]
        for parent in parents:
            found += _fields(self.header, parent.start + 1, parent.end, is_nested=True)
        return found

    def spliced(self, start: int, end: int, new: list[str]) -> str:
        return "".join([self.opening, *self.header[:start], *new, *self.header[end:], self.closing, self.body])


def split(text: str) -> Document:
    found = _HEADER.match(text)
    # Two horizontal rules with prose between them are no header.
    if found and (not found[2].strip() or any(map(_KEY.match, lines(found[2])))):
        return Document(found[1], _unfolded(lines(found[2])), found[3], text[found.end() :])
    return Document("", (), "", text)


def read(text: str) -> dict[str, str]:
    """Values by lower-case key. `type:` and `metadata.type` are both "type"; the nested one wins."""
    if usual := _USUAL_HEADER.match(text):
        return {key.lower(): _unquoted(value.strip()) for key, value in _USUAL_FIELD.findall(usual[0])}
    return {field.key: field.value for field in split(text).fields() if field.key != _METADATA}


def is_true(value: str | None) -> bool:
    return (value or "").partition("#")[0].strip().lower() in {"true", "yes", "on"}


def put(text: str, key: str, value: str, *, is_nested: bool = True) -> str:
    """Set a key where it stands, or add it: under `metadata`, unless told otherwise."""
    written = json.dumps(value, ensure_ascii=False) if _NEEDS_QUOTES.search(value) else value
    line = f"{key}: {written}\n"
    document = split(text)
    for field in reversed(document.fields()):
        if field.key == key.lower():
            return document.spliced(field.start, field.end, [_indent(document.header[field.start]) + line])
    return _added(text, [line], is_nested=is_nested)


def drop(text: str, key: str) -> str:
    """Remove a key, and the `metadata:` line or the whole header if that leaves them empty."""
    document = split(text)
    fields = document.fields()
    field = next((field for field in fields if field.key == key.lower()), None)
    if field is None:
        return text
    is_only_child = field.is_nested and sum(other.is_nested for other in fields) == 1
    start = next(other.start for other in fields if other.key == _METADATA) if is_only_child else field.start
    if field.end - start == len(document.header):
        return document.opening.partition("-")[0] + document.body
    return drop(document.spliced(start, field.end, []), key)


def carry(source: str, text: str, *, but: Container[str] = ()) -> str:
    """Copy into `text`, word for word, the keys of `source` that it lacks."""
    document = split(source)
    present = read(text)
    for field in document.fields():
        if field.key == _METADATA or field.key in present or field.key in but:
            continue
        own = document.header[field.start : field.end]
        margin = _indent(own[0])
        copied = [line.removeprefix(margin) for line in own]
        text = _added(text, copied, is_nested=field.is_nested)
    return text


def _added(text: str, new: list[str], *, is_nested: bool) -> str:
    document = split(text)
    if not document.opening:
        document = Document("---\n", (), "---\n", text)
    fields = document.fields()
    parent = next((field for field in fields if field.key == _METADATA), None)
    end = len(document.header)
    if not is_nested:
        at = parent.start if parent else end
        return document.spliced(at, at, new)
    child = next((field for field in fields if field.is_nested), None)
    margin = _indent(document.header[child.start]) if child else "  "
    nested = [margin + line for line in new]
    if parent:
        return document.spliced(parent.end, parent.end, nested)
    return document.spliced(end, end, [f"{_METADATA}:\n", *nested])


def _unfolded(header: list[str]) -> tuple[str, ...]:
    """`metadata: {a: b}` as one key to a line, so that lines can be spliced."""
    unfolded = []
    for line in header:
        key, _, value = map(str.strip, line.partition(":"))
        if value.startswith("{") and value.endswith("}") and key.lower() == _METADATA:
            unfolded.append(f"{key}:\n")
            unfolded += [f"  {pair.strip()}\n" for pair in _FLOW_PAIR.findall(value[1:-1].strip())]
        else:
            unfolded.append(line)
    return tuple(unfolded)


def _fields(header: tuple[str, ...], start: int, end: int, *, is_nested: bool) -> list[Field]:
    keys = [(at, found) for at in range(start, end) if (found := _KEY.match(header[at]))]
    depth = min((len(found[1]) for _, found in keys), default=0)
    keys = [(at, found) for at, found in keys if len(found[1]) == depth]
    ends = [*(at for at, _ in keys[1:]), end]
    return [
        Field(found[2].lower(), _value(found[3], header[at + 1 : stop]), is_nested, at, stop)
        for (at, found), stop in zip(keys, ends, strict=False)
    ]


def _value(first: str, rest: tuple[str, ...]) -> str:
    parts = [first.strip(), *(line.strip() for line in rest if not line.lstrip().startswith("#"))]
    if re.fullmatch(r"[>|][+-]?", parts[0]):
        return " ".join(filter(None, parts[1:]))
    return _unquoted(" ".join(filter(None, parts)))


def _unquoted(value: str) -> str:
    if not value.startswith(("'", '"')):
        return value
    if re.fullmatch(r'"(?:[^"\\]|\\.)*"', value):
        return re.sub(r'\\(["\\])', r"\1", value[1:-1])
    if re.fullmatch(r"'(?:[^']|'')*'", value):
        return value[1:-1].replace("''", "'")
    return value


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]
