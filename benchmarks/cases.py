"""What the months and drift benchmarks share: a case is a directory under `tuning/` or `held-out/`."""

import argparse
import os
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path


@dataclass(frozen=True)
class Directory:
    directory: Path

    @property
    def name(self):
        return self.directory.name

    @property
    def split(self):
        return self.directory.parent.name

    def __str__(self):
        return f"{self.split}/{self.name}"

    def fits(self, glob):
        return fnmatch(str(self), glob)


def parser(module, description):
    made = argparse.ArgumentParser(prog=f"python -m benchmarks.{module}", description=description)
    add = made.add_argument
    add("--only", default="*", metavar="GLOB", help="cases to run, such as 'tuning/*'")
    add("--misses", action="store_true", help="list all that went wrong, was held or was asked")
    add("--release", type=Path, metavar="DIR", help="score the checkout of an earlier release that is there")
    add("--model", metavar="ID", help="ask this model through the API instead of replaying the recordings")
    add("--record", type=Path, metavar="DIR", help="leave each new prompt here as X.txt, and wait for X.reply")
    return made


def for_the_api():
    """The variables that `--model` needs."""
    return {name: value for name, value in os.environ.items() if name.startswith("ANTHROPIC_")}
