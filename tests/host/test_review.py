"""Review on the real screen, in a narrow terminal."""

import os

import pytest

from tests.host.test_screen import started
from tests.support.api import PLAN
from tests.support.folders import contents, fill, memory, read

pytestmark = pytest.mark.skipif(os.name == "nt", reason="there is no tmux")


def reviewing(host, api, plan):
    fill(host.memory, **{name: f"Fact {name}." for name in "abcdefgh"})
    api.on(PLAN, plan)
    screen = started(host, 80, 45)
    screen.type("/dream")
    screen.wait_for("r: Review")
    screen.type("/dream review")
    return screen


def adding(lines):
    body = "\n".join(f"Line {number} of the note." for number in range(lines))
    return {"added": [{"file": "x.md", "content": memory("x", f"{body}\nThe last line.", "feedback")}]}


def test_a_short_note_is_in_sight_and_is_accepted_with_one_key(host, api):
    screen = reviewing(host, api, adding(2))
    screen.wait_for("The last line.", "type: feedback", "y: Accept")
    screen.press("y")
    screen.wait_for("Nothing waits for review")
    assert "The last line." in read(host.memory, "x.md")


def test_accept_is_not_offered_before_the_text_is_in_sight(host, api):
    screen = reviewing(host, api, adding(11))
    shown = screen.wait_for("Line 0 of the note.", "the buttons follow the text")
    assert "The last line." not in shown and "Accept" not in shown
    for _ in range(10):
        screen.press("Down")
    screen.wait_for("The last line.", "Accept")
    assert "y: Accept" not in screen.text


def test_a_question_is_answered_in_the_pane(host, api):
    screen = reviewing(host, api, {"conflicts": [{"files": ["a.md", "b.md"], "why": "Is the port 80 or 81?"}]})
    screen.wait_for("Is the port 80 or 81?", "say in a line")
    screen.type("only 81, never any quirk")
    screen.wait_for("Nothing waits for review")
    assert "only 81, never any quirk" in read(host.memory, "a.md")


def test_one_part_of_a_clean_up_is_accepted(host, api):
    screen = reviewing(host, api, {"removed": [{"file": f"{name}.md", "why": "It is finished."} for name in "abcde"]})
    screen.wait_for("a clean-up: remove 5 memories", "a: Accept all parts")
    screen.press("2", on="remove a.md")
    screen.wait_for("-Fact b.")
    screen.press("y")
    screen.wait_for("a clean-up: remove 4 memories")
    assert "b.md" not in contents(host.memory) and "a.md" in contents(host.memory)
