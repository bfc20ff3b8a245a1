"""Listing the memories, with what is known about each, or what the archive holds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from memory_core.base import secrets
from memory_core.base.errors import FolderError, UsageError
from memory_core.base.text import count, one_line, size
from memory_core.claude.workspace import Workspace
from memory_core.code.stale import Outdated
from memory_core.folder import findings, resolve
from memory_core.folder.findings import Finding
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.rules import places
from memory_core.store import personal
from memory_core.store.folder import Store
from memory_core.store.local import activity, seen

# Looking for secrets and stale facts takes most of a listing's time. `check` has no such limit.
CHECKED_BYTES = 2_000_000
_DESCRIPTION_CHARACTERS = 300
_MASKED_TOGETHER = 100


class Listed(NamedTuple):
    note: Note
    # With secrets masked, as the title is.
    description: str
    title: str = ""
    findings: Sequence[Finding] = ()
    # Whether its text was looked over, and not only its place in the index.
    is_checked: bool = False
    rules: int = 0
    is_promoted: bool = False
    last_read: datetime | None = None
    # How often it has lately come with a tool's result.
    shown: int = 0
    archived_at: datetime | None = None
    # Whether it is only some words that were dropped from an index.
    is_index_text: bool = False

    @property
    def bytes(self) -> int:
        return size(self.note.saved)

    @property
    def modified(self) -> datetime:
        return datetime.fromtimestamp(self.note.mtime_ns / 1e9, UTC)


class Listing(NamedTuple):
    # Newest first.
    memories: list[Listed]
    # Markdown files that cannot be read as memories, each with the reason.
    skipped: dict[str, str]


def memories(workspace: Workspace) -> Listing:
    snapshot = Store.of(workspace).read()
    notes = sorted(snapshot.memories.values(), key=lambda note: -note.mtime_ns)
    return Listing(_described(workspace, snapshot, notes), dict(snapshot.skipped))


def one(workspace: Workspace, name: str, *, is_archived: bool = False) -> Listed:
    """A memory or an index by its exact name, with all its findings, or else its newest copy in the archive."""
    if is_archived:
        for listed in archived(workspace).memories:
            if listed.note.name == name:
                return listed
    snapshot = Store.of(workspace).read()
    if name not in snapshot.notes:
        raise UsageError(f"{name} is no longer there.")
    return _described(workspace, snapshot, [snapshot.notes[name]])[0]


def _described(workspace: Workspace, snapshot: Snapshot, notes: Sequence[Note]) -> list[Listed]:
    checked = within_budget(notes)
    outdated = Outdated(snapshot, workspace, with_names=False)
    found = defaultdict(list)
    for finding in [
        *findings.structural(snapshot),
        *outdated.findings(checked.values(), seen.of(snapshot.folder).load().is_record),
        *findings.for_the_user(replace(snapshot, notes=checked, skipped={})),
    ]:
        found[finding.file].append(finding)
    listed_as = resolve.titles(snapshot)
    titles = _masked([listed_as.get(note.name, "") for note in notes])
    descriptions = _masked([note.description for note in notes])
    read = activity.so_far(snapshot.folder)
    shown = read.times_shown(workspace.today)
    promoted = personal.promoted(workspace)
    rules = _rules_by_memory(snapshot)
    return [
        Listed(
            note,
            description,
            title,
            found.get(note.name, ()),
            is_checked=note.name in checked,
            rules=rules[note.name],
            is_promoted=note.name in promoted,
            last_read=read.last.get(note.name),
            shown=shown[note.name],
        )
        for note, description, title in zip(notes, descriptions, titles, strict=True)
    ]


def archived(workspace: Workspace) -> Listing:
    store = Store.of(workspace)
    from memory_core.store import archive

    copies = archive.listed(store, store.read())
    descriptions = _masked([copy.note.description for copy in copies])
    listed = [
        Listed(copy.note, text, archived_at=copy.at, is_index_text=copy.text is None)
        for copy, text in zip(copies, descriptions, strict=True)
    ]
    return Listing(listed, {str(path): "it is damaged" for path in archive.damaged(store)})


def archive_in_words(archive: Listing) -> str:
    """A memory counts once, however many of its versions are kept."""
    versions = [listed.note.name for listed in archive.memories if not listed.is_index_text]
    words = count(len(set(versions)), "memory", "memories")
    if len(versions) > len(set(versions)):
        words += f" ({len(versions):,} versions)"
    if passages := len(archive.memories) - len(versions):
        words += f" and {count(passages, 'passage')} of the index"
    return words


def _rules_by_memory(snapshot: Snapshot) -> Counter[str]:
    if not places.book(snapshot.folder).exists():
        return Counter()
    from memory_core.rules import following

    try:
        return Counter(rule.memory for rule in following.standing(snapshot.folder) if rule.is_on)
    except FolderError:  # `rule list` and `doctor` report a damaged book.
        return Counter()


def within_budget(notes: Sequence[Note]) -> dict[str, Note]:
    taken = {}
    left = CHECKED_BYTES
    for note in notes:
        left -= size(note.text)
        if left < 0:
            break
        taken[note.name] = note
    return taken


def _masked(texts: Sequence[str]) -> list[str]:
    """One look at many short texts is much quicker than a look at each, and nearly always finds nothing."""
    masked: list[str] = []
    for start in range(0, len(texts), _MASKED_TOGETHER):
        some = texts[start : start + _MASKED_TOGETHER]
        if secrets.kind_in("\n\n".join(some)):
            some = [secrets.mask(text) for text in some]
        masked += [one_line(text, _DESCRIPTION_CHARACTERS) for text in some]
    return masked
