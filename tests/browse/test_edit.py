import shlex
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.folders import SECRET, backups, contents, exactly, fill, memory, read, write


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Sets an editor that runs this Python, with the file that it was given as `path`."""
    monkeypatch.delenv("VISUAL", raising=False)
    (tmp_path / "drafts").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "drafts"))

    def use(code):
        script = tmp_path / "my editor.py"
        script.write_text(f"import sys, pathlib\npath = pathlib.Path(sys.argv[1])\n{code}\n")
        monkeypatch.setenv("EDITOR", shlex.join([Path(sys.executable).as_posix(), script.as_posix()]))

    return use


def replacing(old, new):
    return f"path.write_bytes(path.read_bytes().replace({old.encode()!r}, {new.encode()!r}))"


def drafts():
    return list(Path(tempfile.gettempdir()).glob("*/*"))


def test_an_edit_is_logged_and_undone(user, editor):
    text = "\ufeff" + memory("a", "Alpha.", locked="true").replace("\n", "\r\n")
    before = exactly(write(fill(user.folder, a=""), {"a.md": text}))
    editor(replacing("Alpha", "Omega"))
    assert user.shell("edit", "a").code == 0
    assert read(user.folder, "a.md") == text.replace("Alpha", "Omega") and not drafts()
    assert "+Omega." in user.shell("log").text and "you edited it" in user.shell("why", "a").text
    user.shell("undo", "--file", "a")
    assert exactly(user.folder) == before


def test_the_index_is_edited_by_its_name(user, editor):
    fill(user.folder, a="Alpha.")
    editor(replacing("about a", "the first"))
    user.shell("edit", "MEMORY.md")
    assert "the first" in read(user.folder)
    user.shell("undo", "--file", "MEMORY.md")
    assert "about a" in read(user.folder)


def test_no_change_is_no_run(user, editor):
    before = exactly(fill(user.folder, a="Alpha."))
    editor("pass")
    assert "unchanged" in user.shell("edit", "a").text
    assert exactly(user.folder) == before and not backups(user.folder) and not drafts()


@pytest.mark.parametrize(
    ("code", "said", "is_kept"),
    [
        (replacing("Alpha", SECRET), "API key", True),
        (replacing("Alpha", "Omega") + "; sys.exit(3)", "status 3", True),
        ("path.write_bytes(b'caf\\xe9')", "not UTF-8", True),
        ("path.write_bytes(b'')", "empty", False),
    ],
)
def test_a_bad_edit_changes_nothing_and_keeps_the_text(user, editor, code, said, is_kept):
    before = exactly(fill(user.folder, a="Alpha."))
    editor(code)
    shown = user.shell("edit", "a")
    assert shown.code == 1 and said in shown.text and SECRET not in shown.text
    assert exactly(user.folder) == before
    assert [str(path) in shown.text for path in drafts()] == [True] * is_kept


def test_a_save_made_meanwhile_stays_and_so_does_the_edit(user, editor):
    fill(user.folder, a="Alpha.")
    editor(f"{replacing('Alpha', 'Omega')}; pathlib.Path({str(user.folder / 'a.md')!r}).write_text('Theirs')")
    assert user.shell("edit", "a").code == 1
    assert read(user.folder, "a.md") == "Theirs" and "Omega" in drafts()[0].read_text()


def test_a_missing_editor_is_named(user, editor, monkeypatch):
    fill(user.folder, a="Alpha.")
    monkeypatch.setenv("EDITOR", "no-such-editor --wait")
    shown = user.shell("edit", "a")
    assert shown.code == 2 and "no-such-editor" in shown.text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_hook_in_the_users_own_words_stays(user, editor, newline):
    index = "- [Review](a.md): tests first, then names,\n  then everything else\n".replace("\n", newline)
    write(user.folder, {"MEMORY.md": index, "a.md": memory("a", "Read the tests first.", "feedback", "Tests first")})
    editor(replacing("first", "last"))
    assert user.shell("edit", "review").code == 0
    assert contents(user.folder)["MEMORY.md"] == index.encode()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_wrapped_hook_follows_its_description_and_comes_back_whole(user, editor, newline):
    index = "- [Review](a.md): tests first,\n  then names\n- [B](b.md): beta\n".replace("\n", newline)
    text = memory("a", "Read the tests first.", "feedback", "tests first, then names")
    before = contents(write(user.folder, {"MEMORY.md": index, "a.md": text, "b.md": memory("b", "Beta.")}))
    editor(replacing("first", "last"))
    user.shell("edit", "review")
    assert "tests last, then names" in read(user.folder)
    user.shell("undo", "--file", "a.md")
    assert contents(user.folder) == before


def test_an_edit_of_the_index_is_not_called_tidying(user, editor):
    fill(user.folder, a="Alpha.")
    editor(replacing("about a", "the first"))
    assert user.shell("edit", "MEMORY.md").text.startswith("Edit: +1 −1 MEMORY.md")
