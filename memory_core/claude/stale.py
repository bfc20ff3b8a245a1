"""Facts that may have outdated a memory: a path that is gone, a date that has passed. Evidence, never a verdict."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from memory_core.base import secrets
from memory_core.base.text import one_line
from memory_core.claude import locate
from memory_core.claude.repository import Repository
from memory_core.claude.workspace import Workspace
from memory_core.folder import names
from memory_core.folder.findings import Finding
from memory_core.folder.snapshot import Note, Snapshot

_PATH = re.compile(
    r"(?<![\w./~:@$<{*\\-])(?:\./)?((?:[\w.-]++/)++(?:[\w.-]*\w\.[A-Za-z]\w{0,7}\b(?![\w/*{<]))?)"
    r"|`([\w-]+(?:\.[\w-]+)*\.[A-Za-z]{1,5})`",
    re.ASCII,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?<![\d/_-])(?P<year>20\d\d)[-/年](?P<month>\d\d?)[-/月](?P<day>\d\d?)(?!\d)",
        rf"\b(?P<month>{_MONTH}) (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>20\d\d)",
        rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)? (?P<month>{_MONTH}),? (?P<year>20\d\d)",
    )
]
_YEAR = re.compile(r"20\d\d")
_LOOKS_AHEAD = re.compile(
    r"(?:\b(?:will|due|deadline|planned|plans? to|scheduled|target(?:ing|ed)?|launches|ships|goes live"
    r"|starts|begins|ends)\b[^.;\n]{0,60}|\b(?:by|until|till|before) (?:\w+,? )?"
    r"|(?:计划|将于|预计|截止)[^。\n]{0,20})$",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(r"\b(?:was|were|had|did|used to)\b[^.;\n]*$", re.IGNORECASE)


def stale(notes: Iterable[Note], snapshot: Snapshot, workspace: Workspace) -> list[Finding]:
    top = locate.checkout(workspace.project) if workspace.project else None
    repository = Repository(top) if top else None
    found: list[Finding] = []
    for note in notes:
        found += _missing_paths(note, snapshot, repository) if repository else ()
        found += _past_dates(note, workspace.today)
    return found


def _missing_paths(note: Note, snapshot: Snapshot, repository: Repository) -> Iterator[Finding]:
    words = " ".join(word for word in note.body.split() if "/" in word or "`" in word)
    for path in dict.fromkeys(found[1] or found[2] for found in _PATH.finditer(words)):
        is_elsewhere = ".." in path.split("/") or len(path) > 200 or names.fold(path) in snapshot.spellings
        if not is_elsewhere and not repository.has(path) and (fate := repository.fate(path)):
            yield Finding(
                kind="missing-path",
                file=note.name,
                message=f"names {path}, which the repository lacks; {fate}",
            )


def _past_dates(note: Note, today: date) -> Iterator[Finding]:
    written = note.header.get("modified", "")[:10]
    for line in filter(_YEAR.search, note.body.split("\n")):
        for found in (found for pattern in _DATES for found in pattern.finditer(line)):
            day = _date(found)
            lead = line[max(0, found.start() - 100) : found.start()]
            if day is None or day >= today:
                continue
            was_ahead = bool(written) and written < day.isoformat()
            if was_ahead or (_LOOKS_AHEAD.search(lead) and not _LOOKS_BACK.search(lead)):
                context = one_line(secrets.mask(line), 140)
                yield Finding(
                    kind="past-date",
                    file=note.name,
                    message=f"looks ahead to {day}, which has passed: {context}",
                )
                return


def _date(found: re.Match[str]) -> date | None:
    month = found["month"].lower()
    try:
        return date(
            int(found["year"]),
            int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1,
            int(found["day"]),
        )
    except ValueError:
        return None
