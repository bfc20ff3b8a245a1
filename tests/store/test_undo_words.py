"""The names that `undo` takes, and what it says of the runs that it does not take back."""

import shutil

import pytest

from tests.store.scenes import dream
from tests.support.folders import LIVED_IN, backups, contents, fill, memory, write


@pytest.mark.parametrize("typed", ["Review order", "review", "order", "feedback_review.md"])
@pytest.mark.parametrize("is_by_id", [False, True])
def test_a_removed_memory_comes_back_by_any_name_with_its_wrapped_entry(user, typed, is_by_id):
    shutil.copytree(LIVED_IN, user.folder, dirs_exist_ok=True)
    before = contents(user.folder)
    user.shell("archive", "feedback_review.md")
    run = ["--id", backups(user.folder)[0].name] if is_by_id else []
    assert user.shell("undo", *run, "--file", typed).code == 0
    assert contents(user.folder) == before


def test_a_title_names_a_memory_in_the_folder_and_a_doubtful_one_is_refused(user):
    index = "- [Small commits](a.md): one\n- [Small screens](b.md): two\n"
    before = contents(
        write(user.folder, {"MEMORY.md": index, "a.md": memory("a", "One."), "b.md": memory("b", "Two.")})
    )
    user.shell("lock", "a.md")
    assert "could be a.md or b.md" in user.shell("undo", "--file", "small").text
    assert user.shell("undo", "--file", "small commits").code == 0 and contents(user.folder) == before


def test_with_no_dream_the_latest_run_is_named(user):
    before = contents(fill(user.folder, a="Alpha.", b="Beta."))
    user.shell("archive", "a.md")
    run_id = backups(user.folder)[0].name
    shown = user.shell("undo")
    assert shown.code == 1 and f"the archive of a.md. `undo --id {run_id}`" in shown.text and "save" not in shown.text
    user.shell("undo", "--id", run_id)
    assert contents(user.folder) == before and "--id" not in user.shell("undo").text


def test_it_says_when_it_passes_over_later_runs(user):
    fill(user.folder, a="Alpha.", b="Beta.", c="Gamma.", d="Delta.")
    dream(user, removed=[{"file": "b.md"}])
    assert "passed over" not in user.shell("undo").text
    dream(user, removed=[{"file": "c.md"}])
    user.shell("archive", "a.md")
    shown = user.shell("undo")
    assert "passed over 1 later run. The latest is the archive of a.md" in shown.text
    assert (user.folder / "c.md").exists() and not (user.folder / "a.md").exists()
