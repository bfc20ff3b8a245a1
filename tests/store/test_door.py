"""What the commit keeps true for every verb: the archive, locks, large clean-ups, modes and late writes."""

import json
import os
import shutil
import sys

import pytest

from memory_core.base.errors import FolderError, UsageError
from memory_core.changes.runs import ChangedFile, Draft, Run, Write
from memory_core.store import archive
from memory_core.store.commit import door, open_files
from memory_core.store.folder import Store
from tests.store.scenes import dream, holders, save
from tests.support.folders import backups, contents, fill, git, memory, read, repository, write
from tests.support.front_ends import FRONT_ENDS

ALPHA = "Alpha is served by Vaillant."
on_posix = pytest.mark.skipif(os.name == "nt", reason="Windows has no modes, and replaces no open file")


def archived(user):
    return [each["file"] for each in json.loads(user.shell("list", "--archived", "--json").text)["memories"]]


def mode(user, name):
    return (user.folder / name).stat().st_mode & 0o777


@pytest.fixture(autouse=True)
def three_memories(user):
    fill(user.folder, a=ALPHA, b="Beta stands.", c="Gamma stands.")


@pytest.mark.parametrize("front_end", FRONT_ENDS[:2])
def test_undoing_a_restore_puts_it_back_in_the_archive(user, front_end):
    text = read(user.folder, "a.md")
    user.shell("archive", "a")
    user.shell("restore", "a")
    user.do(front_end, shell="undo --file a.md", slash="undo a.md", buttons=[])
    assert archived(user) == ["a.md"] and "a.md" not in contents(user.folder)
    assert user.shell("restore", "a").code == 0 and read(user.folder, "a.md") == text


def test_an_undone_save_is_not_archived_unless_the_user_had_restored_it(user):
    save(user, "port", "The server listens on port 8080.")
    user.slash("undo", command="memory-fork")
    assert archived(user) == []
    save(user, "cache", "The cache lives in Redis.")
    user.shell("archive", "cache")
    user.shell("restore", "cache")
    user.slash("undo", command="memory-fork")
    assert archived(user) == ["cache.md"]


@pytest.mark.parametrize("how", ["git clean", "deleting the store", "deleting our state"])
def test_the_archive_outlives_either_of_its_places(user, home, how):
    repository(user.folder)
    user.shell("archive", "a")
    git(user.folder, "add", "-A")
    if how == "git clean":
        git(user.folder, "clean", "-fdX")
        assert backups(user.folder) == []
    elif how == "deleting the store":
        shutil.rmtree(user.folder / ".dream-backup")
    else:
        shutil.rmtree(archive.home(Store(user.folder)).parent)
    assert user.shell("restore", "a").code == 0 and ALPHA in read(user.folder, "a.md")


def test_git_can_add_no_part_of_the_archive(user, home):
    user.shell("archive", "a")
    repository(home)
    assert b"archive" not in (home / ".git" / "index").read_bytes()


def test_what_was_archived_only_in_the_store_gets_its_second_copy(user):
    user.shell("archive", "a")
    shutil.rmtree(archive.home(Store(user.folder)))
    user.shell("check")
    shutil.rmtree(user.folder / ".dream-backup")
    assert archived(user) == ["a.md"]


def removing(*some):
    def decide(snapshot):
        writes = [Write(ChangedFile(file=name, action="removed"), snapshot.notes[name], None) for name in some]
        return Draft(Run(kind="dream"), writes)

    return decide


def test_a_new_verb_needs_no_safety_code_of_its_own(user):
    fill(user.folder, **{name: f"Fact {name}." for name in "abcdef"}, kept=memory("kept", "Kept.", locked="true"))
    store, before = Store(user.folder), contents(user.folder)
    with pytest.raises(UsageError, match=r"kept\.md is locked"):
        door.commit(store, removing("a.md", "kept.md"))
    with pytest.raises(FolderError, match="takes out 4 of 7 memories"):
        door.commit(store, removing("a.md", "b.md", "c.md", "d.md"))
    assert contents(user.folder) == before
    door.commit(store, removing("a.md"))
    assert archived(user) == ["a.md"]


@on_posix
@pytest.mark.parametrize("into", ["new.md", "b.md"])
def test_a_merge_is_no_more_readable_than_its_parts(user, into):
    (user.folder / "a.md").chmod(0o600)
    (user.folder / "b.md").chmod(0o644)
    sources = [name for name in ("a.md", "b.md") if name != into]
    dream(user, merged=[{"into": into, "from": sources, "content": memory("x", f"{ALPHA} Beta stands.")}])
    assert mode(user, into) == 0o600
    user.shell("undo")
    assert (mode(user, "a.md"), mode(user, "b.md")) == (0o600, 0o644)


@on_posix
def test_a_new_memory_is_no_more_readable_than_the_others(user):
    for name in contents(user.folder):
        (user.folder / name).chmod(0o640)
    save(user, "port", "The server listens on port 8080.")
    assert mode(user, "port.md") == 0o640


@on_posix
@pytest.mark.parametrize("has_leases", [True, False])
@pytest.mark.parametrize("then", ["still open", "closed"])
def test_a_write_through_a_handle_from_before_the_run_is_kept(user, monkeypatch, has_leases, then):
    if not has_leases and sys.platform == "linux":
        monkeypatch.delattr("fcntl.F_SETLEASE")
    edit = {"file": "a.md", "edits": [{"old": "Vaillant", "new": "Bosch"}]}
    with (user.folder / "a.md").open("ab", buffering=0) as handle:
        dream(user, rewritten=[edit])
        user.shell("list")
        handle.write(b"Written late.\n")
        if then == "closed":
            handle.close()
        shown = user.shell("list")
    assert "Another program wrote to a.md" in shown.text and "Bosch" in read(user.folder, "a.md")
    assert read(user.folder, "a.kept-1.md").endswith("Written late.\n")
    assert not any(user.folder.glob(".dream-backup/still-open*"))


@on_posix
def test_an_open_file_that_is_never_written_leaves_nothing_behind(user, home):
    with (user.folder / "a.md").open("ab"):
        assert open_files.among([user.folder / "a.md", user.folder / "b.md"]) == [user.folder / "a.md"]
        user.shell("archive", "a")
        assert any(user.folder.glob(".dream-backup/still-open*"))
        user.shell("forget", "a.md", "--yes")
        assert holders("Vaillant", home) == []


@pytest.mark.parametrize("key", ["kind", "action"])
def test_a_later_releases_run_is_listed_and_left_alone(user, key):
    dream(user, removed=[{"file": "c.md"}])
    user.shell("archive", "a")
    path = backups(user.folder)[-1] / "run.json"
    record = json.loads(path.read_bytes())
    (record if key == "kind" else record["files"][0])[key] = "compacted"
    write(path.parent, {path.name: json.dumps(record)})

    shown = user.shell("log", "--json")

    newest = json.loads(shown.text)["runs"][0]
    assert "compacted" in {newest["kind"], newest["files"][0]["action"]} and newest["status"] == "applied"
    assert json.loads(path.read_bytes()) == record and "damaged" not in user.shell("doctor").text
    assert "Update the plugin" in user.shell("undo", "--id", newest["id"]).text
    assert user.shell("undo").code == 0 and "c.md" in contents(user.folder)


def test_a_record_that_an_earlier_release_set_aside_comes_back(user):
    user.shell("archive", "a")
    path = backups(user.folder)[-1] / "run.json"
    path.rename(path.with_name("run.json.damaged"))
    assert user.shell("undo", "--file", "a.md").code == 0 and "a.md" in contents(user.folder)
