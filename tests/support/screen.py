"""The real screen: an interactive Claude Code in tmux, on a socket of its own."""

import json
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress

import psutil

from tests.support.api import PATIENCE
from tests.support.host import KEY, eventually

# Reverse video marks the button that has the focus. The prompt's cursor is reversed too, but is one character.
_FOCUSED = re.compile(r"\x1b\[(?:\d;)*7m([^\x1b\n]{2,})")
_COLOUR = re.compile(r"\x1b\[[349]\d[\d;]*m")
_DESCRIPTIONS = {"/dream": "Tidy the memory folder", "/memory-fork": "Show this conversation"}


class Screen:
    def __init__(self, host, columns=120, rows=40, arguments=(), **env):
        self._directory = tempfile.mkdtemp(prefix="tmux-")  # A socket's path must be short.
        self._tmux = [shutil.which("tmux"), "-u", "-f", "/dev/null", "-S", f"{self._directory}/socket"]
        self._env = host.env | env
        self._host = host
        known = host.home / ".claude.json"
        config = (json.loads(known.read_text()) if known.exists() else {}) | {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(host.project): {"hasTrustDialogAccepted": True}},
        }
        known.write_text(json.dumps(config))
        size = ["-x", str(columns), "-y", str(rows)]
        command = f"exec {shlex.join(host.command(*arguments))}"
        pid = self._call("new-session", "-d", "-P", "-F", "#{pane_pid}", *size, "-c", str(host.project), command)
        self._process = psutil.Process(int(pid))
        host.started.append(self)
        self.wait_for("❯")

    def _call(self, *arguments):
        return subprocess.run([*self._tmux, *arguments], env=self._env, capture_output=True, encoding="utf-8").stdout

    @property
    def text(self):
        return self._call("capture-pane", "-p")

    @property
    def coloured(self):
        return self._call("capture-pane", "-p", "-e")

    @property
    def prompt(self):
        """The line that is being typed on, as against earlier prompts that still show."""
        row, *lines = self._call("display-message", "-p", "#{cursor_y}", ";", "capture-pane", "-p").split("\n")
        return lines[int(row)]

    @property
    def focused(self):
        return _FOCUSED.findall(_COLOUR.sub("", self.coloured))

    def focus_the_band(self):
        self._host.wait_for_jobs()
        self._call("send-keys", "C-x", "Tab")  # Together, since the host gives up on a chord that is slow.

    def press(self, key, on=None):
        """For the first key in a band or a pane, name the button that takes the focus: it is drawn before it does."""
        self._host.wait_for_jobs()
        if on:
            self._until(lambda: any(on in label for label in self.focused), f"the focus on {on}")
        self._call("send-keys", key)

    def click(self, text):
        """Press and release the left button on the last line that shows text, as a terminal reports it."""
        self.wait_for("/effort", gone=True)  # The rows above this hint move down when it times out.
        row, line = [each for each in enumerate(self.wait_for(text).splitlines(), 1) if text in each[1]][-1]
        place = f"\x1b[<0;{line.index(text) + 1};{row}"
        self._call("send-keys", "-l", f"{place}M{place}m")

    def type(self, text):
        """Enter follows the echo, since one that is read together with the text counts as part of a paste."""
        self._call("send-keys", "-l", text)
        self._until(lambda: text[-20:] in self.prompt, f"{text!r} at the prompt")
        if text in _DESCRIPTIONS:  # Typed before the plugin registered it, Enter would complete it to another command.
            self.wait_for(_DESCRIPTIONS[text])
            self._call("send-keys", "Space")
            self.wait_for(_DESCRIPTIONS[text], gone=True)
        self._call("send-keys", "Enter")

    def keys(self, *keys):
        """Unlike `press`, at once, whatever jobs are running."""
        self._call("send-keys", *keys)

    def press_until(self, key, text, gone=False):
        """A dialog ignores keys for a moment after it opens, so a key that changes nothing is pressed again."""

        def look():
            if (text in self.text) != gone:
                return True
            self.keys(key)
            with suppress(AssertionError):
                self._until(lambda: (text in self.text) != gone, text, seconds=2)
            return False

        self._until(look, f"{key} to lead to {text!r}")

    def paste(self, text):
        pasted = self._host.scratch / "pasted"  # tmux takes only a short text as an argument.
        pasted.write_text(text, "utf-8")
        self._call("load-buffer", str(pasted))
        self._call("paste-buffer", "-p")

    def wait_for(self, *texts, gone=False, seconds=PATIENCE):
        def look():
            shown = self.text
            return all((text in shown) != gone for text in texts) and shown

        return self._until(look, f"{texts} to {'go' if gone else 'show'}", seconds)

    def _until(self, look, what, seconds=PATIENCE):
        deadline = time.monotonic() + seconds
        while not (found := look()):
            assert time.monotonic() < deadline, f"waited for {what}:\n{self.text}"
            time.sleep(0.1)
        return found

    def kill(self):
        """The host writes its settings and its transcript on its way out, so wait until it has gone."""
        self._call("kill-server")
        eventually(self._has_exited)
        shutil.rmtree(self._directory, ignore_errors=True)

    def _has_exited(self):
        with suppress(psutil.NoSuchProcess):
            return not self._process.is_running() or self._process.status() == psutil.STATUS_ZOMBIE
        return True
