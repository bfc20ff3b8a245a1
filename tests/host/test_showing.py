"""A memory comes with its file in the real Claude Code: to Claude and to a subagent, once, and after compaction."""

import json

import pytest

from memory_core.actions.showing import MARK
from tests.support.api import MAIN, Tool
from tests.support.folders import fill, git, memory, repository, write

TRAP = "A decline in src/pay.py must never be retried."
PARTS = [f"src/part{number}.py" for number in range(8)]
ALLOWED = ("--permission-mode", "default", "--allowedTools", "Read,Write,Edit,Agent")


@pytest.fixture
def read(host):
    repository(host.project, "src/pay.py", "src/plain.py", *PARTS)
    fill(host.memory, pay=TRAP, **{f"part{number}": f"Mind {path}." for number, path in enumerate(PARTS)})
    return lambda path: Tool("Read", {"file_path": str(host.project / path)})


def times(api, text=TRAP):
    """How often it stood in each request, since this was last asked."""
    found = [request.everything.count(text) for request in api.seen(MAIN)]
    api.requests.clear()
    return found


def test_once_for_claude_once_for_a_subagent_and_again_after_compaction_and_clear(host, api, read):
    talk = host.conversation(*ALLOWED)
    edit = Tool("Edit", read("src/pay.py").input | {"old_string": "The", "new_string": "Our"})
    api.on(MAIN, read("src/plain.py"), read("src/pay.py"), edit, read("src/pay.py"), "Done.")
    talk.say("Work.")
    assert f"{MARK} About src/pay.py, your memory pay.md (written today" in api.seen(MAIN)[2].everything
    assert "The file src/pay.py" in api.seen(MAIN)[2].text
    assert times(api) == [0, 0, 1, 1, 1]

    task = Tool("Agent", {"description": "Look", "prompt": "Look at it.", "run_in_background": False})
    api.on(MAIN, task, read("src/pay.py"), read("src/pay.py"), "Seen.", "Done.")
    talk.say("Have it looked at.")
    assert times(api) == [1, 0, 1, 1, 1]

    for command in ("/compact", "/clear"):
        talk.say(command)
        api.on(MAIN, read("src/pay.py"), "Done.")
        talk.say("Go on.")
        assert times(api) == [0, 1], command
    listed = json.loads(host.shell("list", "--json").stdout)["memories"]
    assert {each["file"]: each["shown"] for each in listed if each["shown"]} == {"pay.md": 4}


def test_a_memory_saved_since_the_file_was_read_comes_with_its_first_change(host, api, read):
    talk = host.conversation(*ALLOWED, MEMORY_FORK_WAIT="1")

    def saved_meanwhile(_):
        write(host.memory, {"plain.md": memory("plain", "src/plain.py is generated.")})
        return "Done."

    api.on(MAIN, read("src/plain.py"), saved_meanwhile)
    talk.say("Read it.")
    api.on(MAIN, Tool("Write", read("src/plain.py").input | {"content": "x = 1"}), "Done.")
    talk.say("Change it.")
    assert times(api, "is generated") == [0, 0, 0, 1]


def test_a_mention_in_passing_comes_with_the_change_that_touches_it(host, api, read):
    write(host.project, {"src/plain.py": "one = 1\ndef settle_up():\n    pass\n"})
    git(host.project, "commit", "-qam", "Settle")
    write(host.memory, {"tour.md": memory("tour", f"It runs at night. `settle_up` feeds {PARTS[0]} and {PARTS[1]}.")})
    edits = [{"old_string": "one", "new_string": "two"}, {"old_string": "settle_up()", "new_string": "settle_up(day)"}]
    api.on(MAIN, read("src/plain.py"), *(Tool("Edit", read("src/plain.py").input | each) for each in edits), "Done.")
    host.say("Work.", *ALLOWED)
    assert times(api, "It runs at night") == [0, 0, 0, 1]


def test_six_in_all_among_calls_made_together_and_no_more_when_the_conversation_is_resumed(host, api, read):
    api.on(MAIN, [read(path) for path in PARTS], "Done.")
    host.say("Read them all.", *ALLOWED)
    assert times(api, MARK) == [0, 6]
    api.on(MAIN, read("src/pay.py"), "Done.")
    host.say("And this.", "--continue", *ALLOWED)
    assert times(api, MARK) == [6, 6]


def test_not_after_claude_has_read_the_memory_or_for_a_call_that_failed(host, api, read):
    failing = Tool("Edit", read(PARTS[0]).input | {"old_string": "absent", "new_string": "x"})
    api.on(MAIN, read(host.memory / "pay.md"), read("src/pay.py"), failing, read("src/../" + PARTS[0]), "Done.")
    host.say("Work.", *ALLOWED)
    assert times(api, MARK) == [0, 0, 0, 0, 1]
