"""Installing, first use, hosts and Pythons that will not do, updating and uninstalling."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import tools
from tests.support.api import JUDGE, MAIN, PATIENCE, PLAN, WRITER
from tests.support.folders import EXAMPLE_SUMMARY, fill, memory, repository, write
from tests.support.host import INSTALL_ENVIRONMENT, eventually, plugin_copy
from tests.support.screen import Screen

pytestmark = pytest.mark.skipif(os.name == "nt", reason="these stand shell scripts in for programs")

BARE_PYTHON = Path(sys.base_prefix) / "bin" / "python3"
WAIT = {"MEMORY_FORK_WAIT": "1"}
SECTION = "Memory is written for you"
REMOVE_B = {"removed": [{"file": "b.md"}]}


@pytest.fixture
def python():
    """These start every job as a user's machine does."""
    return sys.executable


def script(host, name, text):
    (write(host.bin, {name: f"#!/bin/sh\n{text}\n"}) / name).chmod(0o755)


@pytest.fixture
def bare(host):
    """A machine with no Python on PATH and no environment."""
    del host.env["DREAM_PASS_PYTHON"]
    host.env |= INSTALL_ENVIRONMENT
    fill(host.memory, a="Alpha.", b="Beta.")
    return host


@pytest.fixture
def with_python(bare):
    (bare.bin / "python3").symlink_to(BARE_PYTHON)
    return bare


def environments(host):
    return host.find("env-*")


@pytest.mark.skipif(tools.IS_OLDEST, reason="its types lack the list of messages, which the relay can do without")
@pytest.mark.parametrize("flags", [[], ["--profile", "directory"]])
def test_the_plugin_validates(host, flags):
    done = host.run([host.program, "plugin", "validate", "--strict", *flags, host.plugin])
    assert done.returncode == 0, done.stdout


def test_the_relays_buttons(host):
    done = host.run([host.program, "plugin", "test", host.plugin])
    assert done.returncode == 0 and " 0 fail" in done.stdout + done.stderr, done.stdout + done.stderr


def test_install_use_update_and_uninstall(with_python, api):
    host, clone = with_python, plugin_copy(with_python.scratch / "clone")
    host.plugin = None
    host.settings(theme="dark")
    write(host.project, {"pydantic.py": "raise SystemExit('the project ran')", "json.py": "raise SystemExit(1)"})
    write(host.project, {".claude/settings.json": json.dumps({"env": {"PIP_NO_INDEX": "1"}})})

    def manage(*words):
        done = host.run([host.program, "plugin", *words])
        assert done.returncode == 0, done

    manage("install", "dream-pass", "--marketplace", clone)
    api.on(PLAN, REMOVE_B)
    assert "1 removed" in host.say("/dream").stdout
    [environment] = environments(host)
    assert "plugins" in environment.parts

    manifest = clone / ".claude-plugin" / "plugin.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": "99.0.0"}))
    manage("marketplace", "update", "dream-pass")
    manage("update", "dream-pass@dream-pass")
    assert "1 restored" in host.say("/dream undo").stdout and environments(host) == [environment]

    host.say("/dream-pass:doctor")
    assert f"ok   Environment {environment}" in api.seen(MAIN)[-1].everything

    manage("uninstall", "dream-pass")
    manage("marketplace", "remove", "dream-pass")
    host.say("Hello", **WAIT)
    assert "(b.md)" in api.seen(MAIN)[-1].everything and SECTION not in api.seen(MAIN)[-1].system
    settings = json.loads((host.home / ".claude" / "settings.json").read_text())
    assert {key: value for key, value in settings.items() if value} == {"theme": "dark"} and environments(host) == []


def test_first_use_says_so_holds_up_no_turn_and_then_saves(with_python, api):
    host, go = with_python, with_python.scratch / "go"
    script(host, "uv", f'while [ ! -e "{go}" ]; do sleep 0.1; done; exec "{tools.program("uv")}" "$@"')
    api.on(WRITER, {"write": [{"name": "port.md", "content": memory("port", "8443")}]})
    screen = Screen(host)
    screen.wait_for("setting up its Python environment")

    screen.type("Remember this: the port.")
    screen.wait_for("Done.")
    assert SECTION not in api.seen(MAIN)[0].system and environments(host) == []

    go.touch()
    screen.wait_for("Remembered: About port", seconds=5 * PATIENCE)
    screen.wait_for("setting up", gone=True)
    screen.type("Second turn")
    eventually(lambda: api.seen(JUDGE))
    assert SECTION in api.seen(MAIN)[-1].everything and len(environments(host)) == 1


def test_the_demo_sets_itself_up_safely_twice_at_once(with_python):
    command = ["python3", with_python.plugin / "hooks" / "run.py", "demo"]
    both = [subprocess.Popen(command, env=with_python.env, stdout=subprocess.PIPE, encoding="utf-8") for _ in range(2)]
    assert [EXAMPLE_SUMMARY in each.communicate()[0] for each in both] == [True, True]
    assert len(environments(with_python)) == 1


def test_uv_alone_will_do(bare):
    (bare.bin / "uv").symlink_to(tools.program("uv"))
    assert "No findings" in bare.say("/dream check", UV_PYTHON_SEARCH_PATH=str(BARE_PYTHON.parent)).stdout


def test_the_markdown_doctor_works_with_any_python_or_none(bare, api):
    bare.say("/dream-pass:doctor")
    assert "FIX  No Python" in api.seen(MAIN)[-1].everything
    (bare.bin / "python").symlink_to(BARE_PYTHON)
    bare.say("/dream-pass:doctor", DREAM_PASS_PYTHON=sys.executable)
    assert "ok   No lock is held" in api.seen(MAIN)[-1].everything


def test_a_python_that_exits_at_once_is_passed_over(bare):
    script(bare, "python3", "exit 49")
    script(bare, "python", f'DREAM_PASS_PYTHON="{sys.executable}" exec "{sys.executable}" "$@"')
    assert "No findings" in bare.say("/dream check").stdout


def test_with_no_python_it_says_so_once_and_claude_works_as_before(bare, api):
    done = bare.say("/dream")
    assert done.returncode == 1 and "Install Python 3.11 or later, or uv" in done.stdout
    screen = Screen(bare)
    screen.wait_for("found no Python")
    for number in (1, 2, 3):  # By the third answer, whatever followed the first two has been drawn.
        api.on(MAIN, f"Answer {number}.")
        screen.type(f"Question {number}")
        screen.wait_for(f"Answer {number}.")
    assert screen.text.count("found no Python") == 1 and SECTION not in api.seen(MAIN)[-1].system


def test_a_failed_install_says_what_to_do(with_python, api):
    done = with_python.say("/dream", PIP_NO_INDEX="1")
    assert done.returncode == 1 and "Check your network or package index" in done.stdout
    assert with_python.say("Hello", PIP_NO_INDEX="1", **WAIT).stdout == "Done.\n"
    assert SECTION not in api.seen(MAIN)[0].system and environments(with_python) == []


def test_claude_is_released_when_python_goes_missing(host, api):
    shutil.copytree(host.plugin, host.scratch / "plugin")
    host.plugin = host.scratch / "plugin"
    talk = host.conversation(**WAIT)
    talk.say("One.")
    (host.plugin / "hooks" / "run.py").unlink()
    talk.say("Two.")
    talk.say("Three.")
    assert "save memory by yourself" in api.seen(MAIN)[-1].everything


def test_an_old_python_is_told_what_to_install(with_python):
    for name in ("run.py", "environment.py", "installers.py"):
        ast.parse((with_python.plugin / "hooks" / name).read_text("utf-8"), feature_version=(3, 9))
    pretend = "import runpy, sys; sys.version_info = (3, 9, 6); runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    done = with_python.run(["python3", "-c", pretend, with_python.plugin / "hooks" / "run.py", "demo"])
    assert done.returncode == 1 and "needs Python 3.11 or later, and found 3.9" in done.stderr


def test_the_oldest_host_dreams_and_saves(host, api):
    host.program = tools.claude("claude-code-oldest")
    fill(host.memory, a="Alpha.", b="Beta.")
    api.on(PLAN, REMOVE_B)
    api.on(JUDGE, "UPDATE: the port")
    api.on(WRITER, {"write": [{"name": "port.md", "content": memory("port", "8443")}]})
    assert "1 removed" in host.say("/dream").stdout
    host.say("The port is 8443.", **WAIT)
    assert (host.memory / "port.md").exists() and SECTION in api.seen(MAIN)[0].system
    screen = Screen(host)
    screen.type("/dream")
    screen.wait_for("Dream: ")
    screen.type("/dream show")
    screen.wait_for("b.md", "History")


def test_an_older_host_is_asked_to_update_and_works_as_before(host, api):
    host.program = tools.claude("claude-code-too-old")
    assert "Please update" in host.say("/dream").stdout
    assert host.say("Hello", **WAIT).stdout == "Done.\n" and api.ours == []
    assert Screen(host).wait_for("Please update").count("Please update") == 1


def test_a_host_that_refuses_the_relay_works_as_before_and_the_doctor_asks_it_to_update(bare, api):
    """A host that lacks one of the relay's events runs none of the relay, so only the Markdown command can speak."""
    bare.program = tools.claude("claude-code-too-old-to-load")
    (bare.bin / "python3").symlink_to(BARE_PYTHON)
    said = bare.say("Hello", **WAIT)
    assert said.stdout == "Done.\n" and "hooks module did not load" in said.stderr and api.ours == []
    bare.say("/dream-pass:doctor", DREAM_PASS_PYTHON=sys.executable)
    assert "2.1.307 is older than 2.1.337. Please update" in api.seen(MAIN)[-1].everything


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_install_works_outside_the_checkout(host, source):
    clone = repository(plugin_copy(host.scratch / "clone"))
    wanted = f"git+{clone.as_uri()}"
    pip = [sys.executable, "-m", "pip", "--python", "env", "install", "--no-compile"]
    if source == "wheel":
        pip = [tools.program("uv"), "pip", "install", "--python", "env"]
        host.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", clone])
        [wanted] = (host.project / "dist").glob("*.whl")
    host.run([BARE_PYTHON, "-m", "venv", "--without-pip", "env"])
    installed = host.run([*pip, "--quiet", wanted], **INSTALL_ENVIRONMENT)
    assert installed.returncode == 0, installed.stderr
    shutil.rmtree(clone)
    assert EXAMPLE_SUMMARY in host.run([host.project / "env" / "bin" / "dream-pass", "demo"]).stdout
