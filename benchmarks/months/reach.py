"""python -m benchmarks.months.reach [GLOB]: when a correction is saved, is the next dream shown what it outdates?

No model is asked. Every memory counts as read and checked but four: one with the correction, and three by chance.
"""

import os
import random
import re
import sys
import tempfile
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path
from unittest import mock

from benchmarks.months import cases
from dream_pass import dream
from dream_pass.checking import Checking
from dream_pass.planner import Request
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from memory_core.code.stale import Outdated
from memory_core.folder.snapshot import take
from memory_core.llm.model import Model
from memory_core.store import seen
from tests.support.scripted import Scripted


def trials(case, scratch):
    """For each stale claim that another memory corrects: whether the prompt shows it, and the prompt's size."""
    case.build(scratch)
    folder = scratch / "memory"
    options = Options(transcriptsDir=str(scratch / "transcripts"))
    workspace = Workspace(Location(folder, "the case"), options, scratch / "project", today=cases.TODAY)
    snapshot = take(folder)
    memories = snapshot.memories
    Checking(Outdated(snapshot, workspace), snapshot, seen.Seen()).note_checked(memories, snapshot)
    chance = random.Random(case.name)
    for fault in case.labels["faults"]:
        claim = re.compile("|".join(fault.get("absent", ["(?!)"])), re.IGNORECASE | re.MULTILINE)
        outdated = [name for name, note in memories.items() if claim.search(note.text)]
        correcting = [name for name in fault["files"] if name in memories and name not in outdated]
        if fault["kind"] != "stale" or not outdated or not correcting:
            continue
        changed = [correcting[0], *chance.sample(sorted(memories.keys() - set(fault["files"] + outdated)), 3)]
        read = {name: note.digest for name, note in memories.items() if name not in changed}
        seen.of(folder).set(read=read, began_at=cases.noon(cases.TODAY))
        model = Scripted({})
        dream.dream(workspace, Model(model), Request(is_preview=True))
        [prompt] = model.prompts
        yield claim.search(prompt) is not None, len(prompt.encode())


def main(glob="*"):
    totals = {}
    for case in cases.load():
        if not fnmatch(f"{case.split}/{case.name}", glob):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            home = dict.fromkeys(["HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], scratch)
            with mock.patch.dict(os.environ, home):
                for is_shown, size in trials(case, Path(scratch)):
                    totals.setdefault(case.split, Counter()).update(claims=1, shown=is_shown, size=size)
    for split, counts in totals.items():
        mean = counts["size"] / counts["claims"] / 1000
        print(f"{split}: {counts['shown']} of {counts['claims']} outdated claims shown, in {mean:.0f} KB on average")


main(*sys.argv[1:])
