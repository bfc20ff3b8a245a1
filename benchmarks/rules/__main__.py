"""python -m benchmarks.rules: does the rule that is proposed for a correction stop the right calls?"""

import argparse
import json
import sys
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.rules import corrections
from benchmarks.upkeep.recordings import Recordings, UnansweredError


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rules", description=__doc__)
    parser.add_argument("--model", help="ask this model through the API instead of replaying the recordings")
    parser.add_argument("--only", default="*", metavar="GLOB", help="cases to run, such as 'tuning/*'")
    parser.add_argument("--misses", action="store_true", help="print each call that was judged wrongly")
    parser.add_argument(
        "--record", type=Path, metavar="DIR", help="leave unanswered prompts here as X.txt, and record each X.reply"
    )
    parser.add_argument("--renew", action="store_true", help="with --record, ask again where a prompt has changed")
    asked = parser.parse_args()

    recordings = Recordings(corrections.HERE / "recordings.json", asked.record, renews=asked.renew)
    unanswered = []
    for split in corrections.SPLITS:
        scored = []
        for correction in corrections.load(split):
            if not fnmatch(f"{split}/{correction.id}", asked.only):
                continue
            backend = _backend(asked.model, recordings, correction)
            try:
                scored.append((correction, corrections.score(correction, backend)))
            except UnansweredError:
                unanswered.append(correction.id)
        if scored:
            print(f"\n{split}")
            if asked.misses:
                _report_misses(scored)
            _report(scored)
    if asked.record:
        recordings.keep()

    if recordings.stale:
        print(f"Scored with a reply to an earlier wording of the prompt: {len(recordings.stale)}.")
    if unanswered:
        print(f"No reply is on record, so {len(unanswered)} are not scored.")
    return int(bool(unanswered))


def _backend(model, recordings, correction):
    if not model:
        return corrections.Recorded(recordings, correction)
    from dream_pass.sdk import Sdk

    return Sdk(model, 900)


def _report_misses(scored):
    for correction, score in scored:
        if score.missed or score.wrongly_stopped:
            print(f"{correction.id}: {'; '.join(rule.label for rule in score.rules) or 'no rule'}")
        for verdict, calls in [("let through", score.missed), ("stopped", score.wrongly_stopped)]:
            for call in calls:
                print(f"  {verdict}: {call['tool']} {json.dumps(call['input'], ensure_ascii=False)}")


def _report(scored):
    breaks = sum(len(correction.breaks) for correction, _ in scored)
    spares = sum(len(correction.spares) for correction, _ in scored)
    stopped = breaks - sum(len(score.missed) for _, score in scored)
    wrongly = sum(len(score.wrongly_stopped) for _, score in scored)
    print(f"Corrections that were offered a rule: {sum(bool(score.rules) for _, score in scored)} of {len(scored)}.")
    print(f"Breaking calls stopped: {stopped} of {breaks} ({stopped / breaks:.1%}). The target is 90%.")
    print(f"Look-alikes stopped: {wrongly} of {spares} ({wrongly / spares:.1%}). The target is under 1%.")


sys.exit(main())
