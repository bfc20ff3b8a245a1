"""The benchmark's replies on record still answer today's prompt, and the rules in them still stop what they did."""

from contextlib import suppress

from benchmarks.rules import corrections
from benchmarks.upkeep.recordings import Recordings, UnansweredError


def replay(split):
    recordings = Recordings(corrections.HERE / "recordings.json")
    scored = []
    for case in corrections.load(split):
        with suppress(UnansweredError):
            scored.append((case, corrections.score(case, corrections.Recorded(recordings, case))))
    return scored, recordings.stale


def test_the_held_out_replies_answer_todays_prompt():
    scored, stale = replay("held-out")
    assert len(scored) >= 10
    assert stale == set(), "Run `python -m benchmarks.rules --record DIR --renew`."


def test_the_tuning_rules_stop_the_breaking_calls_and_spare_the_others():
    """Their replies answer an earlier prompt, so this guards the checks and the matching alone."""
    scored, _ = replay("tuning")
    assert len(scored) >= 100
    assert sum(len(score.missed) for _, score in scored) <= 0.1 * sum(len(case.breaks) for case, _ in scored)
    assert sum(len(score.wrongly_stopped) for _, score in scored) < 0.01 * sum(len(case.spares) for case, _ in scored)
