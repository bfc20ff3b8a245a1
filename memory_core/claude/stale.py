"""Facts that may have outdated a memory: a path that is gone, a date that has passed. Evidence, never a verdict."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from memory_core.base import secrets
from memory_core.base.text import one_line
from memory_core.claude import locate
from memory_core.claude.git import GitError
from memory_core.claude.repository import NO_RECORD, Repository
from memory_core.claude.workspace import Workspace
from memory_core.folder import dates, names
from memory_core.folder.findings import Finding, Severity
from memory_core.folder.snapshot import Note, Snapshot

_PATH = re.compile(
    r"(?<![\w./~:@$<{*\\-])(?:\./)?((?:[\w.-]++/)++(?:[\w.-]*\w\.[A-Za-z]\w{0,7}\b(?![\w/*{<]))?)"
    r"|`([\w-]+(?:\.[\w-]+)*\.[A-Za-z]{1,5})`",
    re.ASCII,
)
_YEAR = re.compile(r"20\d\d")
_LOOKS_AHEAD = re.compile(
    r"(?:\b(?:will|due|deadline|planned|plans? to|scheduled|target(?:ing|ed)?|launches|ships|goes live"
    r"|starts|begins|ends)\b[^.;\n]{0,60}|\b(?:by|until|till|before) (?:\w+,? )?"
    r"|(?:计划|将于|预计|截止)[^。\n]{0,20})$",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(r"\b(?:was|were|had|did|used to)\b[^.;\n]*$", re.IGNORECASE)
_SETTLED = r"(?i)\[x\]|~~|[✅✓✔]|\b(?:done|shipped|completed|finished|cancell?ed|postponed|resolved)\b|已完成|готово"
_PLACEHOLDER = re.compile(
    r"YYYY|yyyy|MM-DD|NNN|XXX|xxx|\.\.\.|path/to/|(?:^|/)(?:[Ff]oo|[Bb]ar|[Bb]az|[XN]|NAME|SLUG|your[_-]\w+)(?:[./]|$)"
)
# A note that says that a path is gone is right about it. These stay text until a note names a path.
_HISTORY_HEADING = r"(?i)#+ *(?:history|change ?log|removed|deleted|previously|история|历史)\W*$"
_GONE_BEFORE = (
    r"(?i)(?:\b(?:removed|deleted|dropped|retired|renamed|moved|replace[sd]|supersede[sd]|formerly|previously"
    r"|used to (?:be|live)|was|were|no longer|no more|there is no|instead of|old|former|удал[иеё]\w+|раньше|бывш\w+)"
    r"(?: (?:the|old|file|script|in|at|from|called|named|use|have|в))*"
    r"|\b(?:moved|renamed|migrated|extracted|split)\b[^.;]{0,60} (?:from|out of)|删除了?|原来的|旧的)[\s`*(:]*$"
)
_GONE_AFTER = (
    r"(?i)[`*]*\s*(?:(?:→|->)\s*`?[\w.-]+[/.]\w|已被?(?:删除|移除|废弃)|\(?(?:(?:is|was|were|are|has|have|been|now|got"
    r"|which|был[аи]?) )*(?:removed|deleted|gone|dropped|retired|renamed|moved|replaced|no longer|does not exist"
    r"|удал[её]н\w*|перенес[её]н\w*)\b)"
)


def stale(notes: Iterable[Note], snapshot: Snapshot, workspace: Workspace) -> list[Finding]:
    top = locate.checkout(workspace.project) if workspace.project else None
    repository = Repository(top) if top else None
    found: list[Finding] = []
    for note in notes:
        if repository:
            try:
                found += _missing_paths(note, snapshot, repository)
            except GitError as error:
                message = f"its paths and other memories' were not checked: {error}"
                found.append(Finding(kind="git-failed", file=note.name, message=message, severity="note"))
                repository = None
        found += _past_dates(note, workspace.today)
    return found


def _missing_paths(note: Note, snapshot: Snapshot, repository: Repository) -> Iterator[Finding]:
    for path, is_current in _paths(note).items():
        is_elsewhere = ".." in path.split("/") or len(path) > 200 or names.fold(path) in snapshot.spellings
        if not is_current or is_elsewhere or _PLACEHOLDER.search(path) or repository.has(path):
            continue
        if fate := repository.fate(path):
            message = f"names {path}, which the repository lacks; {fate}"
            # One that git never saw may be on another branch, or not written yet.
            severity: Severity = "note" if fate == NO_RECORD else "warning"
            yield Finding(kind="missing-path", file=note.name, message=message, severity=severity)


def _paths(note: Note) -> dict[str, bool]:
    """Each path that the note names, and whether it ever speaks of it as being there now."""
    paths: dict[str, bool] = {}
    is_under_history = False
    for line in note.body.split("\n"):
        if line.startswith("#"):
            is_under_history = bool(re.match(_HISTORY_HEADING, line))
        if "/" not in line and "`" not in line:
            continue
        for found in _PATH.finditer(line):
            before = line[max(0, found.start() - 80) : found.start()]
            after = line[found.end() : found.end() + 80]
            is_history = is_under_history or re.search(_GONE_BEFORE, before) or re.match(_GONE_AFTER, after)
            path = found[1] or found[2]
            paths[path] = paths.get(path, False) or not is_history
    return paths


def _past_dates(note: Note, today: date) -> list[Finding]:
    """One for each note: the first date that matters, or else the first."""
    found = list(_dates_once_ahead(note, today))
    return [finding for finding in found if finding.severity == "warning"][:1] or found[:1]


def _dates_once_ahead(note: Note, today: date) -> Iterator[Finding]:
    written = note.header.get("modified", "")[:10]
    for line in filter(_YEAR.search, note.body.split("\n")):
        for start, day in dates.certain_in(line):
            if day >= today:
                continue
            lead = line[max(0, start - 100) : start]
            was_ahead = bool(written) and written < day.isoformat()
            looks_ahead = bool(_LOOKS_AHEAD.search(lead) and not _LOOKS_BACK.search(lead))
            if not was_ahead and not looks_ahead:
                continue
            # It matters if Claude would still wait for it: nobody has been back to the note, or said how it ended.
            is_revisited = written > day.isoformat()
            is_open = looks_ahead and not is_revisited and not re.search(_SETTLED, line)
            severity: Severity = "warning" if is_open and not _YEAR.search(note.name) else "note"
            message = f"looks ahead to {day}, which has passed: {one_line(secrets.mask(line), 140)}"
            yield Finding(kind="past-date", file=note.name, message=message, severity=severity)
            if severity == "warning":
                return
