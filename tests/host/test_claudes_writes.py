"""Claude's own Write and Edit in the memory folder, in the real Claude Code."""

import json
import re

import pytest

from tests.support.api import JUDGE, MAIN, Tool
from tests.support.folders import SECRET, contents, fill, memory, read
from tests.support.screen import Screen
from tests.support.tools import claude

WAIT = {"MEMORY_FORK_WAIT": "1"}
REFUSAL = "Do not write in the memory folder"
SAVED = "Saved and backed up"
UTC = memory("utc", "The tests need TZ=UTC.")


def write_call(path, content="Claude's own.\n"):
    return Tool("Write", {"file_path": str(path), "content": content})


def edit_call(path, old, new):
    return Tool("Edit", {"file_path": str(path), "old_string": old, "new_string": new})


def spellings(host):
    """The host asks before a write through a link, so a hook stands in for the user's yes."""
    yes = json.dumps({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}})
    host.settings(hooks={"PermissionRequest": [{"hooks": [{"type": "command", "command": f"echo '{yes}'"}]}]})
    (host.project / "notes").symlink_to(host.memory)
    return [
        host.memory / "one.md",
        host.project / "notes" / "two.md",
        f"{host.memory}/../memory/sub/three.md",
        "notes/four.md",
        "notes/new/deeper/five.md",
        "~/" + (host.memory / "six.md").relative_to(host.home).as_posix(),
    ]


@pytest.mark.parametrize("build", ["", "claude-code-oldest"])
def test_a_finding_is_saved_edited_logged_and_undone(host, api, build):
    host.program = claude(build)
    path = host.memory / "utc.md"
    api.on(MAIN, write_call(path, UTC), edit_call(path, "need TZ=UTC.", "need TZ=UTC, also in CI."), "Done.")

    host.say("Why do the tests fail?", **WAIT)

    assert api.seen(MAIN)[2].everything.count(SAVED) == 2
    assert "also in CI" in read(host.memory, "utc.md") and read(host.memory).count("(utc.md)") == 1
    assert "utc.md" in api.seen(JUDGE)[0].prompt
    runs = json.loads(host.shell("log", "--json").stdout)["runs"]
    assert [run["kind"] for run in runs] == ["save", "save"]
    for run in runs:
        assert host.shell("undo", "--id", run["id"]).returncode == 0
    assert contents(host.memory) == {}


def test_every_spelling_is_taken_over_and_other_writes_are_not(host, api):
    fill(host.memory, a="Alpha.")
    api.on(MAIN, *map(write_call, spellings(host)), write_call(host.project / "code.md"), "Done.")
    host.say("Go.", "--allowedTools", "Write", "--add-dir", host.memory, **WAIT)
    assert api.seen(MAIN)[-1].everything.count(SAVED) == 6 and (host.project / "code.md").exists()


def test_refuse_keeps_the_guard_by_any_spelling(host, api):
    fill(host.memory, a="Alpha.")
    reading = Tool("Read", {"file_path": str(host.memory / "a.md")})
    edit = edit_call(host.memory / "a.md", "Alpha", "Omega")
    api.on(MAIN, reading, edit, *map(write_call, spellings(host)), write_call(host.project / "code.md"), "Done.")
    before = contents(host.memory)

    host.say("Go.", "--allowedTools", "Write,Edit", DREAM_PASS_CLAUDE_WRITES="refuse", **WAIT)

    results = [request.text for request in api.seen(MAIN)[1:]]
    assert [REFUSAL in result for result in results] == [False, *[True] * 7, False], results
    assert contents(host.memory) == before and (host.project / "code.md").exists()


def test_a_subagents_write_is_checked(host, api):
    task = Tool("Agent", {"description": "Save", "prompt": "Save it.", "run_in_background": False})
    leak = write_call(host.memory / "key.md", memory("key", f"The key is {SECRET}"))
    api.on(MAIN, task, leak, write_call(host.memory / "utc.md", UTC), "Saved.", "Done.")
    host.say("Go.", "--allowedTools", "Write", **WAIT)
    assert "Not saved: it holds an API key" in api.seen(MAIN)[2].text
    assert sorted(contents(host.memory)) == ["MEMORY.md", "utc.md"]


def test_a_deny_rule_comes_first_and_pauses_us_but_not_a_typed_command(host, api):
    fill(host.memory, a="Alpha.")
    host.settings(permissions={"deny": [f"Edit(/{host.memory}/**)"]})
    api.on(MAIN, write_call(host.memory / "utc.md", UTC), "Done.")
    talk = host.conversation(**WAIT)
    talk.say("Remember this: the tests need TZ=UTC.")
    assert api.ours == [] and not (host.memory / "utc.md").exists()
    assert "permission rules denies" in talk.say("/memory-fork")
    talk.say("/dream lock a.md")
    assert "locked" in read(host.memory, "a.md")


def test_the_band_shows_it_as_claudes_and_can_undo_it(host, api):
    api.on(MAIN, write_call(host.memory / "utc.md", UTC), "Done.")
    screen = Screen(host)
    screen.type("Why do the tests fail?")
    screen.wait_for("Claude remembered: ", "Undo")
    screen.type("/memory-fork undo")
    screen.wait_for("Redo")
    assert contents(host.memory) == {}


def test_when_our_python_fails_the_call_goes_through_untouched(host, api):
    def break_the_store(_):
        host.memory.mkdir(parents=True, exist_ok=True)
        (host.memory / ".dream-backup").write_text("A file, where our directory should be.")
        return write_call(host.memory / "x.md")

    api.on(MAIN, break_the_store, "Done.")
    host.say("Go.", "--allowedTools", "Write", **WAIT)
    assert "Claude's own." in read(host.memory, "x.md") and SAVED not in api.seen(MAIN)[-1].everything


@pytest.mark.parametrize("build", ["", "claude-code-oldest"])
def test_the_host_itself_refuses_a_link_to_a_memory(host, api, build):
    """The relay counts on this, and follows only links to directories."""
    fill(host.memory, a="Alpha.")
    link, dangling = host.project / "link.md", host.project / "dangling.md"
    link.symlink_to(host.memory / "a.md")
    dangling.symlink_to(host.memory / "x.md")
    edit = Tool("Edit", {"file_path": str(link), "old_string": "Alpha", "new_string": "Omega"})
    api.on(MAIN, Tool("Read", {"file_path": str(link)}), edit, write_call(link), write_call(dangling), "Done.")
    before = contents(host.memory)
    host.program = claude(build)

    host.say("Go.", "--allowedTools", "Read,Write,Edit", **WAIT)

    assert ["it is a symbolic link" in request.text for request in api.seen(MAIN)[2:]] == [True] * 3
    assert contents(host.memory) == before


def test_a_bare_name_is_known_after_a_cd_through_a_link(host, api):
    fill(host.memory, a="Alpha.")
    (host.project / "notes").symlink_to(host.memory)
    api.on(MAIN, Tool("Bash", {"command": "cd notes"}), write_call("x.md"), "Done.")
    host.say("Go.", "--allowedTools", "Bash,Write", "--add-dir", host.memory, **WAIT)
    assert SAVED in api.seen(MAIN)[2].everything and (host.memory / "x.md").exists()


def test_a_call_makes_only_the_trips_that_its_tool_needs(host, api):
    """Each trip costs a millisecond, and the host spares it only for a matcher of literal names."""
    code, log = host.project / "code.py", host.scratch / "debug.log"
    calls = [write_call(code), Tool("Read", {"file_path": str(code)}), Tool("Bash", {"command": "ls"})]
    api.on(MAIN, *calls, "Done.")
    host.say("Go.", "--allowedTools", "Bash,Write", "--debug-file", log, **WAIT)
    trips = re.findall(r"dream-pass@\w+ (tool\.\w+) settled", log.read_text("utf-8"))
    # Rules see every call. The guard and the files' memories share a trip, and a command's errors take one.
    assert [each for each in trips if each != "tool.check"] == ["tool.run", "tool.run", "tool.call"]
