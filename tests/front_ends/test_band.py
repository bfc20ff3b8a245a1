"""What the band says, what may interrupt, and how long Hide lasts."""

import json

import pytest

from memory_core.screen.view import Band
from tests.store.scenes import WRITER, dream
from tests.support.folders import SECRET, fill, memory, write

HELLO = {"kind": "hello"}


@pytest.fixture(autouse=True)
def two(user):
    fill(user.folder, port="We deploy on Fridays. Staging is on port 80.", b="Beta.")


def hide(user, shown):
    for band in shown.messages:
        if isinstance(band, Band) and band.on_hide:
            user.send({"kind": "press", "press": band.on_hide})


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (
            {"name": "new.md", "content": memory("new", "Text.", description="Port 81 is open")},
            "Remembered: Port 81 is open",
        ),
        ({"name": "port.md", "edits": [{"old": "port 80", "new": "port 81"}]}, "Updated: Staging is on port 81."),
    ],
)
def test_a_save_says_what_was_saved(user, written, words):
    user.replies |= {"[memory-fork:judge]": "UPDATE: the port", WRITER: {"write": [written]}}
    assert f"{words} Open Undo" in user.say("The port is 81.").text


def test_the_list_of_saves_only_counts_the_turns_that_taught_nothing(user):
    for number in range(3):
        user.say(f"Question {number}?")
    for has_screen in (False, True):
        text = user.slash(command="memory-fork", has_screen=has_screen).text
        assert text.count("nothing to remember") == 1 and "3 turns had" in text


def test_the_count_is_the_same_everywhere(user):
    rule = {"memory": "b.md", "tool": "Bash", "match": "npm", "catches": ["npm i"]}
    questions = [{"files": ["b.md"], "why": f"What of {word}?"} for word in ("ports", "hosts", "names", "dates")]
    plan = {"conflicts": questions, "rules": [rule], "added": [{"file": "x.md", "content": memory("x", "X.", "user")}]}
    path = write(user.folder.parent, {"plan.json": json.dumps(plan)}) / "plan.json"
    everywhere = [user.shell("run", "--plan", path), user.shell("review"), user.slash("doctor"), user.send(HELLO)]
    for shown in [*everywhere, user.slash("review", has_screen=True)]:
        assert "6 things wait for review" in shown.text


def test_hide_lasts_until_there_is_something_new(user):
    dream(user, conflicts=[{"files": ["b.md"], "why": "Which?"}])
    hide(user, user.send(HELLO))
    user.session = "after-a-restart"
    assert "review" not in user.send(HELLO).text
    dream(user, conflicts=[{"files": ["port.md"], "why": "Which port?"}])
    assert "2 things wait" in user.send(HELLO).text


def test_a_stored_secret_is_told_of_until_it_is_hidden(user):
    write(user.folder, {"b.md": memory("b", f"The key is {SECRET}")})
    shown = user.send(HELLO)
    assert "b.md holds what looks like" in shown.text and SECRET not in shown.text
    hide(user, shown)
    assert "looks like" not in user.send(HELLO).text
    write(user.folder, {"port.md": memory("port", f"The key is {SECRET}")})
    assert "looks like" in user.say("Go on.").text
