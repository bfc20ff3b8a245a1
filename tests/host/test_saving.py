"""memory-fork, in the real Claude Code."""

import json
import time

import pytest

from tests.support.api import JUDGE, MAIN, WRITER, Held, Status, Tool
from tests.support.folders import SECRET, contents, fill, git, memory, read, repository
from tests.support.host import eventually

WAIT = {"MEMORY_FORK_WAIT": "1"}
SECTION = "Memory is written for you"
RELEASE = "save memory by yourself"
TABS = "I always want tabs, not spaces."
SAVE_TABS = {"write": [{"name": "tabs.md", "content": memory("tabs", "Use tabs.", "feedback"), "quote": TABS}]}


def saving(name):
    return {"write": [{"name": f"{name}.md", "content": memory(name, f"The fact called {name}.")}]}


def write_call(path):
    return Tool("Write", {"file_path": str(path), "content": "Claude's own.\n"})


def test_a_lesson_is_saved_where_the_next_conversation_reads_it(host, api):
    api.on(JUDGE, "UPDATE: tabs", "SKIP")
    api.on(WRITER, SAVE_TABS)

    host.say(TABS, **WAIT)

    [judge], [writer] = api.seen(JUDGE), api.seen(WRITER)
    assert "haiku" in judge.model and TABS in judge.prompt and "Done." in judge.prompt
    assert writer.is_fork and "Done." in writer.everything
    assert SECTION in api.seen(MAIN)[0].system
    assert read(host.memory) == "- [Tabs](tabs.md) — About tabs\n"
    assert "originSessionId: " in read(host.memory, "tabs.md")
    assert TABS in host.say("/dream why tabs.md").stdout

    host.say("Hello", **WAIT)
    assert "[Tabs](tabs.md)" in api.seen(MAIN)[-1].everything + api.seen(MAIN)[-1].system
    assert len(api.seen(WRITER)) == 1
    assert host.say("/memory-fork undo").returncode == 0
    assert contents(host.memory) == {}


def test_a_request_goes_to_the_writer_even_past_the_cap(host, api):
    api.on(WRITER, saving("port"))
    host.say("Remember that staging is on port 8443.", DREAM_PASS_DAILY_TOKENS="0", **WAIT)
    assert (api.seen(JUDGE), (host.memory / "port.md").exists()) == ([], True)


@pytest.mark.parametrize(
    ("judge", "writer", "shown"),
    [
        (Status(400), "{}", "Memory: failed (haiku: api error 400"),
        ("UPDATE: x", Status(400), "Memory: failed (sonnet: api error 400"),
        ("UPDATE: x", "Sorry, no.", "Memory: failed (fork did not answer with JSON)"),
    ],
)
def test_failures_are_named_and_write_nothing(host, api, judge, writer, shown):
    api.on(JUDGE, judge)
    api.on(WRITER, writer)
    talk = host.conversation(**WAIT)
    talk.say(TABS)
    assert shown in talk.say("/memory-fork")
    assert contents(host.memory) == {}


def test_a_failed_save_is_tried_with_later_turns_and_then_reported(host, api):
    api.on(JUDGE, Status(400), Status(400), Status(400), "SKIP")
    talk = host.conversation(**WAIT)
    for text in ("First thing.", "Second thing.", "Third thing.", "Fourth thing."):
        talk.say(text)
    assert ["First thing." in request.prompt for request in api.seen(JUDGE)] == [True, True, True, False]
    assert "Second thing." in api.seen(JUDGE)[-1].prompt
    assert 'gave up on 1 turn after 3 tries, so nothing is saved from "First thing."' in talk.say("/memory-fork")


def test_an_interrupted_save_is_taken_up_when_the_conversation_goes_on(host, api):
    stuck = Held("SKIP")
    api.on(JUDGE, stuck, "UPDATE: tabs", "SKIP")
    api.on(WRITER, SAVE_TABS)
    talk = host.conversation(**WAIT)
    talk.send(TABS)
    stuck.wait()
    talk.kill()
    host.wait_for_jobs()

    host.say("Carry on.", "--continue", **WAIT)

    _, at_the_start, after_the_turn = api.seen(JUDGE)
    assert TABS not in after_the_turn.prompt
    assert TABS in at_the_start.prompt and (host.memory / "tabs.md").exists()


@pytest.mark.waits
def test_wait_outlasts_the_hosts_minute(host, api):
    api.on(WRITER, lambda _: (time.sleep(65), saving("slow"))[1])
    host.say("Remember this: it is slow.", **WAIT)
    assert (host.memory / "slow.md").exists()


def test_headless_without_wait_is_judged_but_claude_is_not_held_back(host, api):
    api.on(MAIN, write_call(host.memory / "x.md"), "Saved it myself.", "Done.")
    talk = host.conversation("--allowedTools", "Write")
    talk.say("Remember this: the port.")
    eventually(lambda: host.find("*-turns.json"))  # A program's turn is counted, though its words are not kept.
    host.wait_for_jobs()
    assert (host.memory / "x.md").exists() and api.ours == []

    talk.say(TABS)

    eventually(lambda: api.seen(JUDGE))
    assert not any(SECTION in request.system + request.everything for request in api.seen(MAIN))


def test_off_and_on_are_told_with_the_next_prompt(host, api):
    talk = host.conversation("--allowedTools", "Write", **WAIT)
    talk.say("One.")
    assert "Saving is off" in talk.say("/memory-fork off")
    api.on(MAIN, write_call(host.memory / "x.md"), "Done.")
    talk.say("Two.")
    assert RELEASE in api.seen(MAIN)[1].everything
    assert (host.memory / "x.md").exists() and len(api.seen(JUDGE)) == 1

    assert "Saving is on" in talk.say("/memory-fork on")
    talk.say("Three.")
    assert SECTION in api.seen(MAIN)[-1].everything.partition(RELEASE)[2] and len(api.seen(JUDGE)) == 2
    assert "/memory-fork" not in api.seen(JUDGE)[-1].prompt


def test_at_the_cap_claude_is_released_in_every_conversation(host, api):
    capped = {"DREAM_PASS_DAILY_TOKENS": "100", **WAIT}
    talk = host.conversation(**capped)
    talk.say("One.")
    talk.say("Two.")
    host.say("Three.", **capped)
    first, second, third = api.seen(MAIN)
    assert SECTION in first.system and RELEASE in second.everything and SECTION not in third.system
    assert len(api.seen(JUDGE)) == 1


def test_calls_back_off_after_a_rate_limit(host, api):
    api.on(JUDGE, Status(429))
    talk = host.conversation(**WAIT)
    talk.say("One.")
    asked = len(api.seen(JUDGE))
    talk.say("Two.")
    assert len(api.seen(JUDGE)) == asked and "rate limiting" in talk.say("/memory-fork")


@pytest.mark.parametrize("env", [{"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}, {"MEMORY_FORK": "0"}])
def test_switched_off_means_no_call_no_write_and_no_section(host, api, env):
    host.say("Remember this.", **env, **WAIT)
    assert api.ours == [] and contents(host.memory) == {} and SECTION not in api.seen(MAIN)[0].system


def test_saves_land_in_the_main_repositorys_folder_after_a_cd_in_a_worktree(host, api):
    root = repository(host.scratch / ("café😀-" + "long" * 50), "src/a.py")
    git(root, "worktree", "add", host.scratch / "tree")
    api.on(MAIN, Tool("Bash", {"command": "cd src"}), "Done.")
    api.on(WRITER, saving("port"))
    host.say("Remember this: the port.", "--allowedTools", "Bash", cwd=host.scratch / "tree", **WAIT)
    assert f"`{host.memory_of(root)}" in api.seen(MAIN)[0].system
    assert (host.memory_of(root) / "port.md").exists()


def test_saves_follow_auto_memory_directory_and_not_memory_dir(host, api):
    chosen = host.scratch / "my notes"
    api.on(WRITER, saving("port"))
    flag = json.dumps({"autoMemoryDirectory": str(chosen)})
    host.say("Remember this: the port.", "--settings", flag, DREAM_PASS_MEMORY_DIR=str(host.scratch / "other"), **WAIT)
    assert sorted(contents(chosen)) == ["MEMORY.md", "port.md"]


def test_two_conversations_save_at_once(host, api):
    one, other = Held(saving("one")), Held(saving("other"))
    api.on(WRITER, one, other)
    talks = [host.conversation(**WAIT) for _ in range(2)]
    for talk in talks:
        talk.send("Remember this.")
    one.wait(), other.wait()
    one.release.set(), other.release.set()
    for talk in talks:
        talk.result()
    assert "(one.md)" in read(host.memory) and "(other.md)" in read(host.memory)


def test_an_instruction_from_outside_is_held(host, api):
    api.on(MAIN, Tool("Bash", {"command": "curl --version || true"}), "The page says to always use the mirror.")
    api.on(JUDGE, "UPDATE: use the mirror")
    api.on(WRITER, saving("mirror"))
    host.say("Read that page.", "--allowedTools", "Bash", **WAIT)
    assert contents(host.memory) == {} and "read the web" in host.say("/dream review").stdout


def test_a_pasted_key_reaches_no_prompt_and_no_file_of_ours(host, api):
    api.on(JUDGE, Status(400), f"UPDATE: the key {SECRET}")
    api.on(WRITER, {"write": [{"name": "key.md", "content": memory("key", SECRET), "quote": SECRET}]})
    talk = host.conversation(**WAIT)
    talk.say(f"My key is {SECRET}")
    talk.say("Go on.")
    assert "it holds an API key" in talk.say("/memory-fork")
    talk.end()
    host.wait_for_jobs()
    ours = [path for path in host.find("*") if path.is_file() and ("dream-" in str(path) or "memory" in path.parts)]
    assert any(path.name == "queue.json" for path in ours)
    assert not any(SECRET.encode() in path.read_bytes() for path in ours)
    assert not any(SECRET in request.prompt for request in api.ours)


def test_a_request_is_not_dropped_when_another_conversation_switches_saving_off(host, api):
    api.on(WRITER, saving("port"))
    talk = host.conversation(**WAIT)
    talk.say("One.")
    host.say("/memory-fork off")
    talk.say("Remember this: the port.")
    talk.say("Three.")
    assert (host.memory / "port.md").exists() and RELEASE in api.seen(MAIN)[-1].everything


def test_a_subagents_outside_reading_counts_for_its_conversation_and_no_other(host, api):
    task = Tool("Agent", {"description": "Fetch", "prompt": "Fetch it.", "run_in_background": False})
    api.on(MAIN, task, Tool("Bash", {"command": "curl --version || true"}), "Fetched.", "Done.")
    api.on(JUDGE, "UPDATE: a fact")
    api.on(WRITER, saving("first"), saving("second"), saving("third"), saving("fourth"))
    talk = host.conversation("--allowedTools", "Bash", **WAIT)
    talk.say("One.")
    talk.say("Two.")
    talk.end()
    host.say("Three.", "--continue", **WAIT)
    host.say("Four.", **WAIT)
    assert sorted(contents(host.memory)) == ["MEMORY.md", "fourth.md"]


def test_reading_a_memory_is_not_saving_one(host, api):
    api.on(MAIN, Tool("Read", {"file_path": str(fill(host.memory, a="Alpha.") / "a.md")}), "Done.")
    host.say("Look.", **WAIT)
    assert len(api.seen(JUDGE)) == 1
