"""A case: a folder that grew over months, with its repository, its transcripts and its labels."""

import os
import shutil
import tomllib
from datetime import UTC, date, datetime, time
from functools import cached_property
from pathlib import Path
from unittest import mock

from benchmarks.cases import Directory
from tests.support.folders import git, transcript, typed_row, write

HERE = Path(__file__).parent
TODAY = date(2026, 10, 15)


class Case(Directory):
    @cached_property
    def history(self):
        return tomllib.loads((self.directory / "history.toml").read_text("utf-8"))

    @cached_property
    def labels(self):
        return tomllib.loads((self.directory / "labels.toml").read_text("utf-8"))

    def build(self, scratch):
        """Make `memory`, `transcripts` and `project`, the same every time, so that the prompts are too."""
        shutil.copytree(self.directory / "memory", scratch / "memory")
        for name, day in self.history["written"].items():
            set_day(scratch / "memory" / name, day)
        self._write_transcripts(scratch / "transcripts")
        # Prompts name commits, whose ids would otherwise change with the clock.
        with mock.patch.dict(os.environ, GIT_COMMITTER_DATE=f"{TODAY}T00:00:00Z"):
            self._make_repository(scratch / "project")

    def _write_transcripts(self, directory):
        directory.mkdir()
        for talk in self.history.get("conversations", []):
            rows = []
            for minute, text in enumerate(talk["said"]):
                rows.append(typed_row(text, timestamp=f"{talk['date']}T11:{minute:02}:00Z"))
            set_day(transcript(directory, talk["id"], *rows), talk["date"])

    def _make_repository(self, project):
        git(project, "init", "-q")
        for commit in self.history.get("commits", []):
            for old, new in commit.get("move", {}).items():
                (project / new).parent.mkdir(parents=True, exist_ok=True)
                (project / old).rename(project / new)
            for path in commit.get("delete", []):
                git(project, "rm", "-qrf", path)
            # Each file's text is its own, or git would take a deletion and an addition for a move.
            added = [path + "README" * path.endswith("/") for path in commit.get("add", [])]
            write(project, {path: f"{path}\n" for path in added})
            git(project, "add", "-A")
            git(project, "commit", "-qm", "Work", "--allow-empty", day=commit["date"])
        write(project, self.history.get("project", {}))


def load():
    return [Case(path.parent) for path in sorted(HERE.glob("*/*/history.toml"))]


def noon(day):
    return datetime.combine(day, time(12), UTC)


def set_day(path, day):
    seconds = noon(day).timestamp()
    os.utime(path, (seconds, seconds))
