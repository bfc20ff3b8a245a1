"""The text that a change leaves in its file."""

import re
from dataclasses import dataclass
from datetime import datetime

from memory_core.base.text import newline_of, one_line, plain, styled_like
from memory_core.changes.change import Change, Edit
from memory_core.folder import frontmatter, names
from memory_core.folder.snapshot import Note, Snapshot

# The model may neither set nor change these.
_OURS = ("locked", "pinned", "originsessionid", "mergedsessionids", "modified")


class EditError(ValueError):
    """An edit does not say which text it replaces."""


@dataclass(frozen=True)
class Stamp:
    session: str
    at: datetime


def result(change: Change, snapshot: Snapshot) -> str:
    """The file's new text, in its old line endings and with the header keys that the model left out."""
    old = snapshot.notes.get(change.file)
    if change.content is None:
        text = old.text if old else ""
        for edit in change.edits:
            text = _edited(text, edit)
    else:
        text = plain(change.content).lstrip("\n")
        text = styled_like(old.text if old else "", text if text.endswith("\n") else text + "\n")
    stated, known = frontmatter.read(text), old.header if old else {}
    for key in _OURS:
        if stated.get(key) != known.get(key):
            text = frontmatter.drop(text, key)
    if old:
        text = frontmatter.carry(old.text, text)
    for source in change.sources:
        # A memory that its owner keeps without a header does not get one from a merge.
        if not old or frontmatter.split(text).opening:
            text = frontmatter.carry(snapshot.notes[source].text, text, but=_OURS[2:])
    return text


def stamped(text: str, change: Change, snapshot: Snapshot, stamp: Stamp) -> str:
    """With its origin and date, as Claude Code stamps the memories that it writes."""
    is_new = change.file not in snapshot.notes
    if is_new and not frontmatter.split(text).opening:
        description = one_line(Note(change.file, text).description, 150)
        text = frontmatter.put(newline_of(text) + text, "name", names.stem(change.file), is_nested=False)
        text = frontmatter.put(text, "description", description, is_nested=False)
    parts = [snapshot.notes[name] for name in change.files if name in snapshot.notes]
    origins = list(dict.fromkeys(origin for part in parts for origin in part.origins))
    if not frontmatter.split(text).opening and not origins:
        return text
    first, *others = origins or [stamp.session]
    values = {
        "node_type": "memory",
        "originSessionId": first,
        "mergedSessionIds": ", ".join(others),
        "modified": stamp.at.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
    }
    present = frontmatter.read(text)
    for key, value in values.items():
        if value and present.get(key.lower()) != value:
            text = frontmatter.put(text, key, value)
    return text


def _edited(text: str, edit: Edit) -> str:
    pattern = r"\r?\n".join(map(re.escape, plain(edit.old).split("\n")))
    found = list(re.finditer(pattern, text)) if edit.old else []
    if len(found) != 1:
        where = f"occurs {len(found)} times" if found else "is not in the file"
        raise EditError(f"the text that an edit replaces must occur once, and {edit.old!r} {where}")
    start, end = found[0].span()
    return text[:start] + plain(edit.new).replace("\n", newline_of(text)) + text[end:]
