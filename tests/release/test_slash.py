"""The slash commands, and the options and variables that only the real Claude Code can show."""

import pytest

from tests.release.shell import actions, removing
from tests.support.api import GATE, JUDGE, MAIN, PLAN, WRITER
from tests.support.folders import contents, memory, read

WAIT = {"MEMORY_FORK_WAIT": "1"}


def saving(name):
    return {"write": [{"name": f"{name}.md", "content": memory(name, f"The fact called {name}.")}]}


@pytest.mark.parametrize(("typed", "code"), [("/dream check", 0), ("/dream redo", 1), ("/dream frobnicate", 2)])
def test_the_exit_status_under_p(host, api, small, typed, code):
    done = host.say(typed)
    assert (done.returncode, api.requests) == (code, []) and done.stdout.strip()


def test_dreams_are_previewed_made_shown_and_taken_back(host, api, cli, small):
    before = contents(small)
    talk = host.conversation()
    api.on(PLAN, removing("b.md"))
    assert "-Beta." in talk.say("/dream preview") and contents(small) == before
    asked = len(api.requests)
    talk.say("/dream review accept preview")
    assert not (small / "b.md").exists() and len(api.requests) == asked

    api.on(PLAN, {"rewritten": [{"file": "a.md", "content": memory("a", "Alpha, anew.")}], **removing("c.md")})
    talk.say("/dream deep")
    deep, first = (run["id"] for run in cli.runs() if run["id"])
    assert "+Alpha, anew." in talk.say("/dream show") and "-Beta." in talk.say(f"/dream show {first}")
    talk.say(f"/dream undo {deep} c.md")
    assert (small / "c.md").exists() and "anew" in read(small, "a.md")
    talk.say("/dream undo")
    assert contents(small)["a.md"] == before["a.md"]
    talk.say("/dream redo")
    assert "anew" in read(small, "a.md")
    talk.say(f"/dream undo {first}")
    assert (small / "b.md").exists() and api.seen(MAIN) == []


def test_the_options_move_and_hold_dreams_and_the_other_verbs_call_no_model(host, api, small):
    other = small.rename(host.scratch / "elsewhere")
    host.options(memoryDir=str(other), review="all")
    talk = host.conversation()
    api.on(PLAN, removing("b.md"))
    talk.say("/dream")
    api.requests.clear()

    assert (other / "b.md").exists() and "b.md" in talk.say("/dream review")
    talk.say("/dream review accept all")
    assert not (other / "b.md").exists()
    talk.say("/dream lock a.md")
    assert "locked: true" in read(other, "a.md")
    talk.say("/dream unlock a.md")
    assert "locked: true" not in read(other, "a.md")
    assert "a.md" in talk.say("/dream why a.md")
    talk.say("/dream forget a.md")
    assert (other / "a.md").exists()
    talk.say("/dream forget a.md --yes")
    assert not (other / "a.md").exists()
    assert str(other) in talk.say("/dream where") and str(other) in talk.say("/dream doctor")
    assert talk.say("/dream stop") and api.requests == []


def test_the_markdown_doctor_runs(host, api, small):
    (host.bin / "python3").symlink_to(host.env["DREAM_PASS_PYTHON"])
    host.say("/dream-pass:doctor")
    assert f"{small} " in api.seen(MAIN)[-1].text


def test_saves_are_made_listed_undone_and_switched(host, api, cli, small):
    host.options(memoryFork=False, memoryDir=str(host.scratch / "not-for-saves"))
    api.on(JUDGE, "UPDATE: the port")
    api.on(WRITER, saving("port"), saving("tabs"))
    talk = host.conversation(**WAIT)
    talk.say("Hello.")
    assert api.ours == []

    talk.say("/memory-fork on")
    talk.say("Staging is on port 8443.")
    assert (small / "port.md").exists() and "haiku" in api.seen(JUDGE)[0].model
    talk.say("Remember this: I use tabs.")
    assert (small / "tabs.md").exists() and len(api.seen(JUDGE)) == 1
    assert "port.md" in talk.say("/memory-fork")
    talk.say("/memory-fork undo")
    assert (small / "port.md").exists() and not (small / "tabs.md").exists()

    api.requests.clear()
    host.say("Remember this: the variable outranks the switch.", MEMORY_FORK="0", **WAIT)
    talk.say("/memory-fork off")
    host.options()
    host.say("Remember this: the switch outranks the option.", **WAIT)
    assert api.ours == []
    _, tabs, _ = cli.runs(small)
    assert (tabs["kind"], tabs["undone"], actions(tabs)["tabs.md"]) == ("save", True, "added") and tabs["session"]


def test_past_the_cap_only_a_request_is_saved(host, api, small):
    host.options(dailyTokens=0, everyTurns=1)
    api.on(WRITER, saving("tabs"))
    talk = host.conversation(**WAIT)
    talk.say("Staging is on port 8443.")
    assert api.ours == []
    talk.say("Remember this: I use tabs.")
    assert (small / "tabs.md").exists() and api.seen(GATE) == api.seen(PLAN) == []


def test_a_dream_follows_every_so_many_turns(host, api, small):
    host.options(everyTurns=2, memoryFork=False)
    api.on(GATE, "YES")
    api.on(PLAN, removing("b.md"))
    never = host.conversation(DREAM_PASS_SYNC="1", DREAM_PASS_EVERY="0")
    for text in ("One.", "Two.", "/compact"):
        never.say(text)
    talk = host.conversation(DREAM_PASS_SYNC="1")
    talk.say("Hello.")
    assert api.ours == []
    talk.say("The beta work is over.")
    assert not (small / "b.md").exists()
