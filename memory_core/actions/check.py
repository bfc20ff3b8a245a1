"""Looking a folder over, with no model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from memory_core.actions.list import within_budget
from memory_core.base import secrets
from memory_core.base.text import size
from memory_core.claude.workspace import Workspace
from memory_core.code.stale import Outdated
from memory_core.folder import findings, loading, recall
from memory_core.folder.findings import WORST_FIRST, Finding, Severity
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot, require_index
from memory_core.store import archive, folder_secrets
from memory_core.store.commit import door
from memory_core.store.erasing import secret
from memory_core.store.folder import Store
from memory_core.store.local import seen


@dataclass(frozen=True)
class Checked:
    memories: int
    bytes: int
    load: loading.Load
    findings: list[Finding]
    # How many memories no dream has read.
    unread: int = 0
    has_recall: bool = False

    def of_severity(self, severity: Severity) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == severity]

    def fails(self, fail_on: Severity = "note") -> bool:
        """Whether a finding is this bad, or worse."""
        return any(WORST_FIRST.index(finding.severity) <= WORST_FIRST.index(fail_on) for finding in self.findings)


def check(workspace: Workspace, *, has_recall: bool = False) -> Checked:
    """`has_recall` says that Claude Code is known to pick memories by their descriptions, and to load no index."""
    workspace.require_memory_on()
    store = Store.of(workspace)
    door.look(store)
    secret.erase(store)
    folder_secrets.know(store.folder)
    snapshot = store.read()
    if has_recall:
        hiding = list(recall.findings(snapshot))
    else:
        require_index(snapshot)
        hiding = findings.structural(snapshot)
    memories = snapshot.memories.values()
    known = seen.of(store.folder).load()
    outdated = Outdated(snapshot, workspace).findings([*memories, *snapshot.indexes.values()], known.is_record)
    in_review = {name for item in store.inbox.load().items for name in item.subject.files} if known.left else set()
    return Checked(
        memories=len(memories),
        bytes=sum(size(note.saved) for note in memories),
        load=loading.measure(snapshot.saved(INDEX) or ""),
        findings=[
            *_weighed([*hiding, *outdated], snapshot, known, in_review),
            *findings.for_the_user(snapshot),
            *_archived_secrets(store, snapshot),
        ],
        unread=len(seen.unread(snapshot)),
        has_recall=has_recall,
    )


def _weighed(found: list[Finding], snapshot: Snapshot, known: seen.Seen, in_review: set[str]) -> Iterator[Finding]:
    """A dream that has read a memory, and left it so, has judged that the finding misleads nobody."""
    for finding in found:
        note = snapshot.memories.get(finding.file)
        is_left = finding.key(snapshot) in known.left and (note is None or known.has_read(note))
        severity = "note" if is_left and note and finding.file not in in_review else finding.severity
        yield finding.but(severity=severity, is_left=is_left)


def harms(workspace: Workspace) -> tuple[Snapshot, list[Finding]]:
    """What leaks or misleads now, and only the user can mend. Of a very large folder it reads the newest part."""
    folder_secrets.know(workspace.folder)
    snapshot = Store.of(workspace).read()
    newest = within_budget(sorted(snapshot.notes.values(), key=lambda note: -note.mtime_ns))
    found = findings.for_the_user(replace(snapshot, notes=newest, skipped={}))
    return snapshot, [finding for finding in found if finding.severity == "error"]


def _archived_secrets(store: Store, snapshot: Snapshot) -> Iterator[Finding]:
    for archived in archive.listed(store, snapshot):
        if kind := secrets.kind_in(f"{archived.text or ''}\n{archived.entry}"):
            message = f"its archived copy holds what looks like {kind}"
            yield Finding(kind="archived-secret", file=archived.file, message=message, severity="error")
