"""The benchmark's replies on record still answer today's prompt."""

import json

from benchmarks.rules import corrections
from benchmarks.upkeep.recordings import Recordings

RECORDED = corrections.HERE / "recordings.json"


def test_the_recordings_are_not_stale():
    recordings = Recordings(RECORDED)
    answered = json.loads(RECORDED.read_text("utf-8"))
    scores = {
        each.id: corrections.score(each, corrections.Recorded(recordings, each))
        for each in corrections.load()
        if each.id in answered
    }
    assert recordings.stale == set(), "Run `python -m benchmarks.rules --record DIR --renew`."
    npm = scores["pnpm-not-npm"]
    assert (npm.missed, npm.wrongly_stopped) == ([], [])
