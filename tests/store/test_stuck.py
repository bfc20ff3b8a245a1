"""Files that cannot be moved: open in another program, or read-only."""

import errno
import os
import stat
import time
import zipfile

import pytest

from memory_core.store.commit import disk
from tests.store.scenes import dream
from tests.support.folders import backups, contents, exactly, fill, memory, read

EDIT_A = {"file": "a.md", "edits": [{"old": "Alpha", "new": "Omega"}]}


@pytest.fixture(autouse=True)
def four(user):
    fill(user.folder, a="Alpha.", b="Beta.", c="Gamma.", d="See [c](c.md).")


@pytest.fixture
def in_use(user, monkeypatch):
    """Names, each with the number of times that it refuses to be renamed, as an open file does on Windows."""
    refusals = {}
    replace = os.replace

    def guarded(source, target):
        name = os.path.basename(source)
        if os.path.dirname(source) == str(user.folder) and refusals.get(name):
            refusals[name] -= 1
            raise OSError(errno.EBUSY, "The file is being used by another process", str(source))
        replace(source, target)

    monkeypatch.setattr(os, "replace", guarded)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    return refusals


def test_a_file_that_is_open_for_a_moment_is_waited_for(user, in_use):
    in_use["a.md"] = 3
    assert "1 rewritten" in dream(user, rewritten=[EDIT_A]).text


def test_one_that_stays_open_leaves_its_change_and_no_other(user, in_use):
    in_use["a.md"] = 99
    before = exactly(user.folder)
    merge = {"into": "a.md", "from": ["b.md"], "content": memory("a", "Alpha. Beta.")}

    shown = dream(user, merged=[merge], removed=[{"file": "d.md"}])

    assert shown.code == 0 and "a.md is left alone because another program has it open" in shown.text
    assert all(exactly(user.folder)[name] == before[name] for name in ("a.md", "b.md"))
    assert not (user.folder / "d.md").exists() and "(a.md)" in read(user.folder) and "(b.md)" in read(user.folder)
    assert "b.md" not in user.shell("list", "--archived").text


def test_a_rename_waits_for_a_file_that_links_to_it(user, in_use):
    in_use["d.md"] = 99
    shown = dream(user, renamed=[{"file": "c.md", "to": "e.md"}], rewritten=[EDIT_A])
    assert (
        "it goes with d.md" in shown.text and (user.folder / "c.md").exists() and "Omega" in read(user.folder, "a.md")
    )


@pytest.mark.parametrize("words", ["lock a", "forget a --yes", "archive a", "undo"])
def test_a_verb_with_nothing_else_to_do_says_so_and_works_later(user, in_use, words):
    dream(user, rewritten=[EDIT_A])
    in_use["a.md"] = 99
    before = exactly(user.folder)
    shown = user.shell(*words.split())
    assert shown.code == 1 and "another program has it open" in shown.text and exactly(user.folder) == before
    in_use.clear()
    assert user.shell(*words.split()).code == 0 and exactly(user.folder) != before


def test_an_open_index_leaves_everything(user, in_use):
    in_use["MEMORY.md"] = 99
    before = exactly(user.folder)
    shown = dream(user, removed=[{"file": "b.md"}])
    assert shown.code == 1 and "MEMORY.md cannot be changed" in shown.text and exactly(user.folder) == before


def test_the_next_undo_takes_back_what_the_last_had_to_leave(user, in_use):
    dream(user, removed=[{"file": "d.md"}])
    before = contents(user.folder)
    dream(user, rewritten=[EDIT_A], removed=[{"file": "b.md"}])
    in_use["a.md"] = 99
    assert "a.md: another program has it open" in user.shell("undo").text and (user.folder / "b.md").exists()
    in_use.clear()
    user.shell("undo")
    assert contents(user.folder) == before


@pytest.mark.skipif(os.name != "nt", reason="only Windows refuses to rename an open file")
def test_with_a_file_that_is_really_open(user):
    with (user.folder / "a.md").open():
        shown = dream(user, rewritten=[EDIT_A], removed=[{"file": "b.md"}])
    assert "another program has it open" in shown.text and not (user.folder / "b.md").exists()


def test_a_read_only_memory_stays_so_and_jams_nothing(user, monkeypatch):
    unlink = os.unlink

    def as_windows_does(path, **where):
        if not os.stat(path, **where).st_mode & stat.S_IWUSR:
            raise PermissionError(errno.EACCES, "Access is denied", str(path))
        unlink(path, **where)

    for name in ("a.md", "b.md"):
        (user.folder / name).chmod(0o444)
    before = exactly(user.folder)
    with monkeypatch.context() as windows:
        windows.setattr(os, "unlink", as_windows_does)
        windows.setattr(disk, "IS_WINDOWS", True)
        assert dream(user, rewritten=[EDIT_A], removed=[{"file": "b.md"}]).code == 0
        assert (user.folder / "a.md").stat().st_mode == before["a.md"][2] and "Omega" in read(user.folder, "a.md")
        assert not any(user.folder.glob(".dream-backup/pending*"))
        assert user.shell("undo").code == 0
    assert exactly(user.folder) == before


@pytest.mark.parametrize("epoch", ["0", "not a number"])
def test_source_date_epoch_does_not_reach_a_backup(user, monkeypatch, epoch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", epoch)
    assert dream(user, removed=[{"file": "b.md"}]).code == 0
    with zipfile.ZipFile(backups(user.folder)[0] / "files.zip") as copies:
        assert {member.date_time[0] for member in copies.infolist()} == {time.localtime().tm_year}
