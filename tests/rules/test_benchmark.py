"""The benchmark's replies on record still answer today's prompt, and the rules in them still stop what they did."""

import pytest

from benchmarks.rules import corrections
from benchmarks.upkeep.recordings import Recordings


@pytest.mark.parametrize("split", corrections.SPLITS)
def test_the_recorded_rules_stop_the_breaking_calls_and_spare_the_others(split):
    recordings = Recordings(corrections.HERE / "recordings.json")
    cases = corrections.load(split)
    scores = [corrections.score(case, corrections.Recorded(recordings, case)) for case in cases]
    assert recordings.stale == set(), "Run `python -m benchmarks.rules --record DIR --renew`."
    assert sum(len(score.missed) for score in scores) <= 0.1 * sum(len(case.breaks) for case in cases)
    assert sum(len(score.wrongly_stopped) for score in scores) < 0.01 * sum(len(case.spares) for case in cases)
