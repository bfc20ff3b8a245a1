"""Looking a folder over, with no model."""

from dataclasses import dataclass

from memory_core.base.text import size
from memory_core.claude.stale import stale
from memory_core.claude.workspace import Workspace
from memory_core.folder import findings, index
from memory_core.folder.findings import Finding
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import require_index
from memory_core.store.folder import Store


@dataclass(frozen=True)
class Checked:
    memories: int
    bytes: int
    load: index.Load
    findings: list[Finding]


def check(workspace: Workspace) -> Checked:
    workspace.require_memory_on()
    snapshot = Store.of(workspace).read()
    require_index(snapshot)
    memories = snapshot.memories.values()
    return Checked(
        memories=len(memories),
        bytes=sum(size(note.text) for note in memories),
        load=index.measure(snapshot.notes[INDEX].text),
        findings=[
            *findings.structural(snapshot),
            *stale(memories, snapshot, workspace),
            *findings.for_the_user(snapshot),
        ],
    )
