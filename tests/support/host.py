"""The real Claude Code, with a scratch home and an environment built from nothing."""

import fnmatch
import json
import os
import queue
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil

from memory_core.claude.locate import slug
from tests.support.api import PATIENCE
from tests.support.tools import ROOT, claude

KEY = "sk-dummy-0000000000000000000000"
# What this machine needs to reach its package index. Only the tests that install something get them.
_FOR_INSTALLS = ("SSL_CERT_FILE", "SSL_CERT_DIR", "PIP_CERT", "REQUESTS_CA_BUNDLE", "PIP_INDEX_URL", "UV_DEFAULT_INDEX")
INSTALL_ENVIRONMENT = {name: os.environ[name] for name in _FOR_INSTALLS if name in os.environ}


def eventually(look, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def plugin_copy(target, *, with_bytecode=False):
    """The files that a clone would have."""
    never = (".git", ".venv", ".*_cache", ".hypothesis", "types", "benchmarks", "dist")
    ignored = shutil.ignore_patterns(*never, *([] if with_bytecode else ["__pycache__"]))
    return Path(shutil.copytree(ROOT, target, ignore=ignored))


class Host:
    def __init__(self, scratch, api, plugin=ROOT, python=sys.executable):
        self.scratch = scratch.resolve()
        self.home, self.project, self.bin = (self.scratch / name for name in ("home", "project", "bin"))
        for directory in (self.home / ".claude", self.project, self.bin, self.scratch / "tmp"):
            directory.mkdir(parents=True, exist_ok=True)
        self.program = claude()
        self.plugin, self.python = plugin, python
        self.launcher = (plugin or ROOT) / "hooks" / "run.py"
        self.started = []
        self.env = {
            "PATH": self._path(),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "HOME": str(self.home),
            "TMPDIR": str(self.scratch / "tmp"),
            "CLAUDE_CODE_TMPDIR": str(self.scratch / "tmp"),
            "ANTHROPIC_BASE_URL": api.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "DREAM_PASS_PYTHON": python,
        }
        if os.name == "nt":
            self.env |= {
                "SYSTEMROOT": os.environ["SYSTEMROOT"],
                "USERPROFILE": str(self.home),
                "TEMP": self.env["TMPDIR"],
            }

    def _path(self):
        """A few programs by name, so that no `claude` of this machine's can be found."""
        for name in ("git", "sh", "bash", "env", "cat", "uname", "ls", "sleep"):
            if (found := shutil.which(name)) and os.name == "posix":
                (self.bin / name).symlink_to(found)
        return str(self.bin)

    @property
    def memory(self):
        return self.memory_of(self.project)

    def memory_of(self, root):
        return self.home / ".claude" / "projects" / slug(root) / "memory"

    def settings(self, **values):
        (self.home / ".claude" / "settings.json").write_text(json.dumps(values))

    def options(self, **values):
        self.settings(pluginConfigs={"dream-pass": {"options": values}})

    def command(self, *arguments):
        return [str(self.program), *(["--plugin-dir", str(self.plugin)] if self.plugin else []), *arguments]

    def run(self, argv, cwd=None, **env):
        return subprocess.run(
            [str(word) for word in argv],
            cwd=cwd or self.project,
            env=self.env | env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=5 * PATIENCE,
        )

    def say(self, prompt, *arguments, cwd=None, **env):
        """One `claude -p`."""
        return self.run(self.command("-p", prompt, *arguments), cwd, **env)

    def shell(self, *arguments, cwd=None, **env):
        """`dream-pass`, in the same home."""
        return self.run([sys.executable, self.launcher, *arguments], cwd, **env)

    def conversation(self, *arguments, cwd=None, **env):
        flags = ["-p", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"]
        conversation = Conversation(self.command(*flags, *arguments), cwd or self.project, self.env | env)
        self.started.append(conversation)
        return conversation

    def workers(self):
        """The plugin's Python processes that run in this home."""
        found = []
        for process in psutil.process_iter(["cmdline"]):
            try:
                if (process.info["cmdline"] or [""])[-1] == "relay" and process.environ().get("HOME") == str(self.home):
                    found.append(process)
            except psutil.Error:
                continue
        return found

    def find(self, pattern):
        """By name, anywhere in the home. Unlike `rglob`, it passes over a directory that is removed under it."""
        return sorted(
            Path(parent, name)
            for parent, directories, files in os.walk(self.home)
            for name in fnmatch.filter(directories + files, pattern)
        )

    def has_recorded(self, text, pattern="*-turns.json"):
        return any(text in path.read_text("utf-8") for path in self.find(pattern))

    def wait_for_jobs(self, after_turn=None):
        """Wait for the jobs that have started to end.

        A turn's job starts some time after its answer shows, so to wait for that one too, give what was typed.
        """
        if after_turn:
            eventually(lambda: self.has_recorded(after_turn))
        eventually(lambda: not self.workers())

    def idle(self):
        """For the benchmarks, which have the cores to themselves. On busy ones a job can start after the pause."""
        eventually(lambda: not self.workers() and not time.sleep(0.4) and not self.workers())

    def close(self):
        for each in self.started:
            each.kill()


class Conversation:
    """Several turns in one headless Claude Code."""

    def __init__(self, argv, cwd, env):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(argv, cwd=cwd, env=env, encoding="utf-8", **pipes)
        self._results = queue.Queue()
        # What an app or an editor would show of the plugin's log lines.
        self.logged = []
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        with self.process.stdout as lines:
            for event in map(json.loads, lines):
                if event["type"] == "result":
                    self._results.put(event)
                elif event.get("subtype") == "ui_log":
                    self.logged.append(event["text"])

    def control(self, subtype, **fields):
        self.write({"type": "control_request", "request_id": subtype, "request": {"subtype": subtype, **fields}})

    def wait_for_log(self, text):
        eventually(lambda: any(text in line for line in self.logged))

    def send(self, text):
        self.write({"type": "user", "message": {"role": "user", "content": text}})

    def write(self, message):
        self.process.stdin.write(json.dumps(message) + "\n")
        self.process.stdin.flush()

    def result(self):
        return self._results.get(timeout=2 * PATIENCE).get("result", "")

    def say(self, text):
        self.send(text)
        return self.result()

    def end(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE)

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
