"""One task in the real Claude Code: with its built-in memory, with the plugin, and with the plugin only afterwards."""

import os
import shutil
import time
from contextlib import closing, contextmanager
from dataclasses import asdict

from benchmarks.without.desk import Desk
from benchmarks.without.playing import Player
from tests.support.api import MAIN, StandIn
from tests.support.folders import git, memory, write
from tests.support.host import Host
from tests.support.tools import ROOT

BUILT_IN, PLUGIN, AFTERWARDS = "built-in", "plugin", "plugin afterwards"
AS_LEFT, OLDER, NEWER = "as left", "padded with older", "padded with newer"
PADDING = "padding_"
# Claude Code loads 200 lines of the index.
_PADS = 250
_MONTH = 30 * 86_400
_ALLOWED = ("--allowedTools", "Read,Write,Edit")


def without_the_plugin(task, folder):
    """Both arms have the same chats, so they share them."""
    with _player(task, folder, BUILT_IN, plugin=None) as player:
        for chat in task.chats:
            talk = player.host.conversation(*_ALLOWED)
            for typed, answer in chat:
                player.chat(answer)
                talk.say(typed)
            talk.end()
        with _put_back(player.host):
            built_in = _bug_report(task, player)
        player.host.plugin = ROOT
        player.desk = Desk(folder, f"{task.id} {AFTERWARDS}")
        player.host.say("/dream")
        return {BUILT_IN: built_in, AFTERWARDS: _bug_report(task, player)}


def with_the_plugin(task, folder):
    """Claude is told that saving is done for it, so in the chats it only gives the task's answers."""
    with _player(task, folder, PLUGIN, plugin=ROOT) as player:
        for chat in task.chats:
            talk = player.host.conversation(*_ALLOWED, MEMORY_FORK_WAIT="1")
            for typed, answer in chat:
                player.api.on(MAIN, answer)
                talk.say(typed)
            talk.end()
        return {PLUGIN: _bug_report(task, player)}


@contextmanager
def _player(task, folder, arm, plugin):
    # Replies name files by their paths, so a second run needs the same ones.
    scratch = folder / "homes" / f"{task.id}-{int(plugin is not None)}"
    shutil.rmtree(scratch, ignore_errors=True)
    with closing(StandIn()) as api, closing(Host(scratch, api, plugin)) as host:
        host.env["API_TIMEOUT_MS"] = "1800000"
        _project(task, host.project)
        player = Player(Desk(folder, f"{task.id} {arm}"), api, host)
        player.answer_the_plugin()
        yield player


def _project(task, root):
    """The tasks come without their code, and the code never shows the rule."""
    imported = task.module.removesuffix(".py").replace("/", ".")
    code = f"def {task.function}(*values):\n    return values[0]\n"
    test = f"from {imported} import {task.function}\n\n\ndef test_regression():\n    assert False, 'See the report.'\n"
    git(root, "init", "-q")
    write(root, {task.module: code, "tests/test_regression.py": test})
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start")


def _bug_report(task, player):
    """What is in Claude's context before its first edit, and what memory had cost until the report came."""
    result = {"inside": asdict(player.inside), "beside": asdict(player.beside), "contexts": {}}
    with _put_back(player.host):
        rounds = player.fix()
        result["contexts"][AS_LEFT] = _send(task, player)
    for padding in (OLDER, NEWER):
        with _put_back(player.host):
            _pad(player.host.memory, padding)
            player.fix_again(rounds)
            result["contexts"][padding] = _send(task, player)
    return result


def _send(task, player):
    # The judge is not asked about this turn, since the measurement ends inside it.
    player.host.say(task.bug_report, *_ALLOWED, MEMORY_FORK="0")
    player.host.wait_for_jobs()
    return player.api.seen(MAIN)[-1].everything


def _pad(folder, padding):
    """Claude and the plugin both add to the end of the index, so older entries stand above the task's."""
    names = [f"{PADDING}{number}" for number in range(_PADS)]
    write(folder, {f"{name}.md": memory(name, f"Service {name} has a queue of its own.") for name in names})
    index = folder / "MEMORY.md"
    index.touch()
    own = index.read_text("utf-8").splitlines()
    pads = [f"- [{name}]({name}.md) — Service {name} has a queue of its own" for name in names]
    lines = own + pads
    if padding == OLDER:
        lines = pads + own
        for name in names:
            os.utime(folder / f"{name}.md", (time.time() - _MONTH,) * 2)
    index.write_text("\n".join(lines) + "\n", "utf-8")


@contextmanager
def _put_back(host):
    copy = host.scratch / f"home-{time.monotonic_ns()}"
    shutil.copytree(host.home, copy, symlinks=True)
    yield
    shutil.rmtree(host.home)
    copy.rename(host.home)
