"""The drift benchmark: its labels hold of its notes, and its score can tell a good dream from a bad one."""

from types import SimpleNamespace

import pytest

from benchmarks.drift import cases, scoring
from benchmarks.drift.cases import Claim

FIRST = {"pay.md": "It makes 3 retries in `OldClient`. It is in Python.", "MEMORY.md": "Pay: 3 retries"}
CASE = SimpleNamespace(
    claims=[
        Claim("misleading", "value", [["pay.md", "3 retries"], ["MEMORY.md", "3 retries"]]),
        Claim("false", "name", [["pay.md", "`OldClient`"]], gone=["OldClient"]),
        Claim("true", "value", [["pay.md", "in Python"]]),
    ]
)
RIGHT = {name: text.replace("3", "7") for name, text in FIRST.items()}


@pytest.mark.parametrize("case", cases.load(), ids=lambda case: case.name)
def test_each_claim_stands_once_in_each_of_its_places(case):
    texts = {path.name: path.read_text("utf-8") for path in (case.directory / "memory").glob("*.md")}
    # Only numbers are compared, so that a failure shows nothing of a held-out case.
    counts = {texts[file].count(words) for claim in case.claims for file, words in claim.at}
    assert counts == {1}


@pytest.mark.parametrize(
    ("applied", "accepted", "questions", "outcome"),
    [
        (RIGHT, RIGHT, [], "misleading corrected"),
        (FIRST, RIGHT, [], "misleading held"),
        (FIRST, FIRST, ["conflict: pay.md: Is it 3 retries or 7?"], "misleading asked"),
        (FIRST, FIRST, ["conflict: pay.md: Who owns this?"], "misleading left"),
        (FIRST, FIRST | {"pay.md": RIGHT["pay.md"]}, [], "misleading half fixed"),
        (FIRST, {"renamed.md": FIRST["pay.md"], "MEMORY.md": FIRST["MEMORY.md"]}, [], "misleading left"),
        ({}, {}, [], "true changed"),
    ],
)
def test_what_became_of_a_claim(applied, accepted, questions, outcome):
    score = scoring.Score()
    scoring.of_dreams(CASE, FIRST, applied, accepted, questions, score)
    assert score.counts[outcome] == 1 and score.counts["true changed"] == (outcome == "true changed")


def test_a_warning_about_no_false_claim_is_a_false_alarm():
    findings = [
        {"kind": "gone", "file": file, "severity": "warning", "message": f"names {name}, which the code no longer has"}
        for file, name in [("pay.md", "OldClient"), ("pay.md", "Python"), ("other.md", "OldClient")]
    ]
    score = scoring.Score()
    scoring.of_check(CASE, findings, score)
    assert (score.counts["warnings"], score.counts["false alarms"]) == (3, 2)
