"""What becomes of a call that holds a rule's words, as the relay passes it on."""

import json
import subprocess
from pathlib import Path

import pytest

from memory_core.relay.messages import Watch
from tests.support.folders import write


def test_a_reminder_that_worked_stays_armed(user):
    user.add()
    after = user.stopped("npm install a")
    assert user.ruling("npm install b", event=after).decision == "deny"
    assert user.ruling("npm install a").decision == "deny"
    assert user.rules[0]["fired"] == 3


@pytest.mark.parametrize(("turns", "goes_through"), [(0, True), (1, True), (2, False)])
def test_the_stopped_call_goes_through_in_this_turn_or_the_next(user, turns, goes_through):
    user.add()
    again = {"command": "npm install zod", "description": "As the user asked"}
    assert (user.ruling(again, event=user.stopped() | {"turns_since": turns}) is None) == goes_through
    assert (user.ruling("npm install b") is None) == goes_through
    assert user.rules[0]["outcomes"] == ({"went ahead": 1} if goes_through else {})


def test_a_call_that_failed_for_another_reason_is_not_let_through(user):
    user.add()
    failed = {"id": "a", "tool": "Bash", "input": {"command": "npm install zod"}, "error": "ENOENT"}
    assert user.ruling(event={"just_failed": [failed]})


def test_insisting_quiets_the_rule_in_that_conversation_alone(user):
    user.add()
    assert user.ruling(event=user.stopped(agent="one")) is None
    assert user.ruling("npm install b", event={"agent": "one"}) is None
    assert user.ruling() and user.ruling(event={"agent": "two"}) and user.ruling(event={"agent": "one"}, session="b")


def test_a_reminder_gives_way_to_a_question_and_a_question_to_nothing(user):
    user.add()
    user.add("--action", "ask", match="npm")
    assert user.ruling(event=user.stopped()).decision == "ask"
    assert user.ruling(event=user.stopped()).decision == "ask"


def test_a_question_says_how_to_pause_its_rule_for_the_conversation(user):
    rule = user.add("--action", "ask")
    assert f"/dream rule pause {rule}" in user.ruling().reason
    assert "is quiet" in user.slash(f"rule pause {rule}").text and "is quiet" in user.slash("rule list").text
    assert user.ruling() is None and user.ruling(event={"agent": "one"}) is None
    assert user.ruling(session="another").decision == "ask"


def test_only_a_rule_that_is_on_is_paused_and_only_in_a_conversation(user):
    shown = user.shell("rule", "pause", user.add())
    assert shown.code == 2 and "/dream rule pause" in shown.text and user.ruling()
    assert "is not on" in user.slash(f"rule pause {user.offer()}").text


@pytest.mark.parametrize("tool", ["Monitor", "PowerShell"])
def test_a_rule_on_bash_holds_for_every_tool_that_runs_a_command(user, tool):
    user.add()
    assert user.ruling(tool=tool)
    assert user.rules[0]["firings"][0]["call"] == "npm install zod"


def test_a_wrapper_that_another_hook_put_there_hides_nothing(user):
    user.add()
    wrapped, written = "unheard-of --quiet npm install zod", {"as_written": {"command": "npm install zod"}}
    assert user.ruling(wrapped) is None
    assert user.ruling(wrapped, event=written)
    assert user.ruling(wrapped, event=user.stopped() | written) is None


def add_on_files(user, match, *flags, tool="Edit"):
    assert user.shell("rule", "add", "pnpm", "--tool", tool, "--match", match, *flags).code == 0


def writing(user, path, content="x"):
    return user.ruling({"file_path": str(Path(path).absolute()), "content": content}, tool="Write")


def test_a_path_starts_where_an_earlier_cd_led(user):
    add_on_files(user, "./src/generated/")
    assert user.ruling("sed -i 1d a.ts", event={"cwd": str(Path.cwd() / "src" / "generated")})
    assert user.ruling("sed -i 1d src/generated/a.ts", event={"cwd": str(Path.cwd() / "web")}) is None


def git(*words):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@a.test", *map(str, words)], check=True)


def test_it_holds_for_the_same_file_in_another_checkout(user, tmp_path):
    stranger = tmp_path / "stranger"
    for repository in (Path.cwd(), stranger):
        git("init", "-q", repository)
        git("-C", repository, "commit", "-q", "--allow-empty", "-m", repository.name)
    checkouts = [tmp_path / "worktree", Path.cwd() / ".claude" / "worktrees" / "a"]
    for checkout in checkouts:
        git("worktree", "add", "-q", "--detach", checkout)
    git("clone", "-q", ".", tmp_path / "clone")
    add_on_files(user, "./dist/")
    assert all(writing(user, checkout / "dist" / "a.js") for checkout in [*checkouts, tmp_path / "clone"])
    assert writing(user, checkouts[0] / "web" / "dist" / "a.js") is None
    assert writing(user, stranger / "dist" / "a.js") is None
    own = {"file_path": str(Path.cwd() / "dist" / "a.js"), "content": ""}
    assert user.ruling(own, tool="Write", event={"cwd": str(stranger)})


def test_a_write_that_keeps_what_the_file_had_adds_nothing(user):
    add_on_files(user, "*.{ts,ipynb}", "--with", "console.log")
    notebook = json.dumps({"cells": [{"id": "a", "source": ["console.log(1)"]}, {"id": "b", "source": []}]})
    write(Path.cwd(), {"a.ts": "console.log(1)\n", "a.ipynb": notebook})
    assert writing(user, "a.ts", "console.log(1)\nmore()\n") is None
    assert user.ruling("cat > a.ts <<E\nconsole.log(1)\nmore()\nE") is None
    assert writing(user, "a.ts", "console.log(1)\nconsole.log(2)\n") and writing(user, "b.ts", "console.log(1)")
    cell = {"notebook_path": "a.ipynb", "new_source": "console.log(1); more()"}
    assert [bool(user.ruling(cell | {"cell_id": id}, tool="NotebookEdit")) for id in "ab"] == [False, True]


@pytest.mark.parametrize(("files", "stopped"), [("existing", [True, False]), ("new", [False, True])])
def test_a_rule_may_be_about_existing_files_or_new_ones(user, files, stopped):
    add_on_files(user, "migrations/", "--files", files)
    write(Path.cwd(), {"migrations/1.sql": ""})
    assert [bool(writing(user, f"migrations/{number}.sql")) for number in (1, 2)] == stopped


def test_a_rule_may_be_about_several_tools_of_a_server(user):
    add_on_files(user, "*", tool="mcp__mail__send_*")
    assert [bool(user.ruling({}, tool=f"mcp__mail__{name}")) for name in ("send_draft", "list")] == [True, False]


def test_the_relay_is_told_which_files_would_show_a_new_rule(user):
    [before] = user.send({"kind": "rules-changed"}).messages
    user.add()
    assert any(Path(file).exists() and Path(file).stat().st_mtime * 1000 > before.as_of_ms for file in before.files)
    [after] = user.send({"kind": "rules-changed"}).messages
    assert isinstance(after, Watch) and after.sieves and not before.sieves
