"""Review, through the shell, the slash commands and the buttons."""

import json
import re

import pytest

from memory_core.actions import offers
from memory_core.base.values import now
from memory_core.claude.quotes import Said
from memory_core.screen.view import Button, Diff, Field, Pane
from memory_core.store.apply import hold_request
from memory_core.store.folder import Store
from tests.support.folders import SECRET, contents, exactly, fill, memory, read, write

FERRY = "The ferry leaves Tromsø harbour at dawn."


@pytest.fixture(autouse=True)
def eight(user):
    fill(user.folder, ferry=FERRY, **{name: f"Fact {name}." for name in "abcdefg"})


def dream(user, *flags, **plan):
    path = write(user.folder.parent, {"plan.json": json.dumps(plan)}) / "plan.json"
    shown = user.shell("run", "--plan", path, *flags)
    assert shown.code == 0, shown.text
    return shown


def ids(user):
    """By label."""
    found = re.findall(r"^ *([0-9a-f]{6})  (.+?)(?:  .*)?$", user.shell("review").text, re.MULTILINE)
    return {label: item_id for item_id, label in found}


def cells_of(shown):
    [pane] = [each for each in shown.messages if isinstance(each, Pane)]
    return [cell for row in pane.rows for cell in row.cells]


def accept(user, front_end, item_id, *buttons):
    return user.do(
        front_end, shell=f"review --accept {item_id}", slash=f"review accept {item_id}", buttons=["review", *buttons]
    )


def test_a_large_clean_up_is_one_item_and_is_accepted_in_parts(user, front_end):
    assert "1 thing waits" in dream(user, removed=[{"file": f"{name}.md", "why": "finished"} for name in "abcde"]).text
    found = ids(user)
    accept(user, front_end, found["remove b.md"], "remove b.md", "Accept")
    assert not (user.folder / "b.md").exists() and len(contents(user.folder)) == 8

    user.shell("review", "--reject", f"{found['remove c.md']},{found['remove d.md']}")
    accept(user, front_end, found["a clean-up: remove 5 memories"], "Accept all parts")
    assert sorted(contents(user.folder)) == ["MEMORY.md", "c.md", "d.md", "f.md", "ferry.md", "g.md"]
    assert "Nothing waits" in user.shell("review").text
    assert user.shell("restore", "e").code == 0 and "(e.md)" in read(user.folder)


@pytest.mark.parametrize(("into", "label"), [("state.md", "merge 5 into 1"), ("f.md", "merge 6 into 1")])
def test_the_summary_counts_the_memories_that_are_merged(user, into, label):
    merge = {"into": into, "from": [f"{name}.md" for name in "abcde"], "content": memory("x", "Facts.")}
    dream(user, merged=[merge], removed=[{"file": "g.md"}])
    assert f"a clean-up: remove 1 memory, {label}" in ids(user)


def test_a_removal_is_accepted_with_the_change_that_takes_in_its_facts(user):
    dream(user, removed=[{"file": "ferry.md"}], added=[{"file": "x.md", "content": memory("x", FERRY, "feedback")}])
    removal = ids(user)["remove ferry.md"]
    assert "+++ x.md" in user.shell("review", "--show", removal).text
    user.shell("review", "--accept", removal)
    assert FERRY in read(user.folder, "x.md") and not (user.folder / "ferry.md").exists()


def test_questions_come_a_few_at_a_time_worst_first(user):
    severities = dict(zip("abcde", ["low", "medium", "high", "medium", "low"], strict=True))
    dream(user, conflicts=[{"files": [f"{name}.md"], "why": "?", "severity": severities[name]} for name in "abcde"])
    assert list(ids(user)) == ["conflict: c.md", "conflict: b.md", "conflict: d.md"]
    assert "2 more questions" in user.shell("review").text
    user.shell("review", "--reject", "all")
    assert list(ids(user)) == ["conflict: a.md", "conflict: e.md"]


def test_two_questions_about_the_same_files_both_wait(user):
    dream(user, conflicts=[{"files": ["a.md", "b.md"], "why": why} for why in ("Which port?", "Who is on call?")])
    assert {"  Which port?", "  Who is on call?"} <= set(user.shell("review").text.splitlines())


def test_an_answer_is_saved_in_the_users_words(user, front_end):
    dream(user, conflicts=[{"files": ["a.md", "b.md", "CLAUDE.md"], "why": "Port 80 or 81?"}])
    [question] = ids(user).values()
    before = exactly(user.folder)
    assert user.shell("review", "--answer", question, "--with", SECRET).code == 2 and exactly(user.folder) == before

    shell = f'review --answer {question} --with "It\'s 81 now"'
    shown = user.do(front_end, shell=shell, slash=f"review answer {question} It's 81 now", buttons=["review"])
    if front_end == "button":
        [field] = [cell for cell in cells_of(shown) if isinstance(cell, Field)]
        shown = user.send({"kind": "press", "press": field.press.but(words="It's 81 now")})
    assert shown.code == 0
    assert all("It's 81 now" in read(user.folder, name) for name in ("a.md", "b.md"))
    assert "It's 81 now" in user.shell("why", "a").text and not ids(user)


def test_a_request_that_could_not_be_saved_is_accepted_as_it_was_typed(user, front_end):
    hold_request(Store(user.folder), Said(text="Remember this: we run on Railway.", at=now()), "the model was down")
    [request] = ids(user).values()
    accept(user, front_end, request, "Accept")
    [name] = [name for name in contents(user.folder) if name.startswith("note_")]
    assert "we run on Railway." in read(user.folder, name) and name in read(user.folder) and not ids(user)


def test_a_held_change_does_not_bring_back_what_was_since_forgotten(user, front_end):
    dream(user, added=[{"file": "x.md", "content": memory("x", FERRY, "feedback")}])
    pane = user.slash("review", has_screen=True)
    [held] = ids(user).values()
    user.shell("forget", "ferry", "--yes")
    if front_end == "button":
        user.press("Accept", on=pane)
    else:
        accept(user, front_end, held)
    assert not (user.folder / "x.md").exists()


@pytest.mark.parametrize("is_handed_over", [False, True])
def test_a_preview_does_not_apply_what_was_since_rejected(user, front_end, monkeypatch, is_handed_over):
    plan = user.replies["[dream-pass]"] = {"removed": [{"file": "a.md"}]}
    with monkeypatch.context() as patched:
        patched.setenv("DREAM_PASS_REVIEW", "all")
        dream(user, **plan)
    pane = user.slash("preview", has_screen=True)
    if is_handed_over:
        dream(user, "--dry-run", **plan)
    user.shell("review", "--reject", "all")
    shown = user.press("Accept", on=pane) if front_end == "button" else accept(user, front_end, "preview")
    assert "you rejected" in shown.text and (user.folder / "a.md").exists()


def test_a_button_left_on_screen_does_not_apply_what_was_since_rejected(user, front_end):
    dream(user, added=[{"file": "x.md", "content": memory("x", "New.", "feedback")}])
    pane = user.slash("review", has_screen=True)
    [held] = ids(user).values()
    user.do(front_end, shell=f"review --reject {held}", slash=f"review reject {held}", buttons=["review", "Reject"])
    assert user.press("Accept", on=pane).code == 1 and not (user.folder / "x.md").exists()


def test_what_was_rejected_and_then_asked_for_again_can_be_accepted(user, front_end):
    plan = {"added": [{"file": "x.md", "content": memory("x", "New.", "feedback")}]}
    dream(user, **plan)
    user.shell("review", "--reject", "all")
    dream(user, **plan)
    accept(user, front_end, "all", "Accept")
    assert (user.folder / "x.md").exists()


def test_a_preview_is_accepted_only_where_a_dream_could_run(user, front_end, monkeypatch):
    user.replies["[dream-pass]"] = {"removed": [{"file": "a.md"}]}
    pane = user.slash("preview", has_screen=True)

    def accept_it():
        return user.press("Accept", on=pane) if front_end == "button" else accept(user, front_end, "preview")

    with Store(user.folder).lease():
        assert accept_it().code == 1
    with monkeypatch.context() as patched:
        patched.setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
        assert accept_it().code == 1
    assert (user.folder / "a.md").exists()
    assert accept_it().code == 0 and not (user.folder / "a.md").exists()


def test_held_saves_appear_when_dreams_have_a_folder_of_their_own(user, front_end, monkeypatch, tmp_path):
    hold_request(Store(user.folder), Said(text="Remember this: we run on Railway.", at=now()), "the model was down")
    monkeypatch.setenv("DREAM_PASS_MEMORY_DIR", str(fill(tmp_path / "other", z="Zeta.")))
    assert "Railway" in user.do(front_end, shell="review", slash="review", buttons=["review"]).text
    accept(user, front_end, "all", "Accept")
    assert "Railway" in read(user.folder)


@pytest.mark.parametrize("length", [1, 60])
def test_accept_comes_after_the_text(user, length):
    dream(user, added=[{"file": "x.md", "content": memory("x", "A line.\n" * length, "feedback")}])
    cells = [cell for cell in cells_of(user.slash("review", has_screen=True)) if isinstance(cell, Diff | Button)]
    first_button = next(cell for cell in cells if isinstance(cell, Button))
    assert first_button.label == "Accept" and first_button.rows_to_read > length
    assert not any(isinstance(cell, Diff) for cell in cells[cells.index(first_button) :])


def test_all_never_takes_an_offer(user, front_end, monkeypatch):
    taken = []
    offer = offers.Offer("r12345", "a rule", ["It stops npm."], lambda: taken.append(1) or [], lambda: None)
    monkeypatch.setattr(offers, "waiting", lambda _: [offer])
    dream(user, added=[{"file": "x.md", "content": memory("x", "New.")}])
    accept(user, front_end, "all", "Accept all")
    assert (user.folder / "x.md").exists() and not taken
    accept(user, front_end, offer.id, "Accept")
    assert taken == [1]
