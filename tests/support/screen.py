"""The real screen: an interactive Claude Code in tmux, on a socket of its own."""

import json
import shlex
import shutil
import subprocess
import tempfile
import time

from tests.support.host import KEY


class Screen:
    def __init__(self, host, columns=120, rows=40, arguments=(), **env):
        self._directory = tempfile.mkdtemp(prefix="tmux-")  # A socket's path must be short.
        self._tmux = [shutil.which("tmux"), "-u", "-f", "/dev/null", "-S", f"{self._directory}/socket"]
        self._env = host.env | env
        known = host.home / ".claude.json"
        config = (json.loads(known.read_text()) if known.exists() else {}) | {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {str(host.project): {"hasTrustDialogAccepted": True}},
        }
        known.write_text(json.dumps(config))
        size = ["-x", str(columns), "-y", str(rows)]
        self._call("new-session", "-d", *size, "-c", str(host.project), shlex.join(host.command(*arguments)))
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

    def keys(self, *keys):
        for key in keys:
            self._call("send-keys", key)
            time.sleep(0.15)

    def click(self, text):
        """Press and release the left button on the last line that shows text, as a terminal reports it."""
        row, line = [each for each in enumerate(self.wait_for(text).splitlines(), 1) if text in each[1]][-1]
        place = f"\x1b[<0;{line.index(text) + 1};{row}"
        self.keys(f"{place}M", f"{place}m")

    def type(self, text):
        self._call("send-keys", "-l", text)
        self.wait_for(text[-20:])
        if text == "/dream":  # Typed before the plugin registered it, Enter would complete it to another command.
            self.wait_for("Tidy the memory folder")
            self.keys("Space")
        time.sleep(0.2)
        self.keys("Enter")

    def paste(self, text):
        self._call("set-buffer", text)
        self._call("paste-buffer", "-p")

    def wait_for(self, *texts, gone=False, seconds=30):
        deadline = time.monotonic() + seconds
        while True:
            shown = self.text
            if all((text in shown) != gone for text in texts):
                return shown
            assert time.monotonic() < deadline, f"waited for {texts} to {'go' if gone else 'show'}:\n{shown}"
            time.sleep(0.1)

    def kill(self):
        self._call("kill-server")
        shutil.rmtree(self._directory, ignore_errors=True)
