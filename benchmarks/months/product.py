"""A copy of dream-pass, driven through its command line, so that any release can be scored."""

import json
import os
import subprocess
import sys
from datetime import timedelta

from benchmarks.months.cases import HERE, TODAY, noon, set_day
from tests.support.tools import ROOT


class Product:
    def __init__(self, plugin, scratch, api_variables, model, today=TODAY):
        self.folder = scratch / "memory"
        self._project = scratch / "project"
        self._model = model
        self._clock = noon(today)
        self.is_release = plugin != ROOT
        self.has_more_to_read = True
        home = dict.fromkeys(["HOME", "USERPROFILE", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(scratch / "home"))
        self._variables = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        self._variables |= home | api_variables
        self._variables |= {
            "TZ": "UTC",
            "PYTHONPATH": str(plugin),
            "PYTHONDONTWRITEBYTECODE": "1",
            "DREAM_PASS_TRANSCRIPTS_DIR": str(scratch / "transcripts"),
        }

    def dream(self, *, is_deep):
        """The run, as `log --json` gives it."""
        printed = self._run("run", "--model", self._model, *["--deep"] * is_deep)
        self.has_more_to_read = "still unread" in printed
        runs = self._json("log", "--brief", "--limit", "0")["runs"]
        return max(runs, key=lambda run: run["at"])

    def has_read_everything(self):
        """Some memories may still be due to be checked against the code. Release 0.1.0 does not count."""
        return not self._json("check").get("unread")

    def findings(self):
        return self._json("check")["findings"]

    def accept_all(self):
        self._run("review", "--accept", "all")

    def texts(self):
        """The folder as Claude would find it. The archive is no part of that."""
        paths = [path for path in sorted(self.folder.rglob("*.md")) if ".dream-backup" not in path.parts]
        return {path.relative_to(self.folder).as_posix(): path.read_text("utf-8-sig") for path in paths}

    def _json(self, *words):
        return json.loads(self._run(*words, "--json"))

    def _run(self, *words):
        self._clock += timedelta(minutes=1)
        command = [sys.executable, "-P", HERE / "on_the_day.py", self._clock.isoformat(), *words, self.folder]
        done = subprocess.run(
            command, cwd=self._project, env=self._variables, stdin=subprocess.DEVNULL, capture_output=True
        )
        if b"Traceback" in done.stderr:
            raise RuntimeError(done.stderr.decode())
        for name in self.texts():
            if (self.folder / name).stat().st_mtime > self._clock.timestamp():
                set_day(self.folder / name, self._clock.date())
        return done.stdout.decode()
