"""The model port's meter, and its way of telling a reply that was cut from one that is wrong."""

import json

import pytest

from memory_core.llm import replies, spending
from memory_core.llm.model import Model
from memory_core.llm.prompts import Prompt
from memory_core.llm.replies import NotJsonError, Reply, UnfinishedError
from tests.support.scripted import Scripted


def test_a_call_that_the_user_stops_is_counted():
    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Model(Scripted(stop)).quick(Prompt("x" * 3_500))
    assert spending.ledger().load().today.input == 1_000


def test_a_reply_that_is_cut_anywhere_is_unfinished():
    whole = json.dumps({"added": [{"file": "a.md", "content": 'Café "Zoë" \\ {x}\n', "line": 12}]}, indent=1)
    for end in range(1, len(whole)):
        with pytest.raises(UnfinishedError):
            replies.parse(f"```json\n{whole[:end]}", Reply)


@pytest.mark.parametrize("text", ["", "Sorry, no.", '{"a": [1, 2}', '{"a": "b" "c": 1}', "{} and so on"])
def test_a_reply_that_is_wrong_is_not_taken_for_unfinished(text):
    with pytest.raises(NotJsonError) as caught:
        replies.parse(text, Reply)
    assert caught.type is NotJsonError
