"""Review on the real screen, in a narrow terminal."""

import os
import re

import pytest

from tests.host.test_screen import started
from tests.support.api import MAIN, PLAN, Tool
from tests.support.folders import contents, fill, memory, read
from tests.support.host import eventually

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


def test_claude_goes_through_the_questions_with_the_user(host, api):
    fill(host.memory, a="The port is 80.", b="The port is 81.")
    api.on(PLAN, {"conflicts": [{"files": ["a.md", "b.md"], "why": "Is the port 80 or 81?"}]})
    talk = host.conversation(MEMORY_FORK_WAIT="1")
    talk.say("/dream")
    name = "mcp__dream-pass__memory_questions"
    api.on(MAIN, Tool(name, {}), "Is it 80 or 81?")
    talk.say("Go through the open memory questions with me.")
    assert name in str(api.seen(MAIN)[0].body) and "a.md says: The port is 80." in api.seen(MAIN)[-1].text

    question = re.search(r"id (\w{6}):", api.seen(MAIN)[-1].text)[1]
    api.on(PLAN, {"rewritten": [{"file": "a.md", "content": memory("a", "The port is 81.")}]})
    answers = [Tool(name, {"id": question, "words": words}) for words in ("It is 80", "It is 81 now")]
    api.on(MAIN, *answers, "Saved.")
    talk.say("It is 81 now.")
    assert "has not typed those words" in api.seen(MAIN)[-2].text and "Saved, and" in api.seen(MAIN)[-1].text
    eventually(lambda: "The port is 80." not in read(host.memory, "a.md"))
