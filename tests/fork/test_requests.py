import pytest

from benchmarks.upkeep import turns
from memory_core.claude import requests


@pytest.mark.parametrize(
    "typed",
    [
        "Remember this: X",
        "Remember this:\r\nX",
        "Thanks. please remember: X",
        "Remember that we use tabs.",
        "请记住这个",
        "Add that to your memory",
    ],
)
def test_a_request_to_remember(typed):
    assert requests.asks_to_remember(typed) and not requests.asks_to_forget(typed)


@pytest.mark.parametrize("typed", ["Forget the tabs rule.", "ok, forget what I told you about X", "Forget this: X"])
def test_a_request_to_forget(typed):
    assert requests.asks_to_forget(typed) and not requests.asks_to_remember(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "Remember that bug we had?",
        'The mail says "Remember this: X"',
        "Look:\n> Remember this: X",
        "Forget that.",
        "Translate this:\nBe brief. Remember: we use tabs.",
    ],
)
def test_the_judge_decides_the_rest(typed):
    assert not turns.skips_the_judge(typed)


def test_of_the_labelled_prompts_only_requests_skip_the_judge_and_all_of_those_are_queued_at_once():
    orders, others = turns.prompts()
    assert [typed for typed in others if turns.skips_the_judge(typed)] == []
    assert all(map(requests.may_be_request, orders)) and sum(map(turns.skips_the_judge, orders)) >= 23
