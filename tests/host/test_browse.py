"""`/dream list` on the real screen, and what the real Claude Code reads and loads."""

import json
import os

import pytest

from benchmarks.generate import generate
from tests.host.test_screen import started
from tests.support.api import MAIN, Tool
from tests.support.folders import fill, memory, read, write


@pytest.mark.skipif(os.name == "nt", reason="there is no tmux")
def test_five_thousand_memories_are_browsed_by_keyboard_on_a_small_screen(host):
    generate(host.memory, 5_000)
    write(host.memory, {"ferry.md": memory("ferry", "The ferry leaves at dawn.", description="Паром в Тромсё")})
    os.utime(host.memory / "ferry.md", (1, 1))
    screen = started(host, 80, 24)
    screen.type("/dream list")
    screen.wait_for("Filter", "of 5,001", "q: Close")
    screen.press("Tab")
    screen.press("n", on="_")
    screen.wait_for("p: Previous")
    screen.press("/")
    screen.wait_for("open the first")
    screen.press("паром")
    screen.wait_for("1–1 of 1")
    screen.press("Enter")
    screen.wait_for("The ferry leaves at dawn.")
    screen.press("l", on="Back")
    screen.wait_for("l: Unlock")
    assert "locked: true" in read(host.memory, "ferry.md")
    screen.press("b", on="Back")
    screen.wait_for("паром", "1–1 of 1", "locked")
    screen.press("q", on="ferry")
    screen.wait_for("Filter", gone=True)


def test_a_read_is_recorded_and_a_promoted_line_loads_in_another_project(host, api):
    fill(host.memory, brief=memory("brief", "Keep answers short, with no recap.", type="feedback"))
    api.on(MAIN, Tool("Read", {"file_path": str(host.memory / "brief.md")}), "Done.")
    host.say("Look at my preferences.", MEMORY_FORK_WAIT="1")
    assert json.loads(host.shell("list", "--json").stdout)["memories"][0]["last_read"]

    assert host.shell("promote", "brief", "--yes").returncode == 0
    (host.scratch / "other").mkdir()
    host.say("Hello.", cwd=host.scratch / "other")
    assert "Keep answers short, with no recap." in json.dumps(api.requests[-1].body)


@pytest.mark.skipif(os.name == "nt", reason="there is no tmux")
def test_a_line_is_replaced_in_the_pane_and_claude_reads_the_new_one_as_it_was_written(host, api):
    german = "Answer me in German, keep **kwargs and a --> b, and end with:\n```text\n- Tschüss @home\n```"
    fill(
        host.memory,
        english=memory("english", "Answer me in English.", type="feedback"),
        german=memory("german", german, type="feedback"),
    )
    assert host.shell("promote", "english", "--yes").returncode == 0
    screen = started(host, 100, 40)
    screen.type("/dream promote german")
    screen.wait_for("may contradict", "1: Replace", "Answer me in English.", seconds=30)
    screen.press("1", on="Not now")
    screen.wait_for("Demote", seconds=30)

    (host.scratch / "other").mkdir()
    host.say("Hello.", cwd=host.scratch / "other")
    sent = api.seen(MAIN)[-1].everything
    assert "in English" not in sent
    assert all(line.strip() in sent for line in german.split("\n"))
