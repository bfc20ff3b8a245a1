import pytest

from memory_core.folder import findings, snapshot
from tests.support.folders import fill, memory, write


@pytest.mark.parametrize(
    "name",
    [
        "deploy (Sam's conflicted copy 2026-03-01).md",
        "deploy (Sam's conflicted copy 2026-03-01 (1)).md",
        "deploy (conflicted copy 2026-03-01 101500).md",
        "deploy (In Konflikt stehende Kopie von Sam 2026-03-01).md",
        "deploy (SFConflict sam@example.com 2026-03-01-10-15-00).md",
        "deploy.sync-conflict-20260301-101500-ABCDEF7.md",
        "deploy_conflict-20260301-101500.md",
        "deploy [conflicted 2].md",
        "deploy-DESKTOP-4F7K2.md",
        "deploy 2.md",
        "deploy (1).md",
    ],
)
def test_a_conflicted_copy_is_reported_and_is_no_memory(folder, name):
    write(fill(folder, deploy="Fly."), {name: memory("deploy", "Render.")})
    taken = snapshot.take(folder)
    [finding] = findings.for_the_user(taken) + findings.structural(taken)
    assert (finding.kind, finding.file) == ("conflicted-copy", name)
    assert finding.message.endswith("copy of deploy.md")
    assert list(taken.memories) == ["deploy.md"]


@pytest.mark.parametrize("name", ["phase 2.md", "merge_conflicts.md", "phase (conflict rules).md", "other (1).md"])
def test_a_memory_with_such_a_name_stays_a_memory(folder, name):
    write(fill(folder, phase="One."), {name: memory("another", "Two.")})
    assert name in snapshot.take(folder).memories
