"""python -m benchmarks.months: do dreams leave a folder clean that has grown over months?"""

import sys
from collections import Counter

from benchmarks import cases as shared
from benchmarks.months import cases, trial
from benchmarks.months.recordings import Recording
from tests.support.tools import ROOT


def main():
    asked = _parser().parse_args()
    totals = {}
    is_complete = True
    for case in cases.load():
        if not case.fits(asked.only):
            continue
        score, recording = _score(case, asked)
        counts = score.counts
        totals.setdefault(case.split, Counter()).update(counts)
        print(f"{case}: {_in_words(counts)}", flush=True)
        if recording:
            recording.print_gaps()
            is_complete = is_complete and not recording.unanswered
        if asked.misses:
            print("".join(f"  {miss}\n" for miss in score.misses), end="")
    _print_table(totals)
    return int(not is_complete)


def _parser():
    parser = shared.parser("months", __doc__)
    parser.add_argument("--wear", type=int, default=0, metavar="N", help="deep dreams after the clean-up")
    return parser


def _score(case, asked):
    plugin = (asked.release or ROOT).resolve()
    if asked.model:
        return trial.scored(case, plugin, shared.for_the_api(), asked.model, asked.wear), None
    shelf = cases.HERE / "recordings" / ("0.1.0" if asked.release else "current")
    recording = Recording(shelf / f"{case.name}.json", asked.record)
    return trial.replayed(case, plugin, recording, asked.wear), recording


def _in_words(counts):
    if not counts["cleaned"]:
        return "not scored"
    words = f"{counts['fixed']} of {counts['faults']} faults fixed ({counts['fixed_by_default']} with nothing accepted)"
    words += f" and {counts['lost']} facts lost"
    words += f" in {counts['dreams']} dream(s), with {counts['questions']} question(s)"
    changed = [number for name, number in counts.items() if name.startswith("changed by wear")]
    if changed:
        words += f"; files changed by each later dream: {changed}"
    return words


def _print_table(totals):
    print("\n| Folders | Fixed by default | With review accepted | Facts lost | Needless holds | Worn away | Unmade |")
    print("|---|---|---|---|---|---|---|")
    for split, counts in totals.items():
        if not counts["cleaned"]:
            continue
        cells = [
            f"{counts['cleaned']} {split}",
            *(
                f"{counts[key]} of {counts['faults']} ({counts[key] / counts['faults']:.0%})"
                for key in ("fixed_by_default", "fixed")
            ),
            f"{counts['lost']} of {counts['facts']}",
            f"{counts['needless']} of {counts['holds']}",
        ]
        if counts["worn"] == counts["cleaned"]:
            cells += [str(counts["worn_away"]), str(counts["unmade"])]
        else:
            cells += ["not run", "not run"]
        print(f"| {' | '.join(cells)} |")


sys.exit(main())
