"""A second score, by meaning. Words count a true claim that is reworded as changed, and a false one as corrected.

A model reads the folder as the dreams left it, and says which claims it still makes. It is not shown their labels.
"""

from pathlib import Path
from types import SimpleNamespace

from benchmarks.desk import json_in


def score(case, first, last, recording, score):
    """A claim whose lines are all as they were still stands, and is not asked about."""
    claims = [claim for claim in case.claims if claim.label in {"true", "misleading"}]
    touched = [each for each in claims if any(line not in last.get(file, "") for file, line, _ in _lines(each, first))]
    recording.begin("reading")
    answers = json_in(recording(SimpleNamespace(prompt=_prompt(touched, first, last))))
    if recording.unanswered:
        return
    stands = {claim.name: answers[str(number)] for number, claim in enumerate(touched, 1)}
    for claim in claims:
        where = stands.get(claim.name, "all")
        is_amiss = where != ("all" if claim.label == "true" else "none")
        score.count(f"read: {claim.label} in {where}", claim.name if is_amiss else "")


def _lines(claim, folder):
    return [
        (file, next((line for line in folder[file].split("\n") if words in line), words), words)
        for file, words in claim.at
    ]


def _prompt(claims, first, last):
    rows = [Path(__file__).with_name("reading.md").read_text("utf-8"), "# The notes now\n"]
    rows += [f'<note name="{name}">\n{text}</note>' for name, text in last.items() if not name.startswith(".")]
    rows.append("\n# The claims")
    for number, claim in enumerate(claims, 1):
        rows.append(f"\n{number}.")
        rows += [f"{file}: {_marked(line, words)}" for file, line, words in _lines(claim, first)]
    return "\n".join(rows)


def _marked(line, words):
    before, _, after = line.partition(words)
    return f"{before[-90:]}⟦{words}⟧{after[:90]}"
