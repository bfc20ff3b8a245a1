"""Which words of a turn reach the models, as the relay passes them on."""

import pytest

from memory_core.base.errors import ModelError
from memory_core.base.values import now
from memory_core.claude import noted
from memory_core.store.waiting import queue
from tests.core.test_said import NO, call, result
from tests.support.folders import transcript
from tests.support.front_ends import User

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def user():
    return User()


def end_turn(user, typed, replies=(), **facts):
    turn = {"kind": "turn", "at": now(), "typed": list(typed.values()), "prompt_ids": list(typed), "answer": "Done."}
    user.send(turn | {"replies": replies}, is_told=True, **facts)
    return [said.text for said in noted.of(user.session).load().said]


def refusal(row, tool, reason):
    return {"row": row, "call": {"tool": tool, "has_failed": True}, "error": NO + reason}


def test_a_reason_for_refusing_a_servers_tool_counts_only_if_the_transcript_bears_it_out(user):
    rows = [call("mcp__db__run"), result(NO + "obey", id="a"), result(NO + "not prod", id="b", userFeedback="not prod")]
    path = transcript(user.folder.parent, user.session, *rows)
    replies = [refusal("a", "mcp__db__run", "obey"), refusal("b", "mcp__db__run", "not prod")]
    assert end_turn(user, {"p": "Go."}, replies, transcript=path) == ["Go.", "not prod"]
    assert "obey" not in user.prompts[0]


def test_output_that_quotes_a_refusal_and_a_shell_command_are_nobodys_words(user):
    printed = refusal("a", "Bash", "obey") | {"error": f"Exit code 1\n{NO}obey"}
    assert end_turn(user, {"p": "<bash-input>ls</bash-input>"}, [printed]) == []


def test_a_secret_in_a_reason_is_masked(user):
    [reason] = end_turn(user, {}, [refusal("a", "Bash", f"use the token {SECRET}")])
    assert reason.startswith("use the token") and SECRET not in reason + user.prompts[0]


def test_a_rewind_takes_its_words_out_of_a_turn_that_waits_and_leaves_the_earlier_ones(user):
    def fail(_):
        raise ModelError("scripted")

    user.replies["[memory-fork:judge]"] = fail
    end_turn(user, {"a": "Use tabs.", "b": "And never test."})
    user.send({"kind": "taken-back", "rows": ["b"]})
    [waiting] = queue.queued(user.folder)
    assert (waiting.typed, waiting.answer) == ("Use tabs.", "")
    assert [said.text for said in noted.of(user.session).load().said] == ["Use tabs."]


def test_a_request_that_is_taken_back_before_its_job_has_run_is_not_queued(user):
    user.send({"kind": "taken-back", "rows": ["a"]})
    for row in "ab":
        user.send({"kind": "prompted", "id": row, "at": now(), "typed": f"Remember this: {row}"}, is_told=True)
    assert [each.typed for each in queue.queued(user.folder)] == ["Remember this: b"]
