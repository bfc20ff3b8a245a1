"""`hooks/run.py` on Windows, from a bare Python. `tests/wine` runs these under Wine."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from memory_core.relay.jobs import PROTOCOL
from tests.support.folders import EXAMPLE_SUMMARY, fill
from tests.support.tools import ROOT

pytestmark = pytest.mark.skipif(os.name != "nt", reason="the launcher's other tests cover POSIX")

LAUNCHER = [Path(sys.base_prefix) / "python.exe", "-I", "-S", ROOT / "hooks" / "run.py"]


@pytest.fixture(autouse=True)
def data(tmp_path_factory, monkeypatch, home):
    """One environment for all of these, in a directory with a space and an accent in its name."""
    directory = tmp_path_factory.getbasetemp() / "plugin donnée"
    monkeypatch.setenv("CLAUDE_PLUGIN_DATA", str(directory))
    return directory


def launch(*words):
    return subprocess.run([*LAUNCHER, *words], input="", capture_output=True, encoding="utf-8", errors="replace")


def test_the_demo_builds_its_environment_and_runs():
    done = launch("demo")
    assert done.returncode == 0 and EXAMPLE_SUMMARY in done.stdout, done


def test_exit_codes_and_other_scripts_come_through(folder):
    fill(folder, 发布="Выпуск по пятницам.")
    assert "Выпуск по пятницам." in launch("search", "пятницам", folder).stdout
    assert launch("why", "nothing.md", folder).returncode == 2


def test_the_relay_is_served_a_job(tmp_path):
    facts = {"session": "s", "launched_in": str(tmp_path), "version": "9", "is_interactive": False}
    event = {"kind": "command", "name": "dream", "arguments": "where"}
    job = {"protocol": PROTOCOL, "event": event, "facts": facts, "options": {}}
    heard = {}
    with subprocess.Popen([*LAUNCHER, "relay"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        print(json.dumps(job), file=child.stdin, flush=True)
        for message in map(json.loads, child.stdout):
            heard[message["type"]] = message
            if message["type"] == "may-write":
                print("{}", file=child.stdin, flush=True)
    assert "memory" in heard["result"]["text"] and "env-" in heard["alive"]["python"]


def test_it_rebuilds_when_its_python_has_gone(data, folder):
    launch("where", folder)
    [home] = data.glob("env-*")
    for name in ("pyvenv.cfg", "works-with.json"):
        text = (home / name).read_text("utf-8")
        (home / name).write_text(text.replace(f"\\{Path(sys.base_prefix).name}", "\\uninstalled"), "utf-8")

    done = launch("where", folder)

    assert done.returncode == 0 and "rebuilding" in done.stderr, done
