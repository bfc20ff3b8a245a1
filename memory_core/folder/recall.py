"""What hides a memory when Claude Code's own recall is on.

The index is not loaded then. Claude Code picks memories by their descriptions, and shows the beginning of each.
"""

import re
from collections import Counter
from collections.abc import Iterator

from memory_core.base.patterns import regex
from memory_core.base.text import encode
from memory_core.folder import names
from memory_core.folder.findings import Finding, Severity
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import share, terms

SHOWN_BYTES = 4_096

_SAYS_NOTHING = "about note notes memory misc miscellaneous info information general various stuff things todo project"
_A_POINT = regex(
    r"(?im)^[#*>\s-]{0,8}(?:how to apply|update[d:]|correction|superseded|important|decision|conclusion|lesson"
    r"|current stat|важно|итог|обновлени|更新|更正|结论)"
)


def findings(snapshot: Snapshot) -> Iterator[Finding]:
    uses = Counter(note.description.casefold() for note in snapshot.memories.values())
    for name, note in snapshot.memories.items():
        if not note.header.get("description", "").strip():
            yield Finding(kind="no-description", file=name, message="has no description for recall to pick it by")
        elif uses[note.description.casefold()] > 1:
            yield Finding(kind="weak-description", file=name, message="has the same description as another memory")
        elif _is_vague(note):
            message = f"its description says too little for recall to pick it by: {note.description}"
            yield Finding(kind="weak-description", file=name, message=message)
        if finding := _cut_short(note):
            yield finding


def _is_vague(note: Note) -> bool:
    words = terms(note.description) - terms(_SAYS_NOTHING)
    name = terms(re.sub(r"[-_]", " ", names.stem(note.name)))
    return len(words) < 2 or (len(words) < 3 and words <= name)


def _cut_short(note: Note) -> Finding | None:
    data = encode(note.saved)
    if len(data) <= SHOWN_BYTES:
        return None
    shown = data[:SHOWN_BYTES].decode(errors="ignore")
    rest = note.saved[len(shown) :]
    only_in_the_rest = terms(rest) - terms(Note(note.name, shown).body)
    message = f"has {len(data) / 1024:,.1f} KB, and recall shows only the first 4"
    severity: Severity = "note"
    described = terms(note.description)
    if _A_POINT.search(rest) or (described and share(described, only_in_the_rest) >= 1 / 2):
        message += "; a point of it comes after that"
        severity = "warning"
    return Finding(kind="past-4kb", file=note.name, message=message, severity=severity)
