"""The text that a change leaves in its files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from memory_core.base.text import one_line, plain
from memory_core.changes.change import Author, Change, Edit
from memory_core.folder import frontmatter, names
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot

_STAMPS = ("originsessionid", "mergedsessionids", "modified")
# The model may neither set nor change these.
_OURS = ("locked", "pinned", *_STAMPS)


class EditError(ValueError):
    """An edit does not say which text it replaces."""


@dataclass(frozen=True)
class Stamp:
    session: str
    at: datetime


def results(change: Change, snapshot: Snapshot, author: Author) -> dict[str, str]:
    """The new text of each file that the change words."""
    if author in {"claude", "import"} and change.content is not None:
        return {change.file: plain(change.content)}
    if change.kind == "index_edited":
        name = index_holding(change.edits[0], snapshot)
        return {name: edited(snapshot.text(name) or "", change.edits[0])}
    if change.kind == "split":
        source = snapshot.notes[change.file]
        return {piece.file: _piece(piece.file, piece.content, source) for piece in change.pieces}
    if change.has_text:
        return {change.file: _result(change, snapshot)}
    return {}


def index_holding(edit: Edit, snapshot: Snapshot) -> str:
    """The main index, or else the overflow file or second index that has the text."""
    for name in [INDEX, *snapshot.indexes]:
        if places(snapshot.text(name) or "", edit):
            return name
    return INDEX


def places(text: str, edit: Edit) -> list[tuple[int, int]]:
    """Where the text that an edit replaces stands."""
    if not edit.old:
        return []
    return [found.span() for found in re.finditer(re.escape(plain(edit.old)), text)]


def edited(text: str, edit: Edit) -> str:
    found = places(text, edit)
    if len(found) != 1:
        where = f"occurs {len(found)} times" if found else "is not in the file"
        raise EditError(f"the text that an edit replaces must occur once, and {edit.old!r} {where}")
    start, end = found[0]
    return text[:start] + plain(edit.new) + text[end:]


def with_header(name: str, text: str) -> str:
    if frontmatter.split(text).opening:
        return text
    description = one_line(Note(name, text).description, 150)
    text = frontmatter.put("\n" + text, "name", names.stem(name), is_nested=False)
    return frontmatter.put(text, "description", description, is_nested=False)


def stamped(text: str, parts: Sequence[Note], session: str, modified: str) -> str:
    """With its origin and date, as Claude Code stamps the memories that it writes. It is made of `parts`."""
    origins = list(dict.fromkeys(origin for part in parts for origin in part.origins))
    if not frontmatter.split(text).opening and not origins:
        return text
    first, *others = origins or [session]
    values = {
        "node_type": "memory",
        "originSessionId": first,
        "mergedSessionIds": ", ".join(others),
        "modified": modified,
    }
    present = frontmatter.read(text)
    for key, value in values.items():
        if value and present.get(key.lower()) != value:
            text = frontmatter.put(text, key, value)
    return text


def timestamp(at: datetime) -> str:
    return at.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _result(change: Change, snapshot: Snapshot) -> str:
    """The file's new text, with the header keys that the model left out."""
    old = snapshot.notes.get(change.file)
    text = snapshot.text(change.file) or ""
    if change.content is None:
        for edit in change.edits:
            text = edited(text, edit)
    else:
        text = _as_a_file(change.content)
    text = _with_old_keys(text, old)
    for source in change.sources:
        # A memory that its owner keeps without a header does not get one from a merge.
        if not old or frontmatter.split(text).opening:
            text = frontmatter.carry(snapshot.notes[source].text, text, but=_STAMPS)
    return text


def _piece(name: str, content: str, source: Note) -> str:
    text = _as_a_file(content)
    if name == source.name:
        return _with_old_keys(text, source)
    text = _with_old_keys(text, None)
    if not frontmatter.split(source.text).opening:
        return text
    return frontmatter.carry(source.text, with_header(name, text), but=("name", "description", *_OURS))


def _as_a_file(content: str) -> str:
    return plain(content).lstrip("\n").removesuffix("\n") + "\n"


def _with_old_keys(text: str, old: Note | None) -> str:
    stated = frontmatter.read(text)
    known = old.header if old else {}
    for key in _OURS:
        if stated.get(key) != known.get(key):
            text = frontmatter.drop(text, key)
    if old:
        return frontmatter.carry(old.text, text)
    return text
