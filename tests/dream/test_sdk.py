"""`run --model`, against the stand-in API."""

import json

import pytest

from benchmarks.generate import generate
from dream_pass import sdk
from memory_core.llm import spending
from memory_core.llm.prompts import Prompt
from tests.support.api import PLAN, BrokenOff, Cut, Held, Status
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


@pytest.mark.parametrize(("reply", "sent"), [(BrokenOff(), 3), (Cut("{", None), 1), (Held({}), 1), (Status(500), 0)])
def test_what_was_sent_is_counted_though_no_answer_came(run, api, shell, folder, reply, sent):
    api.on(PLAN, reply)
    assert shell("run", "--model", "some-model", "--timeout", "3", folder)[0] == 1
    each = len(api.seen(PLAN)[0].prompt.encode()) / 3.5
    assert spending.ledger().load().today.input == pytest.approx(sent * each, abs=3)


def test_a_retry_continues_the_request(run, api):
    api.on(PLAN, "Gladly!", REMOVE_B)
    assert run()[0] == 0
    first, [asked, replied, _] = (request.body["messages"] for request in api.seen(PLAN))
    assert first == [asked] and replied == {"role": "assistant", "content": [{"type": "text", "text": "Gladly!"}]}
    assert "Alpha." not in api.seen(PLAN)[1].text


def test_a_request_that_will_be_continued_is_cached_with_few_marks(run, api):
    prompt = Prompt("[dream-pass] This message comes from a test.\n", is_cached=True)
    for number in range(3):
        prompt = prompt.continued("Look.", f"Result {number}.")
    sdk.Sdk("some-model", 60).complete("sonnet", prompt)
    marks = ["cache_control" in message["content"][0] for message in api.seen(PLAN)[0].body["messages"]]
    assert marks == [True, *[False] * 5, True]


@pytest.mark.parametrize("too_much", [Status(400), Status(413), Cut('{"rewritten": [')])
def test_it_goes_on_with_smaller_parts(run, api, folder, too_much):
    generate(folder, 20)
    api.on(PLAN, too_much, {})
    assert run()[0] == 0
    first, *rest = (len(request.prompt.encode()) for request in api.seen(PLAN))
    assert len(rest) > 1 and max(rest) <= first / 2
