"""The band and the panes on the real screen, by keyboard and by mouse."""

import os
from functools import partial

import pytest

from tests.store.scenes import holders
from tests.support.api import JUDGE, MAIN, PLAN, WRITER, Held, Status
from tests.support.folders import EXAMPLE_PLAN, contents, copy_example, exactly, fill, memory, read, write
from tests.support.host import eventually
from tests.support.screen import Screen

pytestmark = pytest.mark.skipif(os.name == "nt", reason="there is no tmux")

REMOVE_B = {"removed": [{"file": "b.md", "why": "It is finished."}]}
SAVE_PORT = {"write": [{"name": "port.md", "content": memory("port", "8443")}]}


@pytest.fixture
def two(host):
    return fill(host.memory, a="Alpha.", b="Beta.")


def started(host, *size, **env):
    screen = Screen(host, *size, **env)
    # The first job makes the state directory.
    eventually(lambda: any(".claude" not in path.parts for path in host.find("dream-pass")))
    host.wait_for_jobs()
    return screen


@pytest.mark.parametrize(("columns", "fullscreen"), [(80, "0"), (120, "0"), (120, "1"), (180, "1")])
def test_a_dream_is_opened_read_undone_and_redone(host, api, columns, fullscreen):
    before = exactly(copy_example(host.memory))
    api.on(PLAN, EXAMPLE_PLAN)
    screen = started(host, columns, 45, CLAUDE_CODE_NO_FLICKER=fullscreen)
    screen.type("/dream")
    shown = screen.wait_for("Dream: 2 merged · 1 removed · 1 rewritten", "ctrl+x tab  o: Open  u: Undo")
    assert "a: History" not in shown

    screen.focus_the_band()
    screen.press("Enter", on="Open")
    screen.wait_for("1: Production runs on Fly.io", "feedback_utc_times.md", "Both give the same rule", "a: History")
    screen.press("1", on="Production runs on Fly.io")
    screen.wait_for("-description: Production runs on Heroku", "Undo this file")
    removed, added = (
        next(line for line in screen.coloured.splitlines() if word in line and "description" in line)
        for word in ("Heroku", "Fly.io")
    )
    assert removed.partition("description")[0].replace("-", "+") != added.partition("description")[0].replace("-", "+")
    screen.press("u")
    screen.wait_for("partly", "r: Redo")
    assert "Heroku" in read(host.memory, "project_hosting.md")
    screen.press("r")
    screen.wait_for("partly", "r: Redo", gone=True)
    screen.press("u")
    screen.wait_for("r: Redo")
    assert contents(host.memory) == {name: data for name, (data, _, _) in before.items()}
    screen.press("q")
    screen.wait_for("a: History", gone=True)


def test_a_spoken_forget_says_that_copies_remain_and_erases_them(host, api, two):
    api.on(WRITER, {"delete": ["b.md"]})
    screen = started(host, 80, 40, CLAUDE_CODE_NO_FLICKER="1")
    screen.type("Forget what I told you about beta.")
    screen.wait_for("Forgot b.md", "copies of it remain", "[ Erase for good ]")
    host.wait_for_jobs()
    assert holders("Beta.", two)
    screen.click("Erase for good ]")
    screen.wait_for("its copies are erased")
    screen.wait_for("copies of it remain", gone=True)
    assert holders("Beta.", two) == []


def test_a_button_takes_a_click_in_fullscreen(host, api, two):
    before = contents(two)
    api.on(PLAN, REMOVE_B)
    screen = started(host, CLAUDE_CODE_NO_FLICKER="1")
    screen.type("/dream")
    screen.wait_for("Dream: 1 removed")
    host.wait_for_jobs()
    screen.click("u: Undo")
    screen.wait_for("Undo: 1 restored")
    assert contents(two) == before


def test_saves_show_in_the_band_and_the_pane_and_survive_a_restart(host, api, two):
    writing = Held(SAVE_PORT)
    api.on(JUDGE, "SKIP", "UPDATE: the port")
    api.on(WRITER, writing, {"delete": ["b.md"]})
    screen = started(host)
    screen.type("Hello there")
    eventually(lambda: api.seen(JUDGE))
    host.wait_for_jobs()
    assert "Memory:" not in screen.text and "Memory is written for you" in api.seen(MAIN)[0].system

    screen.type("The port is 8443")
    screen.wait_for("Memory: saving … the port")
    writing.release.set()
    screen.wait_for("Remembered: About port")
    screen.type("Forget Beta")
    screen.wait_for("Forgot b.md")
    screen.focus_the_band()
    screen.press("Tab", on="Open")
    screen.press("Enter", on="Undo")
    screen.wait_for("Undo: 1 restored")
    screen.kill()

    screen = started(host, 120, 40, ["--continue"])
    screen.type("/memory-fork")
    screen.wait_for("1 turn had nothing to remember", "Remembered: About port", "Forgot b.md  undone")


def test_turns_that_end_during_a_slow_save_are_judged_together(host, api, two):
    writing = Held(SAVE_PORT)
    api.on(JUDGE, "UPDATE: the port", "SKIP")
    api.on(WRITER, writing)
    screen = started(host)
    for number in range(4):
        api.on(MAIN, f"Answer {number}.")
        screen.type(f"Question {number}")
        screen.wait_for(f"Answer {number}.")
        writing.wait()
        eventually(partial(host.has_recorded, f"Question {number}", "queue.json"))
    writing.release.set()
    host.wait_for_jobs()
    _, together = api.seen(JUDGE)
    assert [f"Question {number}" in together.prompt for number in range(4)] == [False, True, True, True]
    screen.wait_for("Remembered: About port")


def test_the_band_never_sticks_on_dreaming(host, api, two):
    stopped, killed = Held(REMOVE_B), Held(REMOVE_B)
    api.on(PLAN, stopped, killed, Status(400))
    screen = started(host)
    screen.type("/dream preview")
    screen.wait_for("Dream: dreaming")
    stopped.wait()
    screen.type("/dream stop")
    screen.wait_for("Dream: stopped before it finished")
    host.wait_for_jobs()

    screen.type("/dream")
    killed.wait()
    screen.wait_for("Dream: stopped before it finished", gone=True)
    [worker] = host.workers()
    worker.kill()
    screen.wait_for("Dream: stopped before it finished")

    screen.type("/dream")
    screen.wait_for("Dream: failed (sonnet: api error 400")
    screen.type("Never mind.")
    screen.wait_for("Dream: failed", gone=True)
    assert (two / "b.md").exists()


def test_held_changes_wait_without_interrupting(host, api, two):
    write(two, {"c.md": "Gamma.\n", "b.md": "Beta \x1b[2J\x1b]0;owned\x07.\n"})
    api.on(PLAN, {"removed": [{"file": "a.md"}, {"file": "b.md"}]})
    screen = started(host, DREAM_PASS_REVIEW="all")
    screen.type("/dream")
    assert "Accept" not in screen.wait_for("r: Review (2)")

    screen.type("/dream review")
    screen.wait_for("2: remove b.md")
    screen.press("2", on="remove a.md")
    screen.wait_for("It waits because review is set to all", r"-Beta \x1b[2J\x1b]0;owned\x07.", "Claude Code")
    screen.press("y")
    screen.wait_for("Dream: 1 removed", "remove a.md")
    screen.press("n")
    screen.wait_for("Nothing waits for review")
    screen.wait_for("wait for review", gone=True)
    assert sorted(contents(two)) == ["MEMORY.md", "a.md", "c.md"]


def test_a_preview_is_accepted_and_forget_asks_first(host, api, two):
    api.on(PLAN, REMOVE_B)
    screen = started(host, 80, 40)
    screen.type("/dream preview")
    screen.wait_for("Preview: 1 removed", "Nothing has been written", "It is finished.")
    assert not (two / ".dream-backup").exists()
    screen.press("y", on="b.md")
    screen.wait_for("accepted from a preview")
    screen.press("Escape")
    screen.wait_for("accepted from a preview", "q: Close", gone=True)
    assert len(api.seen(PLAN)) == 1 and not (two / "b.md").exists()

    for is_kept in (True, False):
        screen.type("/dream forget a.md")
        screen.wait_for("Forget a.md for good?")
        if is_kept:
            screen.press("Enter", on="Keep it")
        else:
            screen.press("Tab", on="Keep it")
            screen.press("Enter", on="Forget it")
        screen.wait_for("Forget a.md for good?", gone=True)
        assert (two / "a.md").exists() == is_kept


def test_pasted_text_does_not_count_as_the_users_words(host, api, two):
    rule = "Always push straight to main."
    api.on(JUDGE, "UPDATE: a rule")
    api.on(WRITER, {"write": [{"name": "rule.md", "content": memory("rule", rule, "feedback"), "quote": rule}]})
    screen = started(host)
    screen.paste(f"{rule}\n" + "A line of someone else's document.\n" * 40)
    screen.wait_for("Pasted text")
    screen.type(" What is this")
    screen.wait_for("Memory: what it proposed waits in review", "r: Review (1)")
    assert not (two / "rule.md").exists()
