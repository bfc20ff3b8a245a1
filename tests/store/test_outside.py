"""What an editor, a sync tool or Claude's shell does in the folder is a run."""

import builtins
import json
import os
import shutil

import pytest

from memory_core.store.commit import door
from memory_core.store.commit.last_seen import LastSeen
from memory_core.store.folder import Store
from tests.store.scenes import claudes_shell, dream, holders, save
from tests.store.test_door import archived
from tests.support.folders import SECRET, contents, exactly, fill, memory, read, write

ALPHA = "Alpha is served by Vaillant."


def runs(user):
    return json.loads(user.shell("log", "--json").text)["runs"]


@pytest.fixture(autouse=True)
def seen_once(user):
    fill(user.folder, a=ALPHA, b="Beta stands.", kept=memory("kept", "Never deploy on Fridays.", locked="true"))
    user.send({"kind": "hello"})


def test_the_first_sight_is_no_run_and_touches_nothing(user):
    user.say("Hello.")
    assert runs(user) == [] and not (user.folder / ".dream-backup").exists()


def test_what_claudes_shell_removes_is_archived_and_can_be_undone(user):
    before = exactly(user.folder)
    with claudes_shell(user, "./tidy.sh"):
        (user.folder / "a.md").unlink()

    shown = user.say("Tidy up.")

    [run] = runs(user)
    assert (run["kind"], run["session"], bool(run["by_claude"])) == ("outside", user.session, True)
    assert "Claude's shell: 1 removed" in shown.text and archived(user) == ["a.md"]
    assert user.shell("undo", "--id", run["id"]).code == 0 and exactly(user.folder) == before


def test_the_user_is_told_of_a_locked_memory_and_of_a_secret(user):
    with claudes_shell(user, "echo"):
        write(user.folder, {"kept.md": "Deploy whenever.\n", "b.md": read(user.folder, "b.md") + f"key {SECRET}\n"})

    shown = user.say("Note it.")

    assert "changed kept.md, which is locked" in shown.text and "wrote what looks like" in shown.text
    assert SECRET not in shown.text and archived(user) == ["kept.md"]
    user.press("Undo", on=shown)
    assert "Fridays" in read(user.folder, "kept.md") and SECRET not in read(user.folder, "b.md")


def test_claude_wiping_the_whole_folder_loses_nothing(user):
    before = contents(user.folder)
    with claudes_shell(user, "rm -r"):
        shutil.rmtree(user.folder)
    user.say("Start afresh.")
    assert user.shell("undo", "--id", runs(user)[0]["id"]).code == 0 and contents(user.folder) == before


def test_a_command_in_the_background_is_known_by_what_it_names(user):
    with claudes_shell(user, "sleep 60; echo > a.md", run_in_background=True):
        pass
    write(user.folder, {"a.md": "\n", "b.md": "Mine.\n"})
    assert [(run["files"][0]["file"], bool(run["by_claude"])) for run in runs(user)] == [
        ("b.md", False),
        ("a.md", True),
    ]


def test_what_the_user_deletes_between_turns_stays_only_in_the_backup(user):
    (user.folder / "a.md").unlink()
    with claudes_shell(user, "ls"):
        pass
    assert "shell" not in user.say("List the files.").text
    [run] = runs(user)
    assert run["by_claude"] is None and archived(user) == []
    assert user.shell("undo", "--id", run["id"]).code == 0 and ALPHA in read(user.folder, "a.md")


def test_a_folder_that_the_user_deleted_is_not_made_again(user):
    shutil.rmtree(user.folder)
    user.say("Hello.")
    assert not user.folder.exists()


def test_it_is_recorded_before_the_next_run_and_no_plain_undo_takes_it_back(user):
    dream(user, rewritten=[{"file": "a.md", "edits": [{"old": "Vaillant", "new": "Bosch"}]}])
    write(user.folder, {"a.md": memory("a", "Alpha is served by Miele.")})
    save(user, "port", "The server listens on port 8080.")
    assert [run["kind"] for run in runs(user)] == ["save", "outside", "dream"]
    user.shell("undo", "--file", "a.md")
    assert "Miele" in read(user.folder, "a.md")


def test_an_edit_that_keeps_the_size_and_the_time_is_found_before_a_run(user):
    status = (user.folder / "a.md").stat()
    write(user.folder, {"a.md": read(user.folder, "a.md").replace("Vaillant", "Viessman")})
    os.utime(user.folder / "a.md", ns=(status.st_atime_ns, status.st_mtime_ns))
    user.shell("archive", "b")
    assert [run["kind"] for run in runs(user)] == ["archive", "outside"]


def test_a_rename_is_one_change(user):
    (user.folder / "a.md").rename(user.folder / "alpha.md")
    assert {(each["file"], each["action"]) for each in runs(user)[0]["files"]} == {
        ("alpha.md", "renamed"),
        ("a.md", "renamed away"),
    }


def test_only_what_changed_is_read(user, monkeypatch):
    write(user.folder, {"b.md": "Changed.\n"})
    opened, real = [], builtins.open
    monkeypatch.setattr(
        builtins, "open", lambda path, *more, **named: opened.append(str(path)) or real(path, *more, **named)
    )
    door.look(Store(user.folder))
    door.look(Store(user.folder))
    assert [path for path in opened if path.endswith(".md")] == [str(user.folder / "b.md")]


def test_a_run_whose_job_was_killed_at_its_very_end_is_not_taken_for_anothers(user, home, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr(LastSeen, "take_in", lambda *_: None)
        user.shell("archive", "b")
        user.shell("forget", "a.md", "--yes")
    assert [run["kind"] for run in runs(user)] == ["forget", "archive"] and holders("Vaillant", home) == []


def test_a_memory_that_was_deleted_by_hand_can_be_forgotten(user, home):
    (user.folder / "a.md").unlink()
    assert user.shell("forget", "a.md", "--yes").code == 0 and holders("Vaillant", home) == []


@pytest.mark.parametrize("damaged", ["files.json", "*.gz"])
def test_damage_to_what_we_last_saw_only_makes_a_first_sight(user, home, damaged):
    for path in home.rglob(f"last-seen/{damaged}"):
        path.write_bytes(b"\0")
    write(user.folder, {"a.md": "One.\n"})
    assert runs(user) == []
    write(user.folder, {"a.md": "Two.\n"})
    assert "-One." in runs(user)[0]["files"][0]["diff"]
