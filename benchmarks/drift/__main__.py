"""python -m benchmarks.drift: when the code moves on, do `check` and dreams find the claims that it has made false?"""

import sys
from collections import Counter
from pathlib import Path

from benchmarks import cases as shared
from benchmarks.drift import cases, trial
from benchmarks.months.recordings import Recording
from tests.support.folders import write
from tests.support.tools import ROOT

_OUTCOMES = ("corrected", "held", "asked", "half fixed", "left")


def main():
    asked = _parser().parse_args()
    totals = {}
    is_complete = True
    for case in cases.load():
        if not case.fits(asked.only):
            continue
        result, recording = _result(case, asked)
        totals.setdefault(case.split, Counter()).update(result.score.counts)
        _print(case, result.score.counts)
        if recording:
            recording.print_gaps()
            is_complete = is_complete and not recording.unanswered
        if asked.misses:
            print("".join(f"  {miss}\n" for miss in sorted(result.score.misses)), end="")
        if asked.keep and result.folder:
            write(asked.keep / case.name, result.folder)
    for split, counts in totals.items():
        _print(f"\nAll {split}", counts)
    return int(not is_complete)


def _parser():
    parser = shared.parser("drift", __doc__)
    parser.add_argument("--check", action="store_true", help="score only `check`, which asks no model")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write each folder here as the dreams left it")
    return parser


def _result(case, asked):
    plugin = (asked.release or ROOT).resolve()
    if asked.model:
        return trial.scored(case, plugin, shared.for_the_api(), asked.model), None
    path = cases.HERE / "recordings" / ("0.2.0" if asked.release else "current") / f"{case.name}.json"
    if asked.check or not (asked.record or path.exists()):
        return trial.scored(case, plugin, {}, ""), None
    recording = Recording(path, asked.record)
    return trial.replayed(case, plugin, recording), recording


def _print(title, counts):
    print(f"{title}:")
    print(
        f"  check: {counts['false alarms']} of {counts['warnings']} warnings are false alarms, "
        f"and {counts['warned of']} misleading claims are warned of",
        flush=True,
    )
    if not counts["true"]:
        return
    for label in ("misleading", "false"):
        outcomes = [f"{counts[f'{label} {each}']} {each}" for each in _OUTCOMES]
        print(f"  {counts[label]} {label}: {', '.join(outcomes)}")
    print(
        f"  changed: {counts['true changed']} of {counts['true']} true claims, "
        f"and {counts['record changed']} of {counts['record']} outdated ones in records"
    )
    if counts["read: true in all"]:
        print(
            f"  by meaning: {counts['read: misleading in none']} misleading claims are gone, "
            f"and {counts['read: misleading in some']} half fixed; "
            f"{counts['read: true in none'] + counts['read: true in some']} true claims are changed"
        )
    print(
        f"  {counts['dreams']} dream(s), {counts['bytes sent'] // 1000} KB sent, "
        f"{counts['questions']} question(s), {counts['held']} change(s) held, {counts['refused']} refused"
    )


sys.exit(main())
