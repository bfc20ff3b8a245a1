"""python -m benchmarks.months.reach: when a correction is saved, is the next dream shown what it outdates?

Every memory counts as read and checked but four: one with the correction, and three by chance. The dream's first
request is made with no model. Its second shows what code finds for the changes that the model lists under `outdates`.
A model gave those lists once for each folder, when shown all its correcting memories and no passage of another.
"""

import argparse
import os
import random
import re
import tempfile
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from benchmarks.months import cases
from benchmarks.months.recordings import Recording
from dream_pass import dream, passages
from dream_pass.checking import Checking
from dream_pass.plan import Plan
from dream_pass.planner import Request
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from memory_core.code.stale import Outdated
from memory_core.folder.snapshot import take
from memory_core.llm import replies
from memory_core.llm.model import Model
from memory_core.store.local import seen
from tests.support.scripted import Scripted


def stale_claims(case, memories):
    """Each that another memory corrects: its fault, its pattern, and the four memories that are to count as changed."""
    chance = random.Random(case.name)
    for fault in case.labels["faults"]:
        claim = re.compile("|".join(fault.get("absent", ["(?!)"])), re.IGNORECASE | re.MULTILINE)
        outdated = [name for name, note in memories.items() if claim.search(note.text)]
        correcting = [name for name in fault["files"] if name in memories and name not in outdated]
        if fault["kind"] == "stale" and outdated and correcting:
            others = sorted(memories.keys() - set(fault["files"] + outdated))
            yield fault, claim, [correcting[0], *chance.sample(others, 3)]


def prompts_of(workspace, changed, reply):
    memories = take(workspace.folder).memories
    read = {name: note.digest for name, note in memories.items() if name not in changed}
    seen.of(workspace.folder).set(read=read, began_at=cases.noon(cases.TODAY))
    model = Scripted(reply, {})
    dream.dream(workspace, Model(model), Request(is_preview=True))
    return model.prompts


def trials(case, scratch, recording):
    """For each stale claim: its fault, and whether each request shows it, with the request's size."""
    case.build(scratch)
    location, options = Location(scratch / "memory", "the case"), Options(transcriptsDir=str(scratch / "transcripts"))
    workspace = Workspace(location, options, scratch / "project", today=cases.TODAY)
    snapshot = take(workspace.folder)
    claims = list(stale_claims(case, snapshot.memories))
    # Outside the repository, where the model has no code to look at first.
    with mock.patch.object(passages, "bearing_on", return_value={}):
        elsewhere = Workspace(location, options, scratch, today=cases.TODAY)
        [prompt] = prompts_of(elsewhere, [changed[0] for _, _, changed in claims], {})
    plan = replies.parse(recording(SimpleNamespace(prompt=prompt)), Plan)
    # Code drops each entry whose words the request does not show.
    reply = plan.model_dump_json(include={"outdates"})
    Checking(Outdated(snapshot, workspace), snapshot, seen.Seen()).note_checked(snapshot.memories, snapshot)
    for fault, claim, changed in claims:
        yield fault, [(bool(claim.search(each)), len(each.encode())) for each in prompts_of(workspace, changed, reply)]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.months.reach", description=__doc__)
    parser.add_argument("only", nargs="?", default="*", metavar="GLOB", help="cases to run, such as 'tuning/*'")
    parser.add_argument("--misses", action="store_true", help="list each claim that is not shown")
    parser.add_argument("--record", type=Path, metavar="DIR", help="as for the months benchmark")
    asked = parser.parse_args()
    totals = {}
    for case in cases.load():
        if not case.fits(asked.only):
            continue
        counts = totals.setdefault(case.split, Counter())
        recording = Recording(cases.HERE / "recordings" / "reach" / f"{case.name}.json", asked.record)
        with tempfile.TemporaryDirectory() as scratch:
            home = dict.fromkeys(["HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], scratch)
            with mock.patch.dict(os.environ, home):
                for fault, requests in trials(case, Path(scratch), recording):
                    shown, sizes = zip(*requests, strict=True)
                    counts.update(claims=1, first=shown[0], any=any(shown), size=sizes[0], more=sum(sizes[1:]))
                    if asked.misses and not any(shown):
                        print(f"{case.name}: {fault['about']}")
        if recording.unanswered:
            print(f"{case.name} has no reply on record, so only its first requests count")
    for split, counts in totals.items():
        size, more = (counts[key] / counts["claims"] / 1000 for key in ("size", "more"))
        print(
            f"{split}: of {counts['claims']} outdated claims, {counts['first']} are shown in the first request "
            f"({size:.0f} KB on average), and {counts['any']} with the second ({more:.1f} KB)"
        )


main()
