"""`uninstall` removes all that we keep, and loses no text."""

import shutil

import pytest

from tests.store.scenes import dream, fail_to_save, holders
from tests.support.folders import contents, exactly, fill, memory


@pytest.fixture
def lived_in(user, tmp_path, monkeypatch):
    fill(
        user.folder, a="Alpha is archived.", b="Beta stands.", brief=memory("brief", "Keep answers short.", "feedback")
    )
    user.shell("archive", "a")
    user.shell("promote", "brief", "--yes")
    dream(user, added=[{"file": "new.md", "content": memory("new", "Gamma is held.")}])
    fail_to_save(user, "Remember this: delta is queued.")
    named = fill(tmp_path / "elsewhere", e="Epsilon is archived.", f="Phi stands.")
    user.shell("archive", "e", named)
    gone = fill(tmp_path / "gone", z="Zeta outlived its folder.", y="Ypsilon.")
    user.shell("archive", "z", gone)
    shutil.rmtree(gone)


def test_it_writes_out_what_only_we_hold_and_removes_the_rest(user, home, tmp_path, lived_in):
    memories = exactly(user.folder)

    shown = user.shell("uninstall", "--yes")

    out = home / "dream-pass-saved"
    assert shown.code == 0 and str(out) in shown.text
    written = b"".join(contents(out).values()).decode()
    assert all(each in written for each in ("Alpha is", "Gamma is", "delta is", "Epsilon is", "Zeta outlived"))
    assert exactly(user.folder) == memories and holders("Keep answers short", home / ".claude" / "rules")
    assert [path for path in tmp_path.rglob("*") if path.name in {".dream-backup", "dream-pass"}] == []


@pytest.mark.parametrize(("typed", "code"), [("n\n", 1), ("", 2)])
def test_it_lists_and_asks_first(user, home, lived_in, typed, code):
    shown = user.shell("uninstall", typed=typed)
    assert shown.code == code and str(user.folder / ".dream-backup") in shown.text
    assert not (home / "dream-pass-saved").exists() and user.shell("restore", "a").code == 0


def test_nothing_goes_if_it_cannot_be_written_out(user, home, lived_in, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as disk:
        disk.setattr("memory_core.actions.uninstall.files.replace_file", full)
        assert user.shell("uninstall", "--yes").code == 1
    assert user.shell("restore", "a").code == 0
