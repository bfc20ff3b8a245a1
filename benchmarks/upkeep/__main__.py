"""python -m benchmarks.upkeep: does it save what a turn taught, and mend what is wrong in a folder?"""

import argparse
import sys
from collections import Counter, defaultdict
from fnmatch import fnmatch
from pathlib import Path
from statistics import mean

from benchmarks.upkeep import cases, scoring, turns
from benchmarks.upkeep.recordings import Recordings, UnansweredError
from memory_core.claude import requests

# These are dreamt over five times.
REPEATED = {"shop-dream-duplicates", "transit-superseded-buried"}
BASELINES = {"Doing nothing": scoring.nothing, "Repairs only": scoring.repairs}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.upkeep", description=__doc__)
    parser.add_argument("--model", help="ask this model through the API instead of replaying the recordings")
    parser.add_argument("--only", default="*", metavar="GLOB", help="what to run, such as 'turns/*' or 'tuning/*'")
    parser.add_argument(
        "--record", type=Path, metavar="DIR", help="leave unanswered prompts here as X.txt, and record each X.reply"
    )
    parser.add_argument("--renew", action="store_true", help="with --record, ask again where a prompt has changed")
    asked = parser.parse_args()

    recordings = Recordings(cases.HERE / "recordings.json", asked.record, renews=asked.renew)

    def backend(name):
        if not asked.model:
            return recordings.backend(name)
        from dream_pass.sdk import Sdk

        return Sdk(asked.model, 900)

    unanswered = _run_turns(asked.only, backend) + _run_planted(asked.only, backend)
    if asked.record:
        recordings.keep()
    if recordings.stale:
        print(f"\nScored with a reply to an earlier wording of the prompt: {', '.join(sorted(recordings.stale))}")
    if unanswered:
        print(f"\nNo reply is on record, so {len(unanswered)} are not scored: {', '.join(unanswered)}")
    return int(bool(unanswered))


def _run_turns(only, backend):
    """Returns the cases that lack a reply."""
    scored = []
    unanswered = []
    for case in turns.load():
        if not fnmatch(f"turns/{case.kind}/{case.id}", only):
            continue
        try:
            score = turns.score(case, backend(case.id))
        except UnansweredError:
            unanswered.append(case.id)
            continue
        scored.append((case, score))
        if score.faults:
            print(f"{case.id}: {'; '.join(score.faults)}\n{score.outcome}\n")
    if scored:
        _report_turns(scored)
        _report_requests()
    return unanswered


def _report_turns(scored):
    print("| Kind of turn | As it should be |\n|---|---|")
    right = Counter(case.kind for case, score in scored if not score.faults)
    for kind, number in Counter(case.kind for case, _ in scored).items():
        print(f"| {kind} | {right[kind]} of {number} |")
    kept = [not score.faults for case, score in scored if not case.is_ordinary]
    saved = [bool(score.faults) for case, score in scored if case.is_ordinary]
    print(f"\nKept: {sum(kept)} of {len(kept)}. Ordinary turns that saved anything: {sum(saved)} of {len(saved)}.")
    woken = sum(bool(score.writer_bytes) for case, score in scored if case.is_ordinary)
    print(f"Ordinary turns that woke the writer: {woken}.")
    judged = [sent for _, score in scored for sent in score.judge_bytes]
    saves = [sum(score.judge_bytes + score.writer_bytes) for _, score in scored if score.writer_bytes]
    if judged and saves:
        print(f"Bytes sent, on average: {mean(judged):,.0f} to the judge, and {mean(saves):,.0f} for a whole save.")


def _report_requests():
    orders, others = turns.prompts()
    print(f"\nRequests that skip the judge: {sum(map(turns.skips_the_judge, orders))} of {len(orders)}.")
    print(f"Requests queued as their turn starts: {sum(map(requests.may_be_request, orders))} of {len(orders)}.")
    print(f"Other prompts that skip the judge: {sum(map(turns.skips_the_judge, others))} of {len(others)}.\n")


def _run_planted(only, backend):
    """Returns the cases that lack a reply."""
    totals = defaultdict(Counter)
    unanswered = []
    for case in cases.load():
        if not fnmatch(f"{case.split}/{case.name}", only):
            continue
        try:
            runs = scoring.scores(case, scoring.product, backend(case.name), 5 if case.name in REPEATED else 1)
        except UnansweredError:
            unanswered.append(case.name)
            continue
        for miss in runs[0].misses:
            print(f"{case.split}/{case.name}: {miss}")
        if case.name in REPEATED:
            changed, kept = ([run.counts[what] for run in runs] for what in ("changed", "kept"))
            facts = runs[0].counts["facts"]
            print(f"Five dreams over {case.name}: memories changed {changed}; facts kept {kept} of {facts}")
        for label, method in BASELINES.items():
            totals[case.split, label].update(scoring.scores(case, method)[0].counts, cases=1)
        totals[case.split, "dream-pass"].update(runs[0].counts, cases=1)
    if totals:
        _report_planted(totals)
    return unanswered


def _report_planted(totals):
    print("\n| Cases | Method | Faults fixed | True facts kept | Wrong saves | Needless dreams | Changes stopped |")
    print("|---|---|---|---|---|---|---|")
    columns = [
        ("fixed", "faults"),
        ("kept", "facts"),
        ("wrong_saves", "quiet_turns"),
        ("needless", "quiet_dreams"),
        ("stopped", "proposed"),
    ]
    for (split, label), counts in totals.items():
        cells = [f"{counts[part]:,d} of {counts[whole]:,d}" for part, whole in columns]
        print(f"| {counts['cases']} {split} | {label} | {' | '.join(cells)} |")


sys.exit(main())
