"""What plain code can see is wrong with a folder."""

import posixpath
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from memory_core.base import limits, secrets
from memory_core.base.secrets import Masked
from memory_core.base.text import digest, one_line
from memory_core.base.values import Value
from memory_core.folder import index, loading
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot

Kind = Literal[
    "index-overflow",
    "long-line",
    "dead-pointer",
    "repeated-entry",
    "unlisted",
    "skipped",
    "secret",
    "missing-path",
    "gone",
    "git-failed",
    "past-date",
    "conflict-markers",
    "conflicted-copy",
    "archived-secret",
    "no-description",
    "weak-description",
    "past-4kb",
]
# An error loses or leaks something now. A warning may mislead Claude, or hide a memory from it. A note is untidiness.
Severity = Literal["error", "warning", "note"]
WORST_FIRST: tuple[Severity, ...] = ("error", "warning", "note")


class Finding(Value):
    kind: Kind
    file: str
    message: Masked
    severity: Severity = "warning"
    # Whether a dream has seen it and left it, so that another would do the same.
    is_left: bool = Field(default=False, exclude=True)

    def key(self, snapshot: Snapshot) -> str:
        """The same until the finding, or the memory that it is about, changes."""
        note = snapshot.memories.get(self.file)
        return digest(f"{self.kind} {self.file} {self.message} {note and note.digest}")

    def __str__(self) -> str:
        return f"{self.file}: {self.message}"


def structural(snapshot: Snapshot) -> list[Finding]:
    """Faults of the index. A new one wakes a dream without asking the gate's model."""
    return list(_structural(snapshot)) if INDEX in snapshot.notes else []


def for_the_user(snapshot: Snapshot) -> list[Finding]:
    """What no dream will mend."""
    found = []
    for name, why in snapshot.skipped.items():
        kind: Kind = "conflicted-copy" if name in snapshot.conflicted_copies else "skipped"
        found.append(Finding(kind=kind, file=name, message=f"left alone: {why}"))
    for name, note in snapshot.notes.items():
        if note.has_conflict_markers:
            message = "has git conflict markers, and Claude reads both sides"
            found.append(Finding(kind="conflict-markers", file=name, message=message, severity="error"))
        if sort := secrets.kind_in(note.text):
            message = f"holds what looks like {sort}; take it out and replace it"
            found.append(Finding(kind="secret", file=name, message=message, severity="error"))
    return found


def _structural(snapshot: Snapshot) -> Iterator[Finding]:
    known = Links(snapshot)
    text = snapshot.notes[INDEX].text
    load = loading.measure(snapshot.notes[INDEX].saved)
    if not load.fits():
        message = (
            f"has {load.lines:,} lines and {load.units:,} characters, and Claude Code loads only "
            f"{limits.INDEX_LINES} and {limits.INDEX_UNITS:,}"
        )
        yield Finding(kind="index-overflow", file=INDEX, message=message, severity="error")
    for line in index.long_lines(text):
        message = f"a line has {len(line):,} characters: {one_line(secrets.mask(line), 80)}"
        yield Finding(kind="long-line", file=INDEX, message=message, severity="note")
    for source, note in snapshot.indexes.items():
        for path in known.dead(source):
            yield Finding(kind="dead-pointer", file=source, message=f"points to {path}, which is missing")
        for entry in index.repeats(note.text, source, known):
            message = f"lists {entry.pointer.target} again"
            yield Finding(kind="repeated-entry", file=source, message=message, severity="note")
    reached = known.reachable()
    in_use = set(map(posixpath.dirname, reached))
    for name in sorted(snapshot.memories.keys() - reached):
        # Owners leave most such files out on purpose. A correction that Claude never sees is another matter, unless
        # it lies in a subfolder that they have put aside as a whole.
        is_missed = snapshot.memories[name].is_personal and posixpath.dirname(name) in in_use
        severity: Severity = "warning" if is_missed else "note"
        yield Finding(kind="unlisted", file=name, message="the index does not reach it", severity=severity)
