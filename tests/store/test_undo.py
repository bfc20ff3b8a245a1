"""Undo, redo, the history, old backups and pruning."""

import json
import os
import zipfile
from datetime import timedelta

import pytest

from memory_core.base.errors import FolderError
from memory_core.base.values import now
from memory_core.changes.change import Change, Proposal
from memory_core.changes.checks import CheckContext
from memory_core.changes.runs import Run
from memory_core.screen import bands
from memory_core.store.apply import apply_proposal
from memory_core.store.runs import prune, undo
from tests.support.folders import backups, contents, entry, exactly, fill, git, memory, read, repository, write
from tests.support.tools import ROOT

MERGE = {"merged": [{"into": "a.md", "from": ["b.md"], "content": memory("a", "Alpha. Beta."), "why": "the same"}]}
REMOVE_C = {"removed": [{"file": "c.md"}]}


@pytest.fixture(autouse=True)
def three(folder):
    fill(folder, a="Alpha.", b="Beta.", c="Gamma.")
    (folder / "b.md").chmod(0o600)


def test_a_dream_backs_the_whole_folder_up_in_one_zip_that_git_ignores(folder, apply):
    before = contents(write(folder, {"diagram.svg": "<svg/>", "latin.md": b"caf\xe9"}))
    repository(folder)
    apply(**MERGE)

    [backup] = backups(folder)
    with zipfile.ZipFile(backup / "files.zip") as copies:
        assert all(copies.read(f"before/{name}") == data for name, data in before.items())
    assert [path.name for path in backup.glob("*.md")] == ["DREAM.md"]
    assert "`a.md`: the same" in read(backup, "DREAM.md") and "Alpha" not in read(backup, "DREAM.md")
    git(folder, "check-ignore", backup / "files.zip")


def test_each_undo_goes_one_dream_further_back_and_redo_comes_forward(folder, store, apply):
    states = [exactly(folder)]
    for plan in (MERGE, {}, REMOVE_C):
        apply(**plan)
        states.append(exactly(folder))
    assert len(backups(folder)) == 2

    for step, expected in [(undo.undo, 1), (undo.undo, 0), (undo.redo, 1), (undo.redo, 3), (undo.undo, 1)]:
        step(store)
        assert exactly(folder) == states[expected]
    undo.undo(store)
    with pytest.raises(FolderError, match="no dream to undo"):
        undo.undo(store)


def test_undo_keeps_what_was_saved_since(folder, store, apply):
    index = read(folder)
    apply(**MERGE, **REMOVE_C)
    write(folder, {"new.md": "New.\n", "MEMORY.md": read(folder) + entry("new.md") + "A note of mine.\n"})

    undo.undo(store)

    assert read(folder) == index + entry("new.md") + "A note of mine.\n"
    assert sorted(contents(folder)) == ["MEMORY.md", "a.md", "b.md", "c.md", "new.md"]


def test_a_file_edited_since_is_left_alone_and_what_was_merged_into_it_comes_back(folder, store, apply):
    apply(**MERGE)
    write(folder, {"a.md": "Mine now.\n"})
    run = undo.undo(store)
    assert [notice.what for notice in run.left] == ["a.md"]
    assert read(folder, "a.md") == "Mine now.\n" and "Beta." in read(folder, "b.md") and entry("b.md") in read(folder)


def test_an_undo_that_can_do_nothing_still_lets_the_next_go_further(folder, store, apply):
    apply(**REMOVE_C)
    apply(rewritten=[{"file": "a.md", "edits": [{"old": "Alpha", "new": "Omega"}]}])
    write(folder, {"a.md": "Mine now.\n"})
    assert undo.undo(store).files == ()
    undo.undo(store)
    assert (folder / "c.md").exists()


def test_a_name_taken_since_is_not_overwritten_and_its_merge_stays(folder, store, apply):
    apply(**MERGE)
    write(folder, {"b.md": "Something else.\n"})
    undo.undo(store)
    assert read(folder, "b.md") == "Something else.\n" and "Beta." in read(folder, "a.md")


def test_one_file_is_undone_with_its_change_and_the_rest_later(folder, store, apply):
    before = contents(folder)
    apply(**MERGE, **REMOVE_C)
    undo.undo(store, file="A")
    assert read(folder) == entry("a.md") + entry("b.md") and not (folder / "c.md").exists()
    undo.undo(store)
    assert contents(folder) == before


def test_ids_keep_their_order_when_the_clock_goes_back(store, apply, monkeypatch):
    first = apply(**MERGE)
    monkeypatch.setattr("memory_core.store.commit.door.now", lambda: now() - timedelta(days=1))
    second = apply(**REMOVE_C)
    assert [past.run.id for past in store.history] == [second.id, first.id]


def test_a_record_from_a_later_version_is_named_and_hides_no_other(folder, apply, shell):
    apply(**MERGE)
    apply(**REMOVE_C)
    record = backups(folder)[1] / "run.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"version": 2}))
    _, printed = shell("log", folder)
    assert "newer dream-pass" in printed and "1 merged" in printed and record.exists()


def test_a_store_in_format_1_opens_whole(tmp_path, shell):
    """Never regenerate this fixture: it is what users have on disk."""
    with zipfile.ZipFile(ROOT / "tests" / "store" / "format-1.zip") as stored:
        stored.extractall(tmp_path / "old")
    old = tmp_path / "old"
    assert [run["kind"] for run in json.loads(shell("log", old, "--json")[1])["runs"]] == ["forget", "dream"]
    assert "Always ask me before you add a dependency" in shell("why", "feedback_ask_before_dependencies", old)[1]
    assert "conflict: user_role.md" in shell("review", old)[1]
    assert shell("undo", old)[0] == 0 and "Heroku" in read(old, "project_hosting.md")


@pytest.fixture
def old_backup(folder):
    files = {"DREAM.md": "Merged things.", "a.md": "Old alpha.\n", "gone.md": "Gone.\n"}
    files["MEMORY.md"] = entry("a.md") + entry("gone.md") + entry("never-copied.md")
    return write(folder / ".dream-backup" / "2026-03-01T10-00-00-000Z", files)


def test_the_javascript_mods_backups_are_listed_and_restored_without_deleting(folder, old_backup, shell):
    before = contents(folder)
    assert "3 files backed up by the JavaScript mod" in shell("log", folder)[1]
    assert shell("undo", folder)[0] == 1

    assert shell("undo", folder, "--id", old_backup.name)[0] == 0

    assert (read(folder, "a.md"), read(folder, "gone.md")) == ("Old alpha.\n", "Gone.\n")
    assert read(folder) == "".join(map(entry, ["a.md", "gone.md", "b.md", "c.md"]))
    shell("redo", folder)
    assert contents(folder) == before


def test_pruning_takes_only_our_old_copies(folder, store, apply, old_backup, monkeypatch, shell):
    kept = contents(old_backup.rename(folder.parent / "aside"))
    (folder.parent / "aside").rename(old_backup)
    os.utime(old_backup, (0, 0))
    monkeypatch.setattr(prune, "ALWAYS_KEPT", 1)
    first, second = apply(**MERGE), apply(**REMOVE_C)
    assert (store.directory / first.id / "files.zip").exists()

    monkeypatch.setattr(prune, "now", lambda: now() + timedelta(days=91))
    prune.prune(store)

    assert [path.parent.name for path in store.directory.glob("*/files.zip")] == [second.id]
    assert sorted(path.name for path in old_backup.iterdir()) == sorted(kept)
    assert "1 merged" in shell("log", folder)[1] and "pruned" in shell("undo", folder, "--id", first.id)[1]


def test_undo_brings_back_a_dead_entry_though_the_index_has_changed(folder, store, apply):
    index = entry("gone.md") + read(folder)
    write(folder, {"MEMORY.md": index})
    apply(**REMOVE_C)
    write(folder, {"MEMORY.md": read(folder) + "Mine.\n"})
    undo.undo(store)
    assert read(folder) == index + "Mine.\n"


def test_an_undo_takes_the_band_row_of_what_it_undid(folder, store, apply):
    change = Change(kind="added", file="d.md", content=memory("d", "Delta."))
    apply_proposal(store, Proposal(changes=(change,)), CheckContext("save"), Run(kind="save"))
    runs = [undo.undo_save(store, ""), undo.redo(store), apply(**REMOVE_C), undo.undo(store)]
    assert [bands.outcome(folder, run).slot for run in runs] == ["memory", "memory", "dream", "dream"]


def test_forget_spares_a_memory_whose_merge_was_undone(folder, store, apply, shell):
    apply(**MERGE)
    undo.undo(store)
    removal = apply(removed=[{"file": "b.md"}])
    shell("forget", "a.md", folder, "--yes")
    undo.undo(store, removal.id)
    assert "Beta." in read(folder, "b.md")
