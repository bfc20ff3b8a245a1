"""A secret that is taken out of a memory leaves our copies too."""

import errno
import shutil

import pytest

from memory_core.base import secrets, state
from memory_core.base.files import replace_file
from memory_core.store.commit import last_seen
from memory_core.store.erasing import secret
from tests.store.scenes import claude_writes, dream, holders
from tests.support.folders import backups, contents, fill, memory, read, write

VALUE = "Zk8vQ2mXr9Lp"
WITH = f"The staging database runs on port 5433 of the blue box.\nDB_PASSWORD={VALUE}"
WITHOUT = "The staging database runs on port 5433 of the blue box.\nAsk Ines how to sign in."
ERASED = "A secret was taken out of db.md. It is erased from our backups, archive and records too"


@pytest.fixture
def kept(user):
    """The secret is in the backups of two dreams, and in the archive."""
    fill(user.folder, db=WITH, a="Alpha stands.", b="Beta stands.", old=f"Once we typed {VALUE} by hand.")
    dream(user, removed=[{"file": "old.md"}])
    dream(user, rewritten=[{"file": "a.md", "edits": [{"old": "Alpha", "new": "Omega"}]}])
    return user


def by_hand(user, body=WITHOUT):
    write(user.folder, {"db.md": memory("db", body)})


@pytest.mark.parametrize("how", ["by hand", "deleted by hand", "by Claude"])
def test_no_copy_keeps_it_and_the_user_is_told(kept, home, how):
    assert "take it out" in kept.shell("check").text
    assert all(place in " ".join(holders(VALUE, home)) for place in ("files.zip", "archive", "last-seen"))
    if how == "by Claude":
        shown = claude_writes(kept, "db", WITHOUT)
    else:
        by_hand(kept) if how == "by hand" else (kept.folder / "db.md").unlink()
        shown = kept.shell("check")
    assert ERASED in shown.text and VALUE not in shown.text
    assert holders(VALUE, home) == []
    assert ERASED not in kept.shell("check").text


def test_undo_and_restore_bring_back_all_but_the_secret(kept, home):
    by_hand(kept)
    kept.shell("log")
    assert kept.shell("undo", "--id", backups(kept.folder)[-1].name).code == 0
    assert kept.shell("undo").code == 0 and kept.shell("restore", "old").code == 0
    assert "DB_PASSWORD=[removed]" in read(kept.folder, "db.md") and "Alpha" in read(kept.folder, "a.md")
    assert "Once we typed [removed] by hand." in read(kept.folder, "old.md")
    assert holders(VALUE, home) == [] and "looks like" not in kept.shell("check").text


def test_what_is_put_away_or_wiped_comes_back_whole(kept):
    fill(kept.folder, db=WITH, **dict.fromkeys("abcde", "It stands."))
    write(kept.folder, {"MEMORY.md": read(kept.folder).replace("(db.md)", f"(db.md) DB_PASSWORD={VALUE}")})
    kept.shell("archive", "db")
    kept.shell("restore", "db")
    before = contents(kept.folder)
    for path in kept.folder.glob("*.md"):
        path.unlink()
    kept.shell("log")
    kept.shell("undo", "--id", backups(kept.folder)[-1].name)
    assert contents(kept.folder) == before and VALUE in read(kept.folder, "db.md")


def test_a_password_that_is_a_word_takes_no_word_with_it(user, home):
    fill(user.folder, db="DB_PASSWORD=postgres\nIt is on postgres 17.", b="We like postgres.")
    dream(user, removed=[{"file": "b.md"}])
    by_hand(user, "It is on postgres 17.")
    assert ERASED in user.shell("log").text
    assert holders("DB_PASSWORD=postgres", home) == [] and holders("We like postgres.", home)


def test_a_bare_copy_in_another_memory_stays_a_secret_until_it_goes(kept, home):
    kept.shell("restore", "old")
    by_hand(kept)
    assert "The secret from db.md is still in old.md" in kept.shell("log").text
    secrets.start_afresh()
    assert "old.md" in next(row for row in kept.shell("check").text.splitlines() if "looks like" in row)
    write(kept.folder, {"old.md": memory("old", "Once we typed it by hand.")})
    assert "It is erased" in kept.shell("log").text and holders(VALUE, home) == []


def test_one_that_was_removed_under_an_earlier_release(kept, home):
    by_hand(kept)
    last_seen.drop(kept.folder)
    shutil.rmtree(state.of_folder(kept.folder, "archive"))
    assert ERASED in kept.shell("log").text and holders(VALUE, home) == []


def test_what_a_crash_or_a_full_disk_leaves_is_erased_later(kept, home, monkeypatch):
    def full_disk(path, data):
        if path.parent == backups(kept.folder)[0]:
            raise OSError(errno.ENOSPC, "No space left on device")
        replace_file(path, data)

    by_hand(kept)
    with monkeypatch.context() as killed:
        killed.setattr(secret, "erase", lambda *_, **__: None)
        kept.shell("log")
    with monkeypatch.context() as full:
        full.setattr("memory_core.store.erasing.files.replace_file", full_disk)
        shown = kept.shell("check")
    assert "could not be rewritten (No space left" in shown.text and "It is erased" not in shown.text
    assert ERASED in kept.shell("check").text and holders(VALUE, home) == []
