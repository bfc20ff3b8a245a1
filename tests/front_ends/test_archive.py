"""What leaves the folder is kept, and comes back as it was."""

import os

import pytest

from memory_core.store import archive
from memory_core.store.folder import Store
from tests.front_ends.test_review import dream
from tests.support.folders import contents, exactly, fill, memory, read, write


@pytest.fixture(autouse=True)
def three(user):
    fill(user.folder, a="Alpha.", b="Beta.", c="Gamma.")
    write(user.folder, {"b.md": "\ufeff" + memory("b", "Beta.").replace("\n", "\r\n")})
    os.utime(user.folder / "b.md", (1e9, 1e9))


def archived(user):
    store = Store(user.folder)
    return [each.file for each in archive.listed(store, store.read())]


@pytest.mark.parametrize("front_end", ["shell", "slash"])
def test_a_memory_comes_back_with_its_bytes_its_time_and_its_entry(user, front_end):
    before = exactly(user.folder)
    user.do(front_end, shell="archive B", slash="archive B", buttons=[])
    assert archived(user) == ["b.md"] and "b.md" not in read(user.folder) and not (user.folder / "b.md").exists()
    user.do(front_end, shell="restore b", slash="restore b", buttons=[])
    assert exactly(user.folder)["b.md"] == before["b.md"] and "- [b](b.md) — about b\n" in read(user.folder)
    assert archived(user) == []


def test_what_a_dream_removes_or_merges_away_is_archived_until_it_is_undone(user):
    merge = {"into": "a.md", "from": ["b.md"], "content": memory("a", "Alpha. Beta.")}
    dream(user, merged=[merge], removed=[{"file": "c.md"}])
    assert sorted(archived(user)) == ["b.md", "c.md"]
    user.shell("undo")
    assert archived(user) == []


def test_restoring_overwrites_nothing(user):
    user.shell("archive", "a")
    write(user.folder, {"a.md": "Newer.\n"})
    user.shell("restore", "a")
    assert read(user.folder, "a.md") == "Newer.\n" and "Alpha." in read(user.folder, "a.restored-1.md")


def test_a_dream_does_not_remove_again_what_was_restored(user):
    user.replies["[dream-pass]"] = {"removed": [{"file": "a.md"}]}
    user.slash("deep")
    assert user.shell("restore", "a").code == 0
    user.slash("deep")
    assert (user.folder / "a.md").exists()


def test_a_damaged_copy_costs_no_other(user):
    user.shell("archive", "a")
    [path] = archive.paths(Store(user.folder))
    path.write_bytes(path.read_bytes()[:40])
    user.shell("archive", "c")
    assert "damaged" in user.shell("restore", "a").text
    assert user.shell("restore", "c").code == 0 and "c.md" in contents(user.folder)


def test_an_unknown_name_changes_nothing(user):
    assert [user.shell(verb, "nowhere").code for verb in ("archive", "restore")] == [2, 2]
    assert not (user.folder / ".dream-backup").exists()
