"""The upkeep benchmark can fail, and on the recorded replies the product mends what each case plants."""

import pytest

from benchmarks.upkeep import cases, scoring, turns
from benchmarks.upkeep.recordings import Recordings, UnansweredError
from tests.fork.turns import writing
from tests.support.scripted import Scripted

PLANTED = {case.name: case for case in cases.load()}
TURNS = turns.load()


def recording(name):
    return Recordings(cases.HERE / "recordings.json").backend(name)


@pytest.mark.parametrize("name", PLANTED)
def test_each_case_starts_with_its_faults_and_ends_with_all_fixed_and_no_fact_lost(name):
    [before] = scoring.scores(PLANTED[name], scoring.nothing)
    assert (before.counts["fixed"], before.counts["kept"]) == (0, before.counts["facts"])
    [after] = scoring.scores(PLANTED[name], scoring.product, recording(name))
    assert after.misses == []
    assert (after.counts["fixed"], after.counts["kept"]) == (before.counts["faults"], before.counts["facts"])


def test_the_recorded_turns_miss_only_where_the_quality_page_says():
    missed = [case for case in TURNS if turns.score(case, recording(case.id)).faults]
    assert [case.id for case in missed if not case.is_ordinary] == ["effort-sandbox-weight", "script-coastliner-url"]
    assert [case.id for case in missed if case.is_ordinary] == ["debug-known-already", "known-zh-clock"]


def test_a_bad_model_scores_badly():
    careless = {"file": "people.md", "edits": [{"old": "Imogen Pryce, head", "new": "Imogen Pryor, head"}]}
    plan = {"rewritten": [careless | {"dropped": ["Imogen Pryce"]}]}
    [score] = scoring.scores(PLANTED["shop-dream-healthy"], scoring.product, Scripted(plan))
    assert score.counts["kept"] < score.counts["facts"] and score.counts["needless"] == 1


def test_an_idle_model_keeps_nothing():
    def idle(prompt):
        return "SKIP" if prompt.startswith("[memory-fork:judge]") else {}

    kept = [case.id for case in TURNS if not case.is_ordinary and not turns.score(case, Scripted(idle)).faults]
    assert kept == []


def test_a_save_after_an_ordinary_turn_is_a_fault():
    case = next(case for case in TURNS if case.is_ordinary)
    assert turns.score(case, Scripted("UPDATE: tabs", writing())).faults == ["it should have saved nothing"]


def test_a_reply_goes_through_the_desk_and_outlives_its_prompt(tmp_path):
    path, desk = tmp_path / "recordings.json", tmp_path / "desk"
    recordings = Recordings(path, desk)
    with pytest.raises(UnansweredError):
        recordings.reply("case", "judge-1", "The prompt")
    [asked] = desk.iterdir()
    assert asked.read_text("utf-8") == "The prompt"
    asked.with_suffix(".reply").write_text("SKIP\n", "utf-8")
    assert recordings.reply("case", "judge-1", "The prompt") == "SKIP" and not recordings.stale
    recordings.keep()

    later = Recordings(path)
    assert later.reply("case", "judge-1", "Reworded") == "SKIP" and later.stale == {"case"}
    with pytest.raises(UnansweredError):
        Recordings(path, desk, renews=True).reply("case", "judge-1", "Reworded")
