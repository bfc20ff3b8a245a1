"""Facts that hold only for a while. Their writer declares the last day in the header, where it outlasts any edit."""

import re
from datetime import date

from memory_core.folder.snapshot import Note

# No model has been asked yet, and this only decides whether the writer is reminded that it can give a date.
_MAY_PASS = re.compile(
    r"\b(?:(?:this|next) (?:week|month|sprint|quarter)|for (?:now|the moment|the time being|a (?:few|while))"
    r"|not yet|undecided|yet to|temporar\w+|at the moment|currently|until|till|pending|flaky|in progress"
    r"|(?:not|\w+n't)(?: \w+){1,4} yet|esta semana|por ahora|todavía|hasta el|cette semaine|pour l'instant|pas encore"
    r"|diese woche|vorerst|noch nicht|пока|временно|на этой неделе|ещ[её] не)\b"
    r"|本周|这周|暂时|尚未|还没|目前|今週|まだ",
    re.IGNORECASE,
)


def may_pass(text: str) -> bool:
    return bool(_MAY_PASS.search(text))


def last_day(note: Note) -> date | None:
    if "holds_until" not in note.text:
        return None
    try:
        return date.fromisoformat(note.header.get("holds_until", "")[:10])
    except ValueError:
        return None
