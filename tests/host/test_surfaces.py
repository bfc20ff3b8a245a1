"""The desktop app and editors, the first use in a project, reloading, and other open conversations."""

import os

import pytest

from tests.support.api import JUDGE, MAIN, PLAN, WRITER, Held
from tests.support.folders import contents, fill, memory, write
from tests.support.host import eventually, plugin_copy
from tests.support.screen import Screen

WAIT = {"MEMORY_FORK_WAIT": "1"}
TABS = "I always want tabs, not spaces."
SAVE_TABS = {"write": [{"name": "tabs.md", "content": memory("tabs", "Use tabs.", "feedback"), "quote": TABS}]}


@pytest.mark.parametrize("surface", ["desktop", "vscode"])
def test_an_app_is_attended_and_is_told_what_was_saved_and_held(host, api, surface):
    fill(host.memory, a="Alpha.")
    api.on(JUDGE, "UPDATE: tabs")
    unsaid = {"name": "terse.md", "content": memory("terse", "Be terse.", "feedback"), "quote": "Be terse, please."}
    api.on(WRITER, SAVE_TABS, {"write": [unsaid]})
    talk = host.conversation()
    talk.control("ui_attach", surface=surface, client_id="the-app")
    talk.wait_for_log("dream-pass found 1 memory here (1 KB)")

    talk.say(TABS)
    talk.wait_for_log("Remembered: About tabs")
    assert "is saving this turn" in api.seen(MAIN)[0].everything and (host.memory / "tabs.md").exists()

    talk.say("What next?")
    talk.wait_for_log("1 thing waits for review")
    assert "terse.md" in talk.say("/dream review")


@pytest.mark.skipif(os.name == "nt", reason="it stands a shell script in for Python")
def test_a_job_from_before_the_app_attached_does_not_undo_its_orders(host, api):
    begun, go = host.scratch / "begun", host.scratch / "go"
    first_waits = f'[ -e "{begun}" ] || {{ : > "{begun}"; until [ -e "{go}" ]; do sleep 0.1; done; }}'
    python = write(host.bin, {"slow": f'#!/bin/sh\n{first_waits}\nexec "{host.python}" "$@"\n'}) / "slow"
    python.chmod(0o755)
    fill(host.memory, a="Alpha.")
    talk = host.conversation(DREAM_PASS_PYTHON=str(python))
    eventually(begun.exists)
    talk.control("ui_attach", surface="desktop", client_id="the-app")
    talk.wait_for_log("dream-pass found 1 memory here")
    go.touch()
    host.wait_for_jobs()

    talk.say(TABS)

    assert "is saving this turn" in api.seen(MAIN)[0].everything


def test_the_first_use_in_a_project_says_what_was_found_once(host):
    fill(host.memory, a="Alpha.", b="Beta.")
    first = Screen(host)
    first.wait_for("dream-pass found 2 memories here", "3,000,000 tokens a day")
    first.kill()

    second = Screen(host)
    second.type("Hello")
    second.wait_for("Done.")
    host.wait_for_jobs(after_turn="Hello")
    assert "dream-pass found" not in second.text


def test_a_reload_that_ends_a_dream_is_owned_up_to(host, api):
    fill(host.memory, a="Alpha.", b="Beta.")
    before = contents(host.memory)
    plan = Held({"removed": [{"file": "b.md"}]})
    api.on(PLAN, plan)
    screen = Screen(host)
    screen.type("/dream")
    plan.wait()

    with (host.plugin / "hooks" / "state.ts").open("a") as module:  # The host reloads only what has changed.
        module.write("\n")
    screen.type("/reload-plugins")

    screen.wait_for("cut short by a reload")
    assert contents(host.memory) == before


def test_another_open_conversation_hears_of_a_save_once(host, api):
    other = host.conversation(**WAIT)
    other.say("One.")
    api.on(JUDGE, "UPDATE: tabs", "SKIP")
    api.on(WRITER, SAVE_TABS)
    saver = host.conversation(**WAIT)
    saver.say(TABS)

    saver.say("Go on.")
    assert "tabs.md is new" not in api.seen(MAIN)[-1].everything
    other.say("Two.")
    other.say("Three.")
    assert api.seen(MAIN)[-1].everything.count("tabs.md is new: About tabs") == 1


def test_an_update_under_an_open_conversation_is_told_and_frees_claude(host, api):
    host.plugin = plugin_copy(host.scratch / "clone")
    talk = host.conversation(**WAIT)
    talk.say("One.")
    jobs = host.plugin / "memory_core" / "relay" / "jobs.py"
    jobs.write_text(jobs.read_text("utf-8").replace("\nPROTOCOL = ", "\nPROTOCOL = 1 + "), "utf-8")

    assert "Type /reload-plugins" in talk.say("/dream check")
    talk.say("Two.")
    assert "save memory by yourself" in api.seen(MAIN)[-1].everything
