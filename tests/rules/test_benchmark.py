"""The benchmark's replies on record still answer today's prompt, and still meet its targets."""

from benchmarks.rules import corrections
from benchmarks.upkeep.recordings import Recordings


def test_the_recorded_rules_stop_the_breaking_calls_and_spare_the_others():
    recordings = Recordings(corrections.HERE / "recordings.json")
    cases = corrections.load("tuning")
    scores = [corrections.score(each, corrections.Recorded(recordings, each)) for each in cases]
    assert recordings.stale == set(), "Run `python -m benchmarks.rules --record DIR --renew`."
    assert sum(len(score.missed) for score in scores) <= 0.1 * sum(len(each.breaks) for each in cases)
    assert sum(len(score.wrongly_stopped) for score in scores) < 0.01 * sum(len(each.spares) for each in cases)
