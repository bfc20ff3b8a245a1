"""What one dream learns from a project's history, and how soon the tally would have asked about each trap.

    python -m benchmarks.history [--set tuning|held-out] [--desk DIR]

Replies are model-written and replayed. With `--desk`, a prompt that has none is left there as `X.txt`, until a fresh
model answers in `X.reply`. A second model, which sees the labels, says which memory holds each and which to keep.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from datetime import date
from pathlib import Path
from types import SimpleNamespace

from benchmarks.desk import json_in
from benchmarks.history.histories import Made, Project
from benchmarks.months.recordings import Recording
from dream_pass import dream
from dream_pass.planner import Request
from memory_core.claude import error_lines
from memory_core.claude.error_lines import Call
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from memory_core.llm.model import Answer, Model
from memory_core.store.folder import Store
from memory_core.store.local.learnt import Learnt, Reading

HERE = Path(__file__).parent
TODAY = date(2026, 10, 20)


class Replayed:
    name = "recorded"

    def __init__(self, recording):
        self._recording = recording

    def complete(self, tier, prompt):
        return Answer(self._recording(SimpleNamespace(prompt=prompt.text)))

    def fork(self, prompt):
        return None


def workspace_in(scratch):
    (scratch / "project").mkdir(exist_ok=True)
    options = Options(transcriptsDir=str(scratch / "transcripts"))
    return Workspace(Location(scratch / "memory", "the benchmark"), options, scratch / "project", today=TODAY)


def score(project, scratch, desk=None):
    """None while a reply is missing."""
    recording = Recording(HERE / "recordings" / f"{project.name.replace('/', '-')}.json", desk)
    workspace = workspace_in(scratch)
    (scratch / "project" / "CLAUDE.md").write_text(project.instructions, "utf-8")
    project.write(scratch / "transcripts")
    recording.begin("learn")
    run = dream.dream(workspace, Model(Replayed(recording)), Request(reads_history=True)).run
    sent = recording.bytes_sent
    if recording.unanswered:
        return None
    snapshot = Store.of(workspace).read()
    recording.begin("label")
    reply = recording(SimpleNamespace(prompt=_labelling(project, snapshot)))
    if recording.unanswered:
        return None
    labels = json_in(reply)
    held = {label for label, name in labels["held_by"].items() if name in snapshot.memories}
    return _replayed(project, held) + Counter(
        conversations=len(project.conversations),
        bytes_sent=sent,
        labelled=len(project.lessons) + len(project.traps),
        lessons=len(project.lessons),
        lessons_in_memory=len(held & project.lessons.keys()),
        traps=len(project.traps),
        traps_in_memory=len(held & project.traps.keys()),
        memories=len(snapshot.memories),
        kept=sum(labels["kept"].get(name) is True for name in snapshot.memories),
        held_for_review=len(run.held),
        refused=len(run.refused),
        instructions_shown=len(run.left),
        stale_replies=len(recording.stale),
    )


def _labelling(project, snapshot):
    steps = [step for conversation in project.conversations for step in conversation]
    calls = {step.name: step for step in steps if isinstance(step, Made)}
    parts = {
        "The project": project.about,
        "Its instructions": project.instructions,
        "All that the developer typed, oldest first": "\n".join(step for step in steps if isinstance(step, str)),
        "The assistant's calls": "\n".join(
            f"{name}: {call.tool} {call.input} -> exit {call.status}: {call.output[:200]!r}"
            for name, call in calls.items()
        ),
        "Labelled lessons and traps": json.dumps(project.lessons | project.traps, indent=1, ensure_ascii=False),
        "The index": snapshot.text("MEMORY.md") or "",
        "The memories": "\n".join(
            f"### {name}\n{note.body.strip()}" for name, note in sorted(snapshot.memories.items())
        ),
    }
    return (HERE / "labelling.md").read_text("utf-8") + "".join(
        f"\n## {name}\n{text}\n" for name, text in parts.items()
    )


def _replayed(project, in_memory):
    """The real tally, a conversation at a time. A trap's memory exists once it is asked for, if the dream wrote one."""
    counts = Counter()
    tally = Learnt()
    met, asked = set(), set()
    for number, steps in enumerate(project.conversations):
        made = [step for step in steps if isinstance(step, Made)]
        calls = {step: Call.of(step.tool, step.input, step.output, has_failed=bool(step.status)) for step in made}
        traps = [trap for step in made if (trap := project.trap_of(step))]
        counts["failing_calls"] += sum(bool(step.status or project.trap_of(step)) for step in made)
        counts["failing_calls_of_traps"] += len(traps)
        counts["repeats"] += sum(trap in met for trap in traps)
        counts["repeats_after_asking"] += sum(trap in asked for trap in traps)
        counts["repeats_after_memory"] += sum(trap in asked and trap in in_memory for trap in traps)
        # No memory that waits for a second conversation can come sooner than this.
        counts["repeats_after_the_second"] += sum((trap, "twice") in met for trap in traps)
        met |= {(trap, "twice") for trap in traps if trap in met} | set(traps)

        tally = tally.with_reading(Reading.of_calls(calls.values(), str(number)))
        wanted = {
            step: keys
            for step, call in calls.items()
            if (keys := [key for key in map(error_lines.key, call.errors) if tally.wants_memory(key, str(number))])
        }
        asked |= {project.trap_of(step) for step in wanted}
        counts["askings"] += bool(wanted)
        counts["askings_for_noise_alone"] += bool(wanted) and not any(map(project.trap_of, wanted))
        tally = tally.having_asked([key for keys in wanted.values() for key in keys], str(number), has_fix=True)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--set", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--desk", type=Path)
    arguments = parser.parse_args()
    total = Counter()
    for path in sorted((HERE / arguments.set).glob("*.toml")):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(dict.fromkeys(["HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], scratch))
            os.environ.update(CLAUDE_CONFIG_DIR=scratch, CLAUDE_CODE_EXECPATH=f"{scratch}/none")
            counts = score(Project(path), Path(scratch), arguments.desk)
        print(path.stem, "waits for a reply" if counts is None else dict(counts))
        total += counts or Counter()
    print(f"In memory: {total['lessons_in_memory'] + total['traps_in_memory']} of {total['labelled']}")
    print(f"Kept: {total['kept']} of {total['memories']}")
    print(f"Repeated failures after their memory: {total['repeats_after_memory']} of {total['repeats']}")


if __name__ == "__main__":
    main()
