"""Rules in the real Claude Code: what is stopped, what Claude reads, and what starts no process."""

import json
import os
from itertools import pairwise

import pytest

from tests.rules.plugins import small_plugin
from tests.support.api import JUDGE, MAIN, WRITER, Tool
from tests.support.folders import fill, memory, write
from tests.support.host import eventually
from tests.support.screen import Screen

WORDS = "Use pnpm, never npm."
PNPM = memory("feedback_pnpm", WORDS, "feedback")
ALLOWED = ("--permission-mode", "default", "--allowedTools", "Bash,Write,Edit,Agent")
QUESTION = "Do you want to proceed?"
posix_only = pytest.mark.skipif(os.name == "nt", reason="it needs a POSIX shell, or tmux")


def bash(command):
    return Tool("Bash", {"command": command})


def add_rule(host, *flags, tool="Bash", match="npm install"):
    fill(host.memory, feedback_pnpm=PNPM)
    added = host.shell("rule", "add", "feedback_pnpm", "--tool", tool, "--match", match, *flags)
    assert added.returncode == 0, added.stderr


def listed(host):
    return json.loads(host.shell("rule", "list", "--json").stdout)["rules"]


def answer(screen, key):
    """The host ignores keys for a moment after it asks, and shows no sign of when that is over."""
    eventually(lambda: QUESTION not in screen.text or screen.press(key))


def results(api):
    """What Claude read after each call."""
    parts = [part for request in api.seen(MAIN) if isinstance(request.content, list) for part in request.content]
    by_call = {part["tool_use_id"]: str(part["content"]) for part in parts if part["type"] == "tool_result"}
    return list(by_call.values())


@pytest.fixture
def ran(host):
    """Stand-ins for npm and pnpm, and the commands that reached them."""
    log = host.scratch / "ran"
    log.touch()
    for name in ("npm", "pnpm"):
        write(host.bin, {name: f'#!/bin/sh\necho "{name} $*" >> {log}\necho "added 1 package"\n'})
        (host.bin / name).chmod(0o755)
    return lambda: log.read_text().splitlines()


@posix_only
def test_a_correction_becomes_a_rule_that_stops_the_call_in_a_new_conversation(host, api, ran):
    fill(host.memory, project_shop="The shop is a monorepo.")
    rule = {"tool": "Bash", "match": "npm", "catches": ["npm install zod"], "spares": ["pnpm add zod"]}
    saved = {"name": "feedback_pnpm.md", "content": PNPM, "quote": "use pnpm, never npm"}
    api.on(MAIN, bash("npm install zod"), "Installed zod.", "Sorry. It is pnpm from here on.")
    api.on(JUDGE, lambda request: "UPDATE: pnpm, never npm" if "never npm" in request.prompt else "SKIP")
    api.on(WRITER, {"write": [saved], "rules": [{"memory": "feedback_pnpm.md", **rule}]})
    first = Screen(host, 100, 40, ALLOWED, CLAUDE_CODE_NO_FLICKER="1")
    first.type("Add zod.")
    first.wait_for("Installed zod.")
    first.type("No, use pnpm, never npm.")
    offered = first.wait_for("stop Bash `npm`?", "would have caught 1 of 1 call", "[ Remind ]  [ Ask ]  [ No ]")
    assert listed(host) == []
    host.wait_for_jobs()
    first.click("Remind ]")
    first.wait_for("is on: Claude is reminded", "next time that Claude Code starts")
    first.kill()

    api.on(MAIN, bash("npm install vitest"), bash("pnpm add vitest"), "Added vitest with pnpm.")
    second = Screen(host, 100, 40, ALLOWED)
    second.type("Add vitest.")
    print(second.wait_for("Added vitest with pnpm."))
    host.wait_for_jobs(after_turn="Add vitest.")
    assert ran() == ["npm install zod", "pnpm add vitest"]
    assert WORDS in results(api)[1]
    [on] = listed(host)
    assert (on["fired"], on["outcomes"], on["firings"][0]["instead"]) == (1, {"changed course": 1}, "pnpm add vitest")
    second.press("C-o")
    stopped = second.wait_for("Showing detailed transcript", "never npm.")
    print(offered, stopped, host.shell("rule", "list").stdout, sep="\n")  # With -s, the captures in the docs.


@posix_only
def test_a_reminder_comes_once_in_a_conversation_or_subagent_and_again_after_compaction(host, api, ran):
    add_rule(host)
    task = Tool("Agent", {"description": "Install", "prompt": "Install it.", "run_in_background": False})
    talk = host.conversation(*ALLOWED)
    api.on(MAIN, bash("npm install a"), bash("npm install b"), "Done.")
    talk.say("Install.")
    api.on(MAIN, bash("npm install c"), task, bash("npm install d"), bash("npm install e"), "Done.")
    talk.say("Again, and with a subagent.")
    assert ran() == ["npm install b", "npm install c", "npm install e"]
    talk.say("/compact")
    api.on(MAIN, bash("npm install f"), "I will not.")
    talk.say("Once more.")
    talk.end()
    api.on(MAIN, bash("npm install g"), "Done.")
    host.say("Go ahead anyway.", "--continue", *ALLOWED)
    assert ran()[3:] == ["npm install g"]
    [rule] = listed(host)
    assert [(each["call"], each["is_subagent"], each["outcome"]) for each in rule["firings"]] == [
        ("npm install a", False, "went ahead"),
        ("npm install d", True, "went ahead"),
        ("npm install f", False, "stopped"),
    ]


@posix_only
def test_calls_made_in_one_breath_are_all_stopped(host, api, ran):
    add_rule(host)
    api.on(MAIN, [bash("npm install a"), bash("npm install b")], bash("npm install c"), "Done.")
    host.say("Install.", *ALLOWED)
    assert ran() == ["npm install c"]


@posix_only
def test_ask_brings_up_the_permission_prompt_for_an_allowed_tool(host, api, ran):
    add_rule(host, "--action", "ask")
    api.on(MAIN, bash("npm install a"), "Installed.", bash("npm install b"), "Done.")
    screen = Screen(host, 100, 40, ALLOWED)
    screen.type("Install.")
    print(screen.wait_for("npm install a", WORDS, QUESTION))
    assert ran() == []
    answer(screen, "Enter")
    screen.wait_for("Installed.")
    screen.type("Another.")
    screen.wait_for("npm install b", QUESTION)
    answer(screen, "Escape")
    eventually(lambda: listed(host)[0]["outcomes"] == {"allowed": 1, "refused": 1})
    assert ran() == ["npm install a"]


@posix_only
def test_ask_is_a_denial_where_nobody_can_be_asked_even_in_a_subagent(host, api, ran):
    add_rule(host, "--action", "ask")
    task = Tool("Agent", {"description": "Install", "prompt": "Install it.", "run_in_background": False})
    api.on(MAIN, bash("npm install a"), bash("npm install a"), task, bash("npm install b"), "Done.")
    host.say("Install.", *ALLOWED)
    assert ran() == []
    assert WORDS in results(api)[0]
    assert listed(host)[0]["outcomes"] == {"refused": 3}


@posix_only
def test_a_rule_allows_nothing(host, api, ran):
    add_rule(host)
    api.on(MAIN, bash("npm install a"), bash("npm install a"), "Done.")
    host.say("Install.", "--permission-mode", "default")
    assert ran() == []
    assert [WORDS in text for text in results(api)] == [True, False]


def test_a_rule_on_edit_stops_a_write(host, api):
    add_rule(host, tool="Edit", match="generated/")
    paths = [host.project / "src" / name for name in ("generated/api.ts", "regenerated.ts")]
    api.on(MAIN, *(Tool("Write", {"file_path": str(path), "content": "x"}) for path in paths), "Done.")
    host.say("Write.", *ALLOWED)
    assert [path.exists() for path in paths] == [False, True]


@posix_only
def test_a_rule_on_edit_stops_an_edit_made_through_the_shell(host, api):
    add_rule(host, tool="Edit", match="./api.ts")
    api.on(MAIN, *(Tool("Bash", {"command": f"echo x > {name}"}) for name in ("api.ts", "app.ts")), "Done.")
    host.say("Write.", *ALLOWED)
    assert [(host.project / name).exists() for name in ("api.ts", "app.ts")] == [False, True]


@posix_only
def test_only_a_call_with_a_rules_words_starts_python(host, api, ran):
    add_rule(host)
    log = host.scratch / "starts"
    counter = f"let n = 0; on('process.open', async ($, e, next) => (await $.fs.write('{log}', `${{++n}}`), next(e)))"
    beside = small_plugin(host.scratch / "counter", counter)
    starts = []

    def after_counting(reply):
        def respond(_):
            host.wait_for_jobs()
            starts.append(int(log.read_text()))
            return reply

        return respond

    talk = host.conversation(*ALLOWED, "--plugin-dir", str(beside))
    calls = ["ls", "pnpm install", "npm test", "echo 'npm install'"]
    api.on(MAIN, *map(after_counting, [*map(bash, calls), "Done."]))
    talk.say("Go.")
    assert [later - earlier for earlier, later in pairwise(starts[1:])] == [0, 0, 1]
    assert ran() == calls[1:3]
    assert listed(host)[0]["fired"] == 0


@posix_only
@pytest.mark.parametrize("name", ["rules.json", "rule-tools.json"])
def test_a_damaged_file_blocks_no_call_and_is_reported(host, api, ran, name):
    add_rule(host)
    host.find(name)[0].write_text('{"version": 1, "ru')
    api.on(MAIN, bash("pnpm install"), bash("npm install a"), "Done.")
    screen = Screen(host, 200, 40, ALLOWED)
    screen.wait_for(f"{name}.damaged")
    screen.type("Install.")
    screen.wait_for("Done.")
    # The list of tools is only a short cut, so the rule outlasts damage to it.
    assert ran() == {"rules.json": ["pnpm install", "npm install a"], "rule-tools.json": ["pnpm install"]}[name]


@pytest.mark.parametrize("mode", ["acceptEdits", "auto"])
@pytest.mark.parametrize("action", ["remind", "ask"])
def test_a_rule_holds_in_a_mode_that_asks_less(host, api, mode, action):
    add_rule(host, "--action", action, tool="Edit", match="generated/")
    paths = [host.project / name for name in ("generated/api.ts", "api.ts")]
    api.on(MAIN, *(Tool("Write", {"file_path": str(path), "content": "x"}) for path in paths), "Done.")
    host.say("Write.", "--permission-mode", mode)
    assert [path.exists() for path in paths] == [False, True]
    assert WORDS in results(api)[0]
