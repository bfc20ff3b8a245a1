"""The shell, the slash commands and the buttons do the same thing, and say the same of it."""

import json

import pytest

from tests.support.folders import contents, exactly, fill, memory, read, write

FERRY = "The ferry leaves Tromsø harbour at dawn."


@pytest.fixture(autouse=True)
def three(user):
    fill(user.folder, a="Alpha.", b="Beta.", ferry=FERRY)


def dream(user, *flags, **plan):
    path = write(user.folder.parent, {"plan.json": json.dumps(plan)}) / "plan.json"
    shown = user.shell("run", "--plan", path, *flags)
    assert shown.code == 0, shown.text
    return shown


def test_undo_and_redo(user, front_end):
    before = exactly(user.folder)
    dream(user, removed=[{"file": "b.md"}])
    after = contents(user.folder)

    assert user.do(front_end, shell="undo", slash="undo", buttons=["show", "Undo"]).code == 0
    assert exactly(user.folder) == before
    assert user.do(front_end, shell="redo", slash="redo", buttons=["show", "Redo"]).code == 0
    assert contents(user.folder) == after


def test_one_file_is_undone(user, front_end):
    dream(user, removed=[{"file": "b.md"}], rewritten=[{"file": "a.md", "content": memory("a", "Omega.")}])
    user.do(front_end, shell="undo --file b", slash="undo b", buttons=["show", "b.md", "Undo this file"])
    assert "Beta." in read(user.folder, "b.md") and "Omega." in read(user.folder, "a.md")


def test_the_log_shows_the_reason_and_the_diff(user, front_end):
    dream(user, removed=[{"file": "b.md", "why": "it is finished"}])
    shown = user.do(front_end, shell="log", slash="show", buttons=["show", "b.md"])
    assert "it is finished" in shown.text and "-Beta." in shown.text


def test_forget_asks_first(user, front_end):
    before = exactly(user.folder)
    shown = user.do(front_end, shell="forget ferry", slash="forget ferry", buttons=["forget ferry"])
    assert "for good" in shown.text and exactly(user.folder) == before


def test_forget_names_the_javascript_mods_copies(user, front_end):
    old = write(user.folder / ".dream-backup" / "2026-03-01T10-00-00-000Z", {"ferry.md": FERRY})
    shown = user.do(
        front_end, shell="forget ferry --yes", slash="forget ferry --yes", buttons=["forget ferry", "Forget it"]
    )
    assert f"The JavaScript mod's copy is still at {old / 'ferry.md'}" in shown.text
    assert not (user.folder / "ferry.md").exists()
