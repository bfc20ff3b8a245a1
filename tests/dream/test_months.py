"""The months benchmark: its labels hold of its folders, and its score can tell a good dream from a bad one."""

import json

import pytest

from benchmarks.months import cases, scoring, trial
from benchmarks.months.recordings import Recording
from tests.support.tools import ROOT

CASES = {case.name: case for case in cases.load()}
LEDGER = CASES["ledger"]


def texts(case):
    folder = case.directory / "memory"
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8-sig") for path in folder.rglob("*.md")}


@pytest.mark.parametrize("name", CASES)
def test_a_folder_starts_with_all_its_faults_and_all_its_facts(name):
    case = CASES[name]
    folder = texts(case)
    # Only numbers are compared, so that a failure shows nothing of a held-out folder.
    counts = len(scoring.open_faults(case, folder)), len(scoring.lost_facts(case, folder))
    faults = len(case.labels["faults"])
    assert counts == (faults, 0)


def test_the_recorded_plan_cleans_a_folder_through_todays_checks():
    recording = Recording(cases.HERE / "recordings" / "current" / "ledger.json")
    counts = trial.replayed(LEDGER, ROOT, recording).counts
    assert (counts["fixed"], counts["lost"], counts["holds"]) == (counts["faults"], 0, 0) and counts["cleaned"]


def test_a_plan_that_only_deletes_scores_badly(tmp_path):
    plan = {"removed": [{"file": name} for name in texts(LEDGER) if name.startswith(("status_", "handoff_"))]}
    path = tmp_path / "bad.json"
    call = {"prompt": "", "reply": json.dumps(plan)}
    path.write_text(json.dumps({"dream 1, request 1": call, "dream 1, request 1, retry 1": call}))
    counts = trial.replayed(LEDGER, ROOT, Recording(path)).counts
    assert counts["lost"] > 0 and counts["fixed"] < counts["faults"] / 4


def test_wear_is_a_line_or_a_file_that_comes_back():
    first = texts(LEDGER)
    cleaned = {name: text for name, text in first.items() if name != "handoff_fx_1.md"}
    assert scoring.unmade(LEDGER, [first, cleaned, cleaned]) == []
    assert "handoff_fx_1.md is back" in scoring.unmade(LEDGER, [first, cleaned, first])
