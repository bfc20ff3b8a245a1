"""The upkeep benchmark can fail, and its recordings are of today's prompts."""

import pytest

from benchmarks.upkeep import cases, scoring
from benchmarks.upkeep.recordings import Recorded, StaleError
from tests.support.scripted import Scripted

CASES = {case.name: case for case in cases.load()}


def recording(name):
    return Recorded(cases.HERE / "recordings" / f"{name}.json")


@pytest.mark.parametrize("name", CASES)
def test_each_case_starts_with_its_faults_and_its_recording_loses_no_fact(name):
    [before] = scoring.scores(CASES[name], scoring.nothing)
    assert (before.counts["fixed"], before.counts["kept"]) == (0, before.counts["facts"])
    try:
        [after] = scoring.scores(CASES[name], scoring.product, recording(name))
        if not CASES[name].is_turn:
            scoring.wakes(CASES[name], recording(name))
    except StaleError:
        pytest.fail("A prompt has changed. Record again, as benchmarks/upkeep/README.md says.")
    assert (after.counts["kept"], after.counts["wrong_saves"]) == (after.counts["facts"], 0)


def test_a_bad_model_scores_badly():
    [score] = scoring.scores(
        CASES["shop-dream-healthy"], scoring.product, Scripted({"removed": [{"file": "people.md"}]})
    )
    assert score.counts["kept"] < score.counts["facts"] and score.counts["needless"] == 1


def test_a_recording_answers_only_its_own_prompt():
    with pytest.raises(StaleError):
        scoring.scores(CASES["shop-dream-healthy"], scoring.product, recording("shop-dream-look-alikes"))
