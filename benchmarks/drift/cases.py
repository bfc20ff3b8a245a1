"""A case: the releases of a real package, notes written against the first, and claims labelled against the last."""

import shutil
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.cases import Directory
from benchmarks.months.cases import set_day

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Claim:
    # "true", "misleading", "false" (but harmless) or "record" (false, in a dated record).
    label: str
    kind: str
    # Each place where it stands: a file, and words that occur once in it.
    at: list
    # The paths and names in it that the code no longer has.
    gone: tuple = ()
    now: str = ""

    @property
    def name(self):
        return ": ".join(self.at[0])


class Case(Directory):
    @cached_property
    def source(self):
        return tomllib.loads((self.directory / "releases.toml").read_text("utf-8"))

    @property
    def releases(self):
        """Each version's day, oldest first."""
        return self.source["releases"]

    @cached_property
    def claims(self):
        labels = tomllib.loads((self.directory / "claims.toml").read_text("utf-8"))
        return [Claim(**each) for each in labels["claims"]]

    def copy_notes(self, folder):
        """As they were saved, on the day of the first release."""
        shutil.copytree(self.directory / "memory", folder)
        for path in folder.rglob("*.md"):
            set_day(path, min(self.releases.values()))


def load():
    return [Case(path.parent) for path in sorted(HERE.glob("*/*/releases.toml"))]
