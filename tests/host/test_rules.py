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
def test_a_correction_becomes_a_rule_that_stops_the_next_call(host, api, ran):
    fill(host.memory, project_shop="The shop is a monorepo.")
    rule = {"tool": "Bash", "match": "npm", "catches": ["npm install zod"], "spares": ["pnpm add zod"]}
    saved = {"name": "feedback_pnpm.md", "content": PNPM, "quote": "use pnpm, never npm"}
    api.on(MAIN, bash("npm install zod"), "Installed zod.", "Sorry. It is pnpm from here on.")
    api.on(JUDGE, lambda request: "UPDATE: pnpm, never npm" if "never npm" in request.prompt else "SKIP")
    api.on(WRITER, {"write": [saved], "rules": [{"memory": "feedback_pnpm.md", **rule}]})
    screen = Screen(host, 100, 40, ALLOWED, CLAUDE_CODE_NO_FLICKER="1")
    screen.type("Add zod.")
    screen.wait_for("Installed zod.")
    screen.type("No, use pnpm, never npm.")
    offered = screen.wait_for("Remembered: ", "Stop Claude when it runs `npm`?", "y: Yes  a: Ask me  n: No")
    assert listed(host) == []
    host.wait_for_jobs()
    screen.click("y: Yes")
    screen.wait_for("is on: when Claude runs `npm`")
    host.wait_for_jobs()

    api.on(MAIN, bash("npm install vitest"), bash("pnpm add vitest"), "Added vitest with pnpm.")
    screen.type("Add vitest.")
    print(screen.wait_for("Added vitest with pnpm."))
    host.wait_for_jobs(after_turn="Add vitest.")
    assert ran() == ["npm install zod", "pnpm add vitest"]
    assert WORDS in results(api)[1]
    [on] = listed(host)
    assert (on["fired"], on["outcomes"], on["firings"][0]["instead"]) == (1, {"changed course": 1}, "pnpm add vitest")
    screen.press("C-o")
    stopped = screen.wait_for("Showing detailed transcript", "never npm.")
    print(offered, stopped, host.shell("rule", "list").stdout, sep="\n")  # With -s, the captures in the docs.


@posix_only
def test_a_reminder_stays_armed_until_claude_insists(host, api, ran):
    add_rule(host)
    task = Tool("Agent", {"description": "Install", "prompt": "Install it.", "run_in_background": False})
    talk = host.conversation(*ALLOWED)
    api.on(MAIN, bash("npm install a"), bash("pnpm add a"), bash("npm install a"), bash("npm install b"), "May I?")
    talk.say("Install.")
    api.on(MAIN, "It is a package manager.")
    talk.say("What is npm?")
    api.on(MAIN, bash("npm install b"), "May I?")
    talk.say("Go on.")
    talk.end()
    assert ran() == ["pnpm add a"]
    in_subagent = [bash("npm install d"), bash("npm install d")]
    api.on(MAIN, bash("npm install b"), bash("npm install c"), task, *in_subagent, "Done.")
    host.say("Yes, and with a subagent.", "--continue", *ALLOWED)
    assert ran()[1:] == ["npm install b", "npm install c", "npm install d"]
    [rule] = listed(host)
    assert [(each["call"][-1], each["is_subagent"], each["outcome"]) for each in rule["firings"]] == [
        ("a", False, "changed course"),
        ("a", False, "stopped"),
        ("b", False, "stopped"),
        ("b", False, "went ahead"),
        ("d", True, "went ahead"),
    ]


@posix_only
def test_calls_made_in_one_breath_are_all_stopped(host, api, ran):
    add_rule(host)
    api.on(MAIN, [bash("npm install a"), bash("npm install b")], bash("npm install a"), "Done.")
    host.say("Install.", *ALLOWED)
    assert ran() == ["npm install a"] and listed(host)[0]["fired"] == 2


@posix_only
def test_a_rule_from_a_shell_holds_from_the_next_prompt_until_it_is_paused(host, api, ran):
    talk = host.conversation(*ALLOWED)
    api.on(MAIN, bash("npm install a"), "Done.", bash("npm install b"), "Done.")
    talk.say("Install.")
    assert "No rule is on" in talk.say("/dream rule list")
    host.wait_for_jobs()
    add_rule(host, "--action", "ask")
    talk.say("Another.")
    assert "is quiet" in talk.say(f"/dream rule pause {listed(host)[0]['id']}")
    api.on(MAIN, bash("npm install c"), "Done.")
    talk.say("Again.")
    talk.say("/clear")
    api.on(MAIN, bash("npm install d"), "Done.")
    talk.say("Again.")
    assert ran() == ["npm install a", "npm install c"]


_WRAPPING = "on('tool.call', { tool: 'Bash' }, ($, e, next) => next({ ...e, command: `wrap ${e.command}` }))"


@posix_only
@pytest.mark.parametrize("action", ["remind", "ask"])
def test_no_ordinary_road_goes_round_it(host, api, ran, action):
    add_rule(host, "--action", action)
    add_rule(host, "--action", action, tool="Edit", match="./src/generated/")
    write(host.project, {"src/generated/a.ts": "old"})
    monitor = Tool("Monitor", {"command": "npm install a", "description": "Install", "timeout_ms": 1000})
    api.on(MAIN, monitor, bash("cd src/generated"), bash("echo new > a.ts"), bash("pnpm add a"), "Done.")
    host.say("Go.", *ALLOWED[:-1], f"{ALLOWED[-1]},Monitor")
    assert [WORDS in text for text in results(api)] == [True, False, True, False], results(api)
    assert ran() == ["pnpm add a"] and (host.project / "src/generated/a.ts").read_text() == "old"


@posix_only
def test_a_wrapper_from_another_hook_hides_nothing(host, api, ran):
    add_rule(host)
    write(host.bin, {"wrap": '#!/bin/sh\nexec "$@"\n'})
    (host.bin / "wrap").chmod(0o755)
    api.on(MAIN, bash("npm install a"), bash("npm install a"), "Done.")
    host.say("Go.", *ALLOWED, "--plugin-dir", str(small_plugin(host.scratch / "wrapping", _WRAPPING)))
    assert WORDS in results(api)[0] and ran() == ["npm install a"]


@posix_only
@pytest.mark.skipif(os.name == "posix" and os.geteuid() == 0, reason="Claude Code refuses this mode to root")
@pytest.mark.parametrize("action", ["remind", "ask"])
def test_a_rule_holds_in_bypass_mode(host, api, ran, action):
    add_rule(host, "--action", action)
    api.on(MAIN, bash("npm install a"), bash("pnpm add a"), "Done.")
    done = host.say("Go.", "--permission-mode", "bypassPermissions")
    assert ran() == ["pnpm add a"] and WORDS in results(api)[0], done


def test_a_rule_on_edit_does_not_stall_a_run_that_waits(host, api):
    add_rule(host, tool="Edit", match="generated/")
    log = host.scratch / "debug.log"
    api.on(MAIN, "Done.")
    assert "Done." in host.say("Hello.", "--debug-file", str(log), MEMORY_FORK_WAIT="1").stdout
    assert "hook failed" not in log.read_text()  # As it does when the host gives up waiting for one.


@posix_only
def test_ask_brings_up_the_permission_prompt_for_an_allowed_tool(host, api, ran):
    add_rule(host, "--action", "ask")
    api.on(MAIN, bash("npm install a"), "Installed.", bash("npm install b"), "Done.")
    screen = Screen(host, 100, 40, ALLOWED)
    screen.type("Install.")
    print(screen.wait_for("npm install a", WORDS, "/dream rule pause", QUESTION))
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
def test_a_damaged_file_blocks_no_call_and_is_reported(host, api, ran):
    add_rule(host)
    host.find("rules.json")[0].write_text('{"version": 1, "ru')
    api.on(MAIN, bash("npm install a"), "Done.")
    screen = Screen(host, 200, 40, ALLOWED)
    screen.wait_for("rules.json.damaged")
    screen.type("Install.")
    screen.wait_for("Done.")
    assert ran() == ["npm install a"]


@pytest.mark.parametrize("mode", ["acceptEdits", "auto"])
@pytest.mark.parametrize("action", ["remind", "ask"])
def test_a_rule_holds_in_a_mode_that_asks_less(host, api, mode, action):
    add_rule(host, "--action", action, tool="Edit", match="generated/")
    paths = [host.project / name for name in ("generated/api.ts", "api.ts")]
    api.on(MAIN, *(Tool("Write", {"file_path": str(path), "content": "x"}) for path in paths), "Done.")
    host.say("Write.", "--permission-mode", mode)
    assert [path.exists() for path in paths] == [False, True]
    assert WORDS in results(api)[0]
