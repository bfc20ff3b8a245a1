"""python -m benchmarks.drift.showings: how often a memory that comes with a file bears on the change made to it.

The notes stay as they were written. For each later commit, the project stands at the commit before, and each file that
the commit changes is read and then edited, in a conversation of its own. The edit holds all the changed lines. A sample
of the showings is labelled, in each case's `showings.toml`.

    --only GLOB     such as 'tuning/*'
    --sheet FILE    write out each showing of the sample that has no label, with its diff, for someone to label
"""

import argparse
import json
import os
import subprocess
import tempfile
import tomllib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from unittest import mock

from benchmarks.drift import cases, repositories
from memory_core.actions import showing
from memory_core.base.text import clip, digest
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace

SAMPLE = 40
TARGET = 0.7
_DIFF_BYTES = 12_000
QUESTION = """\
Each item is a note that was shown to a programmer who had just opened a file, and the diff that they then made to it.
Label it `true` if the note bears on the change: it speaks of code or behaviour that the diff alters, adds to or relies
on, or gives a rule or a trap that applies to this change. Label it `false` if it only names the file or speaks of other
parts of it, or if the diff changes only layout, comments or a version number of which the note says nothing.
"""


@dataclass(frozen=True)
class Shown:
    version: str
    file: str
    text: str
    call: str
    diff: str

    @property
    def key(self):
        """A label lapses when the passage changes."""
        return digest("\n".join([self.version, self.file, self.text.partition("\n")[2]]))[:8]


def showings(case):
    """And the number of files that were opened."""
    found, opened = [], 0
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory).resolve()
        project = scratch / "project"
        case.copy_notes(scratch / "memory")
        repositories.check_out(case, project, next(iter(case.releases)))
        with mock.patch.dict(os.environ, dict.fromkeys(["HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR"], directory)):
            for before, version in pairwise(case.releases):
                repositories.move_on(case, project, before)
                location = Location(scratch / "memory", "the benchmark")
                workspace = Workspace(location, Options(), project, today=case.releases[version])
                changed = _diff(case, before, version, "--name-only", "--diff-filter=M").splitlines()
                opened += len(changed)
                occasions = showing.occasions(workspace)
                for file in sorted({*occasions.opening, *occasions.changing}.intersection(changed)):
                    diff = _diff(case, before, version, "--", file)
                    diff = diff[diff.find("@@") :]
                    found += [Shown(version, file, *each, diff) for each in _read_and_edited(workspace, file, diff)]
    return found, opened


def _read_and_edited(workspace, file, diff):
    """Each text that was shown, and with which of the two calls."""
    edit = "\n".join(line[1:] for line in diff.split("\n") if line.startswith(("+", "-")))
    found = []

    def occurrences(texts):
        return [sum(shown.count(text) for shown, _ in found) for text in texts]

    for call, change in (("Read", ""), ("Edit", edit)):
        found += [
            (text, call) for text in showing.with_file(workspace, workspace.project / file, change, occurrences).texts
        ]
    return found


def _diff(case, before, after, *arguments):
    command = ["git", "diff", "--no-renames", "--no-ext-diff", "--no-color", before, after, *arguments]
    return subprocess.run(command, cwd=repositories.made(case), capture_output=True, check=True).stdout.decode()


def _labels(case):
    path = case.directory / "showings.toml"
    return tomllib.loads(path.read_text("utf-8")) if path.exists() else {}


def _item(case, shown):
    title = f"{shown.key}: {case.name} {shown.version}, {json.dumps(shown.file)}"
    return f"===== {title}\n{shown.text}\n----- The diff\n{clip(shown.diff, _DIFF_BYTES)}\n"


def _share(known):
    bearing = sum(label for _, label in known)
    return f"{bearing} of {len(known)} ({bearing / max(len(known), 1):.0%})"


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--only", default="*")
    parser.add_argument("--sheet", type=Path)
    asked = parser.parse_args()
    unlabelled, by_split = [], {}
    print("| Case | Files opened | Showings | Of the sample, bear on the change |\n|---|---|---|---|")
    for case in cases.load():
        if not case.fits(asked.only):
            continue
        found, opened = showings(case)
        labels = _labels(case)
        sample = sorted(found, key=lambda shown: shown.key)[:SAMPLE]
        known = [(shown.call, labels[shown.key]) for shown in sample if shown.key in labels]
        unlabelled += [_item(case, shown) for shown in sample if shown.key not in labels]
        by_split.setdefault(case.split, []).extend(known)
        print(f"| {case} | {opened} | {len(found)} | {_share(known)} |", flush=True)
    for split, known in by_split.items():
        read, edit = (_share([each for each in known if each[0] == call]) for call in ("Read", "Edit"))
        print(f"{split}: {_share(known)}; with the Read {read}, with the Edit {edit}. The target is {TARGET:.0%}.")
    if unlabelled:
        print(f"{len(unlabelled)} showings of the sample have no label. --sheet writes them out.")
    if asked.sheet:
        asked.sheet.write_text("\n".join([QUESTION, *unlabelled]), "utf-8")


if __name__ == "__main__":
    main()
