"""`run --model`, against the stand-in API."""

import json

import pytest

from dream_pass import sdk
from tests.support.api import PLAN, BrokenOff, Status
from tests.support.folders import fill
from tests.support.host import KEY

REMOVE_B = {"removed": [{"file": "b.md"}]}


@pytest.fixture
def run(api, folder, shell, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setattr(sdk, "_RETRY_SECONDS", (0, 0))
    fill(folder, a="Alpha.", b="Beta.")
    return lambda: shell("run", "--model", "some-model", folder)


@pytest.mark.parametrize("kind", ["overloaded_error", "api_error", "rate_limit_error"])
def test_a_passing_fault_in_mid_stream_is_retried(run, api, folder, kind):
    api.on(PLAN, BrokenOff(kind), BrokenOff(kind), REMOVE_B)
    code, said = run()
    assert code == 0 and "1 removed" in said and not (folder / "b.md").exists()


def test_an_overload_that_lasts_is_named_after_three_tries(run, api, folder):
    api.on(PLAN, BrokenOff())
    code, said = run()
    assert code == 1 and "overloaded; try again later" in said
    assert len(api.seen(PLAN)) == 3 and (folder / "b.md").exists()


@pytest.mark.parametrize("fault", [BrokenOff("invalid_request_error"), Status(401)])
def test_a_fault_that_would_recur_is_not_retried(run, api, fault):
    api.on(PLAN, fault)
    assert run()[0] == 1 and len(api.seen(PLAN)) == 1


@pytest.mark.parametrize(
    ("limit", "asked"), [("4096", 4096), (" 8192 ", 8192), ("64000", 32000), ("0", 32000), ("lots", 32000)]
)
def test_the_users_limit_on_output_holds(run, api, monkeypatch, limit, asked):
    monkeypatch.setenv("CLAUDE_CODE_MAX_OUTPUT_TOKENS", limit)
    run()
    assert api.seen(PLAN)[0].body["max_tokens"] == asked


def test_no_request_pays_to_write_a_cache_that_nothing_reads(run, api):
    run()
    assert api.ours and "cache_control" not in json.dumps([request.body for request in api.ours])
