"""`/dream` and the automatic triggers, in the real Claude Code."""

import os
import time

import pytest

from tests.support import tools
from tests.support.api import GATE, LEARN, MAIN, PATIENCE, PLAN, Held, Status, Tool
from tests.support.folders import (
    EXAMPLE_PLAN,
    EXAMPLE_SUMMARY,
    backups,
    contents,
    copy_example,
    exactly,
    fill,
    memory,
    read,
    write,
)
from tests.support.host import eventually

REMOVE_B = {"removed": [{"file": "b.md", "why": "finished"}]}
NO_SAVES = {"MEMORY_FORK": "0"}
SYNC = {"DREAM_PASS_SYNC": "1", **NO_SAVES}


@pytest.fixture
def small(host):
    return fill(host.memory, a="Alpha.", b="Beta.")


def test_dream_consolidates_backs_up_and_can_be_put_back(host, api):
    original = exactly(copy_example(host.memory))
    api.on(PLAN, EXAMPLE_PLAN)

    done = host.say("/dream")

    assert (done.returncode, EXAMPLE_SUMMARY in done.stdout) == (0, True), done
    # The plan, the search for old values that its correction leaves, and the example's conversations.
    assert [each.tag for each in api.ours] == [PLAN, PLAN, LEARN]
    request = api.ours[0]
    assert "sonnet" in request.model and not request.is_fork
    assert "Always ask me before you add a dependency" in request.prompt
    assert "Fly.io" in read(host.memory, "project_hosting.md")
    [backup] = backups(host.memory)
    assert "project_rename_ports_table.md" in read(backup, "DREAM.md")
    assert "+Since 2026-09-22 production runs on Fly.io" in host.say("/dream show").stdout

    assert host.say("/dream undo").returncode == 0
    assert exactly(host.memory) == original
    assert host.say("/dream redo").returncode == 0
    assert "Fly.io" in read(host.memory, "project_hosting.md")
    assert api.seen(MAIN) == []


def test_a_fork_drafts_and_no_output_reaches_claude(host, api, small):
    api.on(PLAN, REMOVE_B)
    talk = host.conversation(DREAM_PASS_MODEL="fork", **NO_SAVES)
    talk.say("The beta work is over.")
    assert "1 removed" in talk.say("/dream")
    for command in ("/dream where", "/dream check", "/dream show", "/dream nonsense"):
        assert talk.say(command)
    talk.say("Next.")

    [plan] = api.seen(PLAN)
    assert plan.is_fork and "Done." in plan.everything
    heard = api.seen(MAIN)[-1].everything
    assert not any(text in heard for text in ("1 removed", "Decided by", "No findings", "/dream preview"))


@pytest.mark.parametrize(
    ("typed", "code", "text"),
    [
        ("/dream check", 0, "No findings"),
        ("/dream frobnicate", 2, "is not a command"),
        ("/dream undo", 1, "There is no dream to undo"),
        ("/dream stop", 0, "No dream is running"),
        ("/dream why a", 0, "dream-pass has not changed it"),
        ("/dream forget a.md", 1, "--yes"),
        ("/dream doctor", 0, f"ok   Claude Code {tools.claude_version()}"),
    ],
)
def test_commands_print_set_the_exit_code_and_call_no_model(host, api, small, typed, code, text):
    before = exactly(small)
    done = host.say(typed)
    assert (done.returncode, text in done.stdout) == (code, True), done
    assert (api.requests, exactly(small)) == ([], before)


def test_without_an_index_or_with_memory_off_it_says_so(host, api):
    assert "There is no MEMORY.md" in host.say("/dream").stdout
    fill(host.memory, a="Alpha.")
    assert "switched off" in host.say("/dream", CLAUDE_CODE_DISABLE_AUTO_MEMORY="1").stdout
    assert "switched off" in host.say("/dream", "--settings", '{"autoMemoryEnabled": false}').stdout
    assert api.requests == [] and not (host.memory / ".dream-backup").exists()


def test_it_gives_way_to_the_built_in_dream(host, api, small):
    write(small, {".consolidate-lock": str(os.getpid())})
    done = host.say("/dream")
    assert (done.returncode, api.requests) == (1, [])
    assert "own auto-dream" in done.stdout


def test_a_failure_is_shown_and_writes_nothing(host, api, small):
    before = exactly(small)
    api.on(PLAN, Status(400))
    done = host.say("/dream")
    assert done.returncode == 1 and "Dream: failed (sonnet: api error 400" in done.stdout
    assert (exactly(small), backups(small)) == (before, [])
    assert "FIX" in host.say("/dream doctor").stdout


def test_the_gate_is_asked_every_so_many_turns_and_no_touches_nothing(host, api, small):
    host.options(everyTurns=2)
    api.on(GATE, "NO", "YES")
    api.on(PLAN, REMOVE_B)
    talk = host.conversation(**SYNC)
    for number, gates in enumerate([0, 1, 1], 1):
        talk.say(f"Message {number}")
        assert len(api.seen(GATE)) == gates
    assert sorted(path.name for path in small.iterdir()) == ["MEMORY.md", "a.md", "b.md"]

    talk.say("Message 4")

    first, second = api.seen(GATE)
    assert "haiku" in first.model and "Message 1" in first.prompt and "About a" in first.prompt
    assert "Message 3" in second.prompt and "Message 2" not in second.prompt
    assert not (small / "b.md").exists()


def test_short_conversations_add_up_to_a_dream(host, api, small):
    host.options(everyTurns=2)
    host.say("Message 1", **SYNC)
    host.say("Message 2", **SYNC)
    [gate] = api.seen(GATE)
    assert "Message 1" in gate.prompt and "Message 2" in gate.prompt


@pytest.mark.parametrize(
    ("is_cached", "chosen", "is_fork"), [(True, "", True), (False, "", False), (True, "opus", False)]
)
def test_a_conversation_is_forked_only_from_the_cache(host, api, small, is_cached, chosen, is_fork):
    api.cached_tokens = 5_000 * is_cached
    talk = host.conversation(DREAM_PASS_MODEL=chosen, **SYNC)
    talk.say("The beta work is over.")
    printed = talk.say("/dream")
    [plan] = api.seen(PLAN)
    assert plan.is_fork == is_fork and "The beta work is over." in plan.prompt
    assert is_fork or ((chosen or "sonnet") in plan.model and f"({chosen or 'sonnet'} " in printed)


def test_a_finding_skips_the_gate_and_the_dream_runs_in_the_background(host, api, small):
    write(small, {"stray.md": memory("stray", "Unlisted.")})
    api.on(PLAN, REMOVE_B)
    host.conversation(DREAM_PASS_EVERY="1", **NO_SAVES).say("Hello")
    eventually(lambda: backups(small))
    assert api.seen(GATE) == []


def test_subagents_and_aborted_turns_do_not_count(host, api, small):
    slow = Held("Too late.")
    task = Tool("Agent", {"description": "Look", "prompt": "Look around.", "run_in_background": False})
    api.on(MAIN, task, "The subagent's answer.", "Done.", slow, "Done.")
    talk = host.conversation(DREAM_PASS_EVERY="2", **SYNC)
    talk.say("Use a subagent.")
    host.wait_for_jobs(after_turn="Use a subagent.")
    talk.send("Take your time.")
    slow.wait()
    talk.write({"type": "control_request", "request_id": "1", "request": {"subtype": "interrupt"}})
    talk.result()
    host.wait_for_jobs()
    assert api.seen(GATE) == []

    talk.say("The second whole turn.")
    first, *_ = eventually(lambda: api.seen(GATE))
    assert "The second whole turn." in first.prompt


def test_compaction_is_not_held_up_and_its_dream_sees_what_is_dropped(host, api, small):
    thinking = Held(REMOVE_B)
    api.on(MAIN, "The ferry leaves from pier nine.")
    api.on(PLAN, thinking)
    talk = host.conversation(**NO_SAVES)
    talk.say("Where from?")

    talk.say("/compact")

    thinking.wait()
    assert "pier nine" in api.seen(PLAN)[0].everything
    thinking.release.set()
    eventually(lambda: backups(small))


def test_a_compaction_that_takes_a_while_is_forked(host, api, small):
    thinking = Held("{}")
    api.on(PLAN, thinking)

    def once_the_dream_has_asked(_):
        thinking.asked.wait(PATIENCE)
        thinking.release.set()
        return "<summary>Short.</summary>"

    api.on("compaction", once_the_dream_has_asked)
    talk = host.conversation(DREAM_PASS_MODEL="fork", **SYNC)
    talk.say("The ferry leaves from pier nine.")
    talk.say("/compact")
    [plan] = api.seen(PLAN)
    assert plan.is_fork


@pytest.mark.waits
def test_sync_waits_for_a_model_slower_than_the_hosts_minute(host, api, small):
    api.on(GATE, "YES")
    api.on(PLAN, lambda _: (time.sleep(65), REMOVE_B)[1])
    assert host.say("Hello", DREAM_PASS_EVERY="1", **SYNC).returncode == 0
    assert not (small / "b.md").exists()


def test_while_a_dream_runs_other_conversations_wait_and_hand_edits_survive(host, api, small):
    thinking = Held({"rewritten": [{"file": "a.md", "content": memory("a", "The model's.")}], **REMOVE_B})
    api.on(PLAN, thinking)
    dreamer = host.conversation(**NO_SAVES)
    dreamer.send("/dream")
    thinking.wait()

    new = Tool("Write", {"file_path": str(small / "new.md"), "content": "New."})
    api.on(MAIN, new, "Done.", new, "Done.")
    host.say("Save it.", "--allowedTools", "Write", **NO_SAVES)
    assert "Try again in a minute" in api.seen(MAIN)[-1].text and not (small / "new.md").exists()
    assert "Another dream is running" in host.say("/dream").stdout
    write(small, {"a.md": "Edited by hand.\n"})
    thinking.release.set()

    assert "a.md has changed since it was read" in dreamer.result()
    assert read(small, "a.md") == "Edited by hand.\n" and not (small / "b.md").exists()
    host.say("Save it.", "--allowedTools", "Write", **NO_SAVES)
    assert (small / "new.md").exists()


@pytest.mark.parametrize("how", ["terminate", "kill"])
def test_no_process_outlives_the_host(host, api, small, how):
    before = contents(small)
    thinking = Held(REMOVE_B)
    api.on(PLAN, thinking)
    talk = host.conversation()
    talk.send("/dream")
    thinking.wait()
    assert host.workers()

    getattr(talk.process, how)()

    eventually(lambda: not host.workers())
    assert contents(small) == before


def test_a_dream_that_dies_with_its_conversation_is_taken_up_by_the_next(host, api, small):
    host.options(everyTurns=2)
    thinking = Held("{}")
    api.on(GATE, "YES")
    api.on(PLAN, thinking, REMOVE_B)
    host.say("Message 1", **SYNC)
    talk = host.conversation(**SYNC)
    talk.send("The beta work is over.")
    thinking.wait()
    talk.process.kill()
    eventually(lambda: not host.workers())

    host.say("Message 3", **SYNC)

    assert len(api.seen(GATE)) == 1 and "The beta work is over." in api.seen(PLAN)[-1].prompt
    assert not (small / "b.md").exists()


def test_conversations_that_fall_due_together_share_one_dream(host, api, small):
    api.on(GATE, "YES")
    api.on(PLAN, REMOVE_B)
    talks = [host.conversation(DREAM_PASS_EVERY="1", **SYNC) for _ in range(4)]
    for talk in talks:
        talk.send("Hello")
    for talk in talks:
        talk.result()
    assert len(api.seen(PLAN)) == 1


def test_memory_dir_moves_dreams(host, api, small):
    other = fill(host.scratch / "elsewhere", a="Alpha.", b="Beta.")
    host.options(memoryDir=str(other))
    api.on(PLAN, REMOVE_B)
    host.say("/dream")
    assert (small / "b.md").exists() and not (other / "b.md").exists()
    assert host.shell("where").stdout.startswith(f"{other}\n")


def test_review_all_holds_and_a_preview_is_accepted_without_a_second_dream(host, api, small):
    before = exactly(small)
    api.on(PLAN, REMOVE_B)
    assert "1 thing waits for review" in host.say("/dream", DREAM_PASS_REVIEW="all").stdout
    assert "-Beta." in host.say("/dream review").stdout
    assert "-Beta." in host.say("/dream preview").stdout
    assert exactly(small) == before

    assert "1 removed" in host.say("/dream review accept preview").stdout
    assert len(api.seen(PLAN)) == 2 and not (small / "b.md").exists()


def test_deep_says_its_cost_first(host, api, small):
    assert "will read 2 memories in 1 request, about" in host.say("/dream deep").stdout.splitlines()[0]


def test_a_bad_option_is_named(host, small):
    done = host.say("/dream", DREAM_PASS_EVERY="often")
    assert done.returncode == 2 and "DREAM_PASS_EVERY is 'often'" in done.stdout
