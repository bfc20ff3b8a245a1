"""A case: the releases of a real package, notes written against the first, and claims labelled against the last."""

import shutil
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.months.cases import set_day

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Case:
    directory: Path

    @property
    def name(self):
        return self.directory.name

    @property
    def split(self):
        return self.directory.parent.name

    @cached_property
    def source(self):
        return tomllib.loads((self.directory / "releases.toml").read_text("utf-8"))

    @property
    def releases(self):
        """Each version's day, oldest first."""
        return self.source["releases"]

    def copy_notes(self, folder):
        """As they were saved, on the day of the first release."""
        shutil.copytree(self.directory / "memory", folder)
        for path in folder.rglob("*.md"):
            set_day(path, min(self.releases.values()))


def load():
    return [Case(path.parent) for path in sorted(HERE.glob("*/*/releases.toml"))]
