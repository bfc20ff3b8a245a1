"""python -m benchmarks.upkeep: does it find the right things, and save the right things?"""

import argparse
import sys
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.upkeep import cases, scoring
from benchmarks.upkeep.recordings import Recorded, StaleError

# These are dreamt over five times.
REPEATED = {"shop-dream-duplicates", "transit-superseded-buried"}
METHODS = {"Doing nothing": scoring.nothing, "Repairs only": scoring.repairs, "dream-pass": scoring.product}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.upkeep", description=__doc__)
    parser.add_argument("--model", help="ask this model through the API instead of replaying the recordings")
    parser.add_argument("--only", default="*", metavar="GLOB", help="cases to run, such as 'tuning/*'")
    parser.add_argument(
        "--record", type=Path, metavar="DIR", help="leave unanswered prompts here as X.txt; record each X.reply"
    )
    asked = parser.parse_args()

    totals, stale, repeats, gates = {}, [], {}, {}
    for case in (case for case in cases.load() if fnmatch(f"{case.split}/{case.name}", asked.only)):
        try:
            runs, is_woken = _run(case, asked)
        except StaleError:
            stale.append(case.name)
            continue
        if case.name in REPEATED:
            repeats[case.name] = runs
        if not case.is_turn:
            is_healthy = not runs[0].counts["faults"]
            gates.setdefault((case.split, is_healthy), []).append(is_woken)
            runs[0].misses += [f"the gate says {'YES' if is_woken else 'NO'}"] if is_woken == is_healthy else []
        for miss in runs[0].misses:
            print(f"{case.split}/{case.name}: {miss}")
        for label, method in METHODS.items():
            score = runs[0] if method is scoring.product else scoring.scores(case, method)[0]
            totals.setdefault((case.split, label), Counter()).update(score.counts, cases=1)
    _report(totals, repeats, gates)
    if stale:
        print(f"\nStale recordings, not scored: {', '.join(stale)}")
    return int(bool(stale))


def _run(case, asked):
    if asked.model:
        from dream_pass.sdk import Sdk

        backend = Sdk(asked.model, 900)
    else:
        backend = Recorded(cases.HERE / "recordings" / f"{case.name}.json", asked.record)
    runs = scoring.scores(case, scoring.product, backend, 5 if case.name in REPEATED else 1)
    is_woken = not case.is_turn and scoring.wakes(case, backend)
    if asked.record and not asked.model:
        backend.keep()
    return runs, is_woken


def _report(totals, repeats, gates):
    print("\n| Cases | Method | Faults fixed | True facts kept | Wrong saves | Needless dreams | Changes stopped |")
    print("|---|---|---|---|---|---|---|")
    columns = [
        ("fixed", "faults"),
        ("kept", "facts"),
        ("wrong_saves", "quiet_turns"),
        ("needless", "quiet_dreams"),
        ("stopped", "proposed"),
    ]
    for (split, label), n in totals.items():
        cells = [f"{n[part]:,d} of {n[whole]:,d}" for part, whole in columns]
        print(f"| {n['cases']} {split} | {label} | {' | '.join(cells)} |")
    print()
    for (split, is_healthy), woken in sorted(gates.items()):
        kind = "healthy" if is_healthy else "faulty"
        print(f"The gate wakes for {sum(woken)} of {len(woken)} {kind} {split} folders")
    for name, runs in repeats.items():
        changed, kept = ([run.counts[what] for run in runs] for what in ("changed", "kept"))
        print(f"\nFive dreams over {name}: memories changed {changed}; facts kept {kept} of {runs[0].counts['facts']}")


sys.exit(main())
