"""What may have outdated a memory: a path or a name that has gone, a date that has passed. It is only evidence."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import NamedTuple

from memory_core.base import secrets
from memory_core.base.patterns import regex
from memory_core.base.text import one_line
from memory_core.claude.git import GitError
from memory_core.claude.workspace import Workspace
from memory_core.code import anchors, mentions
from memory_core.code.anchors import Anchored, Anchors
from memory_core.code.checkout import Checkout
from memory_core.code.repository import Repository
from memory_core.folder import dates, names
from memory_core.folder.findings import Finding, Kind, Severity
from memory_core.folder.snapshot import Note, Snapshot

_YEAR = regex(r"20\d\d")
_LOOKS_AHEAD = regex(
    r"(?:\b(?:will|due|deadline|planned|plans? to|scheduled|target(?:ing|ed)?|launches|ships|goes live"
    r"|starts|begins|ends)\b[^.;\n]{0,60}"
    r"|\b(?:(?:until|till|before) (?:\w+,? )?|by (?:(?:mon|tue|wed|thu|fri|sat|sun)\w*,? |EOD )?)"
    r"|(?:计划|将于|预计|截止)[^。\n]{0,20})$",
    re.IGNORECASE,
)
_LOOKS_BACK = regex(r"\b(?:was|were|had|did|used to)\b[^.;\n]*$", re.IGNORECASE)
_SETTLED = regex(
    r"(?i)\[x\]|~~|[✅✓✔]|\b(?:done|shipped|completed|finished|cancell?ed|postponed|resolved)\b|已完成|готово"
)
# A note that says that something is gone is right about it.
_HISTORY_HEADING = regex(r"(?i)#+ *(?:history|change ?log|removed|deleted|previously|история|历史)\W*$")
_GONE_BEFORE = regex(
    r"(?i)(?:\b(?:removed|deleted|dropped|retired|renamed|moved|replace[sd]|supersede[sd]|formerly|previously"
    r"|used to (?:be|live)|was|were|no longer|no more|there is no|instead of|old|former|удал[иеё]\w+|раньше|бывш\w+)"
    r"(?: (?:the|old|file|script|in|at|from|called|named|use|have|в))*"
    r"|\b(?:moved|renamed|migrated|extracted|split)\b[^.;]{0,60} (?:from|out of)|删除了?|原来的|旧的)[\s`*(:]*$"
)
_GONE_AFTER = regex(
    r"(?i)(?:\(\))?[`*]*\s*(?:(?:→|->)\s*`?[\w.-]+[/.]\w|已被?(?:删除|移除|废弃)|\(?(?:(?:is|was|were|are|has|have|been|now|got"
    r"|which|был[аи]?) )*(?:removed|deleted|gone|dropped|retired|renamed|moved|replaced|no longer|does not exist"
    r"|удал[её]н\w*|перенес[её]н\w*)\b)"
)


class Gone(NamedTuple):
    what: str
    kind: Kind
    message: str


class Outdated:
    """The findings about one folder's memories, from the calendar and from git."""

    def __init__(self, snapshot: Snapshot, workspace: Workspace, *, with_names: bool = True) -> None:
        """Looking for names means reading the source, at most once for each commit."""
        self._snapshot = snapshot
        self._today = workspace.today
        self.anchors = Anchors()
        self.failure: GitError | None = None
        self.checkout = Checkout.of(workspace)
        self._repository = self.checkout and Repository(self.checkout)
        self._gone: dict[str, list[Gone]] = {}
        if self.checkout and with_names:
            self.refresh(snapshot)

    def refresh(self, snapshot: Snapshot) -> None:
        """With the anchors of the folder as it is now."""
        try:
            if self.checkout and self.checkout.head:
                self.anchors = anchors.up_to_date(self.checkout, snapshot)
        except GitError as error:
            self._give_up(error)

    def findings(self, notes: Iterable[Note], is_record: Callable[[Note], bool]) -> list[Finding]:
        """In a dated record, what has gone is only counted."""
        found: list[Finding] = []
        first = None
        for note in notes:
            first = first or note
            severity: Severity = "note" if is_record(note) else "warning"
            for gone in self.gone_from(note):
                found.append(Finding(kind=gone.kind, file=note.name, message=gone.message, severity=severity))
            if not note.is_index:
                found += [*self._never_seen(note), *_past_dates(note, self._today)]
        if self.failure and first:
            message = f"its paths and other memories' were not checked: {self.failure}"
            found.append(Finding(kind="git-failed", file=first.name, message=message, severity="note"))
        return found

    def gone_from(self, note: Note) -> list[Gone]:
        """What existed when the note was written, has gone since, and is still spoken of as being there."""
        if note.digest not in self._gone and self._repository:
            try:
                self._gone[note.digest] = list(self._find_gone(note, self._repository))
            except GitError as error:
                self._give_up(error)
        return self._gone.get(note.digest, [])

    def _find_gone(self, note: Note, repository: Repository) -> Iterator[Gone]:
        written, is_dated = anchors.written_at(note)
        for path in self._missing_paths(note, repository):
            departure = repository.departure(path)
            if departure and not (is_dated and departure.at < written) and _is_spoken_of_as_there(path, note):
                yield Gone(path, "missing-path", f"names {path}, which the repository lacks; {departure}")
        for name, removal in self.anchors.of(note).gone.items():
            if _is_spoken_of_as_there(name, note):
                yield Gone(
                    name, "gone", f"names {name}, which the code no longer has; it left {removal.path} in {removal}"
                )

    def _never_seen(self, note: Note) -> list[Finding]:
        """It may be on another branch, or not written yet."""
        repository = self._repository
        try:
            paths = [
                path
                for path in (self._missing_paths(note, repository) if repository else ())
                if repository and not repository.departure(path) and repository.would_have(path)
            ]
        except GitError as error:
            self._give_up(error)
            return []
        messages = [
            f"names {path}, which the repository lacks; git has no record of it here"
            for path in paths
            if _is_spoken_of_as_there(path, note)
        ]
        return [Finding(kind="missing-path", file=note.name, message=each, severity="note") for each in messages]

    def _missing_paths(self, note: Note, repository: Repository) -> list[str]:
        anchored: Anchored | None = self.anchors.memories.get(note.digest)
        paths = anchored.paths if anchored else mentions.in_text(mentions.searched_in(note))[0]
        taken = self._snapshot.spellings
        own = [path for path in paths if names.fold(path) not in taken and path not in self.anchors.files]
        # A name such as `notes.md` is far likelier to be another memory's than the repository's.
        return [path for path in own if ("/" in path or not path.endswith(".md")) and not repository.has(path)]

    def _give_up(self, error: GitError) -> None:
        self.failure, self.checkout, self._repository = error, None, None


def _is_spoken_of_as_there(what: str, note: Note) -> bool:
    is_under_history = False
    for line in mentions.searched_in(note).split("\n"):
        if line.startswith("#"):
            is_under_history = bool(_HISTORY_HEADING.match(line))
        for found in mentions.in_line(line) if what in line and not is_under_history else ():
            # A method is spoken of together with its class, as in "`Client.send` was removed".
            before = re.sub(r"[\w.]+\.$", "", line[max(0, found.start - 80) : found.start])
            after = line[found.end : found.end + 80]
            if found.text == what and not _GONE_BEFORE.search(before) and not _GONE_AFTER.match(after):
                return True
    return False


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
            is_open = looks_ahead and not is_revisited and not _SETTLED.search(line)
            severity: Severity = "warning" if is_open and not _YEAR.search(note.name) else "note"
            message = f"looks ahead to {day}, which has passed: {one_line(secrets.mask(line), 140)}"
            yield Finding(kind="past-date", file=note.name, message=message, severity=severity)
            if severity == "warning":
                return
