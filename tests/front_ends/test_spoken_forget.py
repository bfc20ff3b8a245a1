"""After "forget that", the user hears that copies remain, and one yes erases them."""

import re
import shutil
from pathlib import Path

import pytest

from memory_core.store import personal
from tests.store.scenes import WRITER, claude_writes, dream, holders
from tests.support.folders import fill, memory, read, write
from tests.support.front_ends import FRONT_ENDS, User

PLAN = "Payroll moves to the second quarter, and Zanzibar is cancelled."
FORGET = "Forget what I told you about the roadmap, it is confidential."


@pytest.fixture
def user():
    user = User()
    fill(user.folder, project_roadmap=PLAN, project_pricing="Studio costs 24 pounds a month.", b="Beta stands.")
    dream(user, removed=[{"file": "b.md"}])
    user.replies[WRITER] = {"delete": ["project_roadmap.md"]}
    return user


def offer_in(user):
    found = re.search(r"^(x\w{5})  erase the copies of", user.shell("review").text, re.MULTILINE)
    return found and found[1]


def test_the_band_says_that_copies_remain_and_erases_them(user, home):
    shown = user.say(FORGET)
    assert "copies of it remain" in shown.text and holders("Zanzibar", home)
    assert "its copies are erased" in user.press("Erase for good").text
    assert holders("Zanzibar", home) == [] and offer_in(user) is None


@pytest.mark.parametrize("front_end", FRONT_ENDS)
def test_review_asks_too(user, home, front_end):
    user.say(FORGET)
    assert user.shell("review", "--accept", "all").code == 2
    offer = offer_in(user)
    user.do(front_end, shell=f"review --accept {offer}", slash=f"review accept {offer}", buttons=["review", "Accept"])
    assert holders("Zanzibar", home) == [] and holders("Studio costs", home) and offer_in(user) is None


def test_until_then_it_can_be_undone(user):
    user.say(FORGET)
    user.press("Undo")
    assert PLAN in read(user.folder, "project_roadmap.md") and offer_in(user) is None


@pytest.mark.parametrize("by_claude", [False, True])
def test_one_line_of_a_memory(user, home, by_claude):
    secret_price = "Halden Foods pays only half."
    write(user.folder, {"project_pricing.md": memory("project_pricing", f"Studio costs 24.\n{secret_price}")})
    dream(user, rewritten=[{"file": "project_pricing.md", "edits": [{"old": "24", "new": "25"}]}])
    edit = {"name": "project_pricing.md", "edits": [{"old": secret_price, "new": ""}]}
    user.replies[WRITER] = {} if by_claude else {"write": [edit]}
    if by_claude:
        claude_writes(user, "project_pricing", "Studio costs 25.")
    assert "copies of it remain" in user.say("Forget what I told you about the discount.").text
    user.press("Erase for good")
    assert holders("Halden", home) == [] and holders("Studio costs 24.", home)
    assert "Studio costs 25." in read(user.folder, "project_pricing.md")


def test_one_that_was_held_is_offered_once_it_is_accepted(user, home, monkeypatch):
    monkeypatch.setenv("DREAM_PASS_REVIEW", "all")
    user.say(FORGET)
    assert offer_in(user) is None
    assert "remain" in user.shell("review", "--accept", "all").text
    user.shell("review", "--accept", offer_in(user))
    assert holders("Zanzibar", home) == []


def test_only_such_a_memory_is_found_by_a_part_of_its_name(user, home):
    assert user.shell("forget", "roadmap", "--yes").code == 2
    user.say(FORGET)
    user.shell("review", "--reject", offer_in(user))
    assert offer_in(user) is None
    user.shell("archive", "project_pricing")
    assert user.shell("forget", "pricing", "--yes").code == 2
    ambiguous = user.shell("forget", "project", "--yes")
    assert ambiguous.code == 2 and "the deleted project_roadmap.md" in ambiguous.text
    assert user.shell("forget", "roadmap", "--yes").code == 0 and holders("Zanzibar", home) == []


@pytest.mark.parametrize("is_deleted", [False, True])
def test_forget_reaches_the_folder_that_a_move_left(user, home, tmp_path, monkeypatch, is_deleted):
    user.shell("archive", "project_roadmap")
    if not is_deleted:
        user.shell("restore", "project_roadmap")
    old_project = Path.cwd()
    (tmp_path / "new").mkdir()
    monkeypatch.chdir(tmp_path / "new")
    moved = User()
    assert moved.shell("move", old_project).code == 0
    if is_deleted:
        shutil.rmtree(user.folder)
    else:
        assert f"Its copy in {user.folder}" in moved.slash("forget project_roadmap", has_screen=True).text
    assert moved.shell("forget", "project_roadmap", "--yes").code == 0
    assert holders("Zanzibar", home) == [] and user.folder.exists() != is_deleted


def test_forget_names_a_line_of_the_personal_file_that_it_did_not_put_there(user):
    write(personal.path().parent, {personal.path().name: f"- {PLAN}\n"})
    assert f"also stated in {personal.path()}" in user.shell("forget", "project_roadmap", "--yes").text
