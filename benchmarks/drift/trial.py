"""One case from start to end: `check`, and then dreams until every memory has been checked against the code."""

import tempfile
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from benchmarks.drift import reading, repositories, scoring
from benchmarks.months.product import Product
from tests.support.api import PLAN, SURVEY, StandIn

_MOST_DREAMS = 4


@dataclass
class Result:
    score: scoring.Score
    # Once what the dreams held is accepted. None while the first dream lacks a reply.
    folder: dict | None = None


def replayed(case, plugin, recording):
    api = StandIn()
    api.on(PLAN, recording)
    api.on(SURVEY, recording)
    try:
        variables = {"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_API_KEY": "not-a-key"}
        return scored(case, plugin, variables, "the-recording", recording)
    finally:
        api.close()


def scored(case, plugin, api_variables, model, recording=None):
    """With no model, only `check` is scored."""
    with tempfile.TemporaryDirectory() as directory:
        scratch = Path(directory)
        case.copy_notes(scratch / "memory")
        repositories.check_out(case, scratch / "project")
        (scratch / "transcripts").mkdir()
        product = Product(plugin, scratch, api_variables, model, max(case.releases.values()) + timedelta(days=1))
        result = Result(scoring.Score())
        scoring.of_check(case, product.findings(), result.score)
        if model:
            _dream(case, product, recording, result)
        return result


def _dream(case, product, recording, result):
    first, questions = product.texts(), []
    for number in range(1, _MOST_DREAMS + 1):
        if recording:
            recording.begin(f"dream {number}")
        run = product.dream(is_deep=False)
        if recording and recording.unanswered:
            if number == 1:
                return
            break  # The dreams before it are scored.
        result.score.count("dreams", run["note"] if run["status"] == "failed" else "")
        for each in run["refused"]:
            result.score.count("refused", f"{each['what']}: {each['why']}")
        for each in run["held"]:
            if each["what"].startswith("conflict"):
                questions.append(f"{each['what']}: {each['why']}")
            elif not each["what"].startswith("rule"):
                result.score.count("held", f"{each['what']}: {each['why']}")
        if not product.has_more_to_read:
            break
    applied = product.texts()
    product.accept_all()
    result.folder = product.texts()
    scoring.of_dreams(case, first, applied, result.folder, questions, result.score)
    if recording:
        result.score.counts["bytes sent"] = recording.bytes_sent
    if recording and not product.is_release:
        reading.score(case, first, result.folder, recording, result.score)
