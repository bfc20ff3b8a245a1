"""Going through review at the shell's prompt."""

import json
from pathlib import Path

import pytest

from dream_pass.verbs import Call, review
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from memory_core.store.folder import Store
from tests.support.folders import contents, fill, read, write

CLEAN_UP = {"removed": [{"file": f"{name}.md", "why": "finished"} for name in "abcde"]}
QUESTION = {"conflicts": [{"files": ["f.md", "g.md"], "why": "Which database is it?"}]}


def go_through(user, plan, *typed):
    """Returns how many items still wait. Each line must be asked for, and no more."""
    fill(user.folder, **{name: f"Fact {name}." for name in "abcdefg"})
    path = write(user.folder.parent, {"plan.json": json.dumps(plan)}) / "plan.json"
    user.shell("run", "--plan", path)
    lines = list(typed)
    workspace = Workspace(Location(user.folder, "the test"), Options(), Path.cwd())
    review.review(Call(workspace, ask=lambda _: lines.pop(0)), None, None)
    assert lines == []
    return len(Store(user.folder).inbox.load().items)


@pytest.mark.parametrize("typed", ["abort", "Quit", "q", "cancel."])
def test_a_word_for_stopping_stops_at_any_prompt_and_changes_nothing(user, typed):
    assert go_through(user, CLEAN_UP | QUESTION, typed) == 6
    assert go_through(user, {}, "p", typed) == 6
    assert go_through(user, {}, "", typed) == 6
    assert (len(contents(user.folder)), typed in read(user.folder, "f.md")) == (8, False)


@pytest.mark.parametrize("typed", ["again", "archive", "accept none of it", "read", "restore", "please wait", "y"])
def test_a_word_that_only_begins_like_a_choice_is_asked_about_again(user, typed):
    assert go_through(user, CLEAN_UP, typed, "") == 5


@pytest.mark.parametrize(("typed", "files"), [("a", 3), (" Accept ", 3), ("r", 8), ("reject", 8)])
def test_a_whole_word_or_its_letter_is_a_choice(user, typed, files):
    assert (go_through(user, CLEAN_UP, typed), len(contents(user.folder))) == (0, files)


def test_one_word_is_saved_as_an_answer_only_after_a_yes(user):
    assert go_through(user, QUESTION, "cancle", "", "Postgres", "y") == 0
    assert ("cancle" in read(user.folder, "f.md"), "Postgres" in read(user.folder, "f.md")) == (False, True)
