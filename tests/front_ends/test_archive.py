"""What leaves the folder is kept, and comes back as it was."""

import os
import shutil

import pytest

from memory_core.store import archive
from memory_core.store.folder import Store
from tests.front_ends.test_review import dream
from tests.support.folders import LIVED_IN, contents, entry, exactly, fill, memory, read, write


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
    copies = [path for each in archive.directories(Store(user.folder)) for path in each.glob("*.zip")]
    for path in copies:
        path.write_bytes(path.read_bytes()[:40])
    user.shell("archive", "c")
    assert "damaged" in user.shell("restore", "a").text
    assert user.shell("restore", "c").code == 0 and "c.md" in contents(user.folder)


def test_an_unknown_name_changes_nothing(user):
    assert [user.shell(verb, "nowhere").code for verb in ("archive", "restore")] == [2, 2]
    assert not (user.folder / ".dream-backup").exists()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "some",
    [["backups"], ["small commits"], ["review order"], ["发布流程"], ["deploy", "postgres"], ["postgres", "deploy"]],
)
def test_the_indexes_of_a_lived_in_folder_come_back_as_they_were(user, some, newline):
    shutil.rmtree(user.folder)
    shutil.copytree(LIVED_IN, user.folder)
    user.shell("unlock", "postgres")
    for name in ("MEMORY.md", "ops/INDEX.md"):
        write(user.folder, {name: read(user.folder, name).replace("\r\n", "\n").replace("\n", newline)})
    before = contents(user.folder)
    for verb in ("archive", "restore"):
        assert [user.shell(verb, name).code for name in some] == [0] * len(some)
    assert contents(user.folder) == before


A, B, C = entry("a.md"), entry("b.md"), entry("c.md")


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{B}{A}{C}",
        f"{A}{B}{C}",
        f"## One\n\n{A}\n## Two\n\n{B}\n## Three\n\n{C}",
        f"## Same\n{A}## Same\n{C}{B}",
        f"{A}  {B}  {C}",
        f"{A}  {C}{B}",
        f"{B}  {A}{C}",
        f"{A}\n{B}\n{C}",
        f"{A}- [b](b.md) — see https://example.com/b\n{C}",
        f"{A}- **[b](b.md)**\n{C}",
    ],
)
def test_an_entry_comes_back_to_its_place(user, text):
    write(user.folder, {"MEMORY.md": text})
    user.shell("archive", "b")
    assert "b.md" not in read(user.folder)
    user.shell("restore", "b")
    assert read(user.folder) == text


@pytest.mark.parametrize(
    ("meanwhile", "restored"),
    [
        (f"## Renamed\n{A}## Two\n{C}", f"## Renamed\n{A}{B}## Two\n{C}"),
        (f"## One\n## Two\n{A}{C}", f"## One\n{B}## Two\n{A}{C}"),
        (f"## One\n{C}- [New](a.md) — words\n## Two\n", f"## One\n{C}- [New](a.md) — words\n{B}## Two\n"),
    ],
)
def test_an_entry_finds_its_place_in_an_index_that_has_changed(user, front_end, meanwhile, restored):
    write(user.folder, {"MEMORY.md": f"## One\n{A}{B}## Two\n{C}"})
    user.shell("archive", "b")
    write(user.folder, {"MEMORY.md": meanwhile})
    if front_end == "button":
        user.send({"kind": "press", "press": {"folder": str(user.folder), "verb": "restore", "file": "b.md"}})
    else:
        user.do(front_end, shell="restore b", slash="restore b", buttons=[])
    assert read(user.folder) == restored


def test_the_entry_of_a_sub_index_that_is_gone_comes_back_to_the_main_one(user):
    write(user.folder, {"MEMORY.md": f"{A}{C}- [More](INDEX.md)\n", "INDEX.md": B})
    user.shell("archive", "b")
    (user.folder / "INDEX.md").unlink()
    user.shell("restore", "b")
    assert B in read(user.folder) and not (user.folder / "INDEX.md").exists()
