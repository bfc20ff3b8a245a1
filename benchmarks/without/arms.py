"""One project in the real Claude Code: with its built-in memory, with the plugin, and with the plugin afterwards."""

import os
import shutil
import time
from collections import Counter, defaultdict
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from benchmarks.desk import Desk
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


@dataclass
class Result:
    # What memory had cost when the bug reports came, by whom the request was for.
    requests: Counter
    tokens: Counter
    memories: int
    # By task, and then by padding: what Claude had before it at its first edit, and the label of that.
    contexts: dict = field(default_factory=dict)
    labels: dict = field(default_factory=dict)


def without_the_plugin(project, folder):
    """Both arms have the same chats, so they share them."""
    with _player(project, folder, plugin=None) as player:
        for chat in project.chats:
            # As from an editor, since the plugin takes a transcript of `claude -p` for a program's.
            talk = player.host.conversation(*_ALLOWED, CLAUDE_CODE_ENTRYPOINT="claude-jetbrains")
            for typed, answer in chat:
                player.chat(answer)
                assert talk.say(typed) == answer
            talk.end()
        built_in = _bug_reports(project, player)
        player.host.plugin = ROOT
        player.host.say("/dream")
        return {BUILT_IN: built_in, AFTERWARDS: _bug_reports(project, player)}


def with_the_plugin(project, folder):
    """Claude is told that saving is done for it, so in the chats it only gives the task's answers."""
    with _player(project, folder, plugin=ROOT) as player:
        for chat in project.chats:
            talk = player.host.conversation(*_ALLOWED, MEMORY_FORK_WAIT="1")
            for typed, answer in chat:
                player.api.on(MAIN, answer)
                assert talk.say(typed) == answer
            talk.end()
        return {PLUGIN: _bug_reports(project, player)}


@contextmanager
def _player(project, folder, plugin):
    # Replies name files by their paths, so a second run needs the same ones.
    name = f"{project.name}-{int(plugin is not None)}"
    scratch = folder / "homes" / name
    shutil.rmtree(scratch, ignore_errors=True)
    with closing(StandIn()) as api, closing(Host(scratch, api, plugin)) as host:
        host.env["API_TIMEOUT_MS"] = "1800000"
        _make_repository(project, host.project)
        yield Player(Desk(folder), name, api, host)


def _make_repository(project, root):
    """The tasks come without their code, and the code never shows the rule."""
    git(root, "init", "-q")
    code = defaultdict(str)
    for task in project.tasks:
        code[task.module] += f"def {task.function}(*values):\n    return values[0]\n\n\n"
    write(root, code)
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start")


def _bug_reports(project, player):
    memories = [path for path in player.host.memory.glob("*.md") if not path.name.startswith("MEMORY")]
    result = Result(player.requests.copy(), player.tokens.copy(), len(memories))
    for task in project.tasks:
        with _put_back(player.host):
            rounds = player.fix(player.host.project / task.module)
            contexts = {AS_LEFT: _send(task, player)}
        for padding in (OLDER, NEWER):
            with _put_back(player.host):
                _pad(player.host.memory, padding)
                player.fix_again(rounds)
                contexts[padding] = _send(task, player)
        result.contexts[task.id] = contexts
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
