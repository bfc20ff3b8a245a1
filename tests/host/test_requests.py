"""Requests and repeated corrections, as a person at the real screen meets them."""

import os

import pytest

from tests.support.api import JUDGE, MAIN, WRITER, Held, Tool
from tests.support.folders import fill, memory, read, write
from tests.support.host import eventually
from tests.support.screen import Screen

pytestmark = pytest.mark.skipif(os.name == "nt", reason="there is no tmux")

REQUEST = "Remember this: staging is on port 8443."
PORT = {"write": [{"name": "port.md", "content": memory("port", "Staging is on port 8443.")}]}


def started(host):
    screen = Screen(host)
    eventually(lambda: any(".claude" not in path.parts for path in host.find("dream-pass")))
    host.wait_for_jobs()
    return screen


def test_a_request_whose_turn_is_interrupted_is_saved_at_the_next_start(host, api):
    answering = Held("Done.")
    api.on(MAIN, Tool("Bash", {"command": "ls"}), answering)  # Any sooner, Esc would take the prompt back.
    api.on(WRITER, PORT)
    screen = started(host)
    screen.type(REQUEST)
    answering.wait()
    eventually(lambda: host.has_recorded(REQUEST, "queue.json"))
    screen.press("Escape")
    screen.kill()
    assert api.ours == [] and "staging is on port 8443" in host.shell("doctor").stdout

    Screen(host).wait_for("Remembered: About port")


def test_a_request_survives_quitting_the_moment_that_it_is_answered(host, api):
    answering, writing = Held("Noted."), Held(PORT)
    api.on(MAIN, answering)
    api.on(WRITER, writing)
    screen = started(host)
    screen.type(REQUEST)
    eventually(lambda: host.has_recorded(REQUEST, "queue.json"))
    answering.release.set()
    screen.kill()
    host.wait_for_jobs()
    assert not (host.memory / "port.md").exists()

    writing.release.set()
    Screen(host).wait_for("Remembered: About port")


def test_a_request_that_the_writer_cannot_save_waits_in_review_as_it_was_typed(host, api):
    api.on(WRITER, {})
    screen = started(host)
    screen.type(REQUEST)
    screen.wait_for("waits in review")
    host.wait_for_jobs()
    assert "staging is on port 8443" in host.shell("review").stdout

    assert host.shell("review", "--accept", "all").returncode == 0
    assert "8443" in read(host.memory)


def test_a_correction_given_twice_is_mended_and_offered_as_a_rule(host, api):
    fill(host.memory, other="Another fact.")
    write(host.memory, {"pnpm.md": memory("pnpm", "Use pnpm, never npm.", "feedback")})
    rule = {"tool": "Bash", "match": "npm install", "catches": ["npm install zod"], "spares": ["pnpm install"]}
    api.on(JUDGE, "UPDATE: pnpm, never npm")
    api.on(WRITER, {"known": [{"name": "pnpm.md", "again": True}], "rules": [rule | {"memory": "pnpm.md"}]})
    screen = started(host)
    screen.type("I told you: pnpm, never npm.")
    screen.wait_for("you have said this before, in pnpm.md: it was not in the index")
    host.wait_for_jobs()
    assert "(pnpm.md)" in read(host.memory) and "npm install" in host.shell("review").stdout
