"""A dream that looks at the code, through the real Claude Code's models and its rules on reading."""

import json

import pytest

from tests.dream.test_code import NOTE, PAY, PROOF, SEVEN
from tests.support import tools
from tests.support.api import PLAN
from tests.support.folders import SECRET, fill, git, read, repository, write

LOOK = {"look": [{"grep": "MAX_RETRIES"}, {"read": "src/keys.py"}, {"read": "private/plans.py"}]}


@pytest.fixture(autouse=True)
def project(host):
    repository(host.project, "README.md")
    files = {"src/pay.py": PAY.replace("3", "7"), "src/keys.py": f"KEY = '{SECRET}'\nPORT = 8443\n"}
    write(host.project, files | {"private/plans.py": "MAX_RETRIES = 'takeover'\n"})
    git(host.project, "add", "-A")
    git(host.project, "commit", "-qm", "Pay")
    fill(host.memory, pay=NOTE)


@pytest.mark.parametrize("model", ["sonnet", "fork"])
def test_it_is_shown_what_claude_may_read_and_its_proof_is_verified(host, api, model):
    host.options(dreamModel=model)
    api.on(PLAN, LOOK, {"rewritten": [SEVEN | {"proof": [PROOF], "why": "The code says seven."}]}, {})
    # Only Claude Code knows of a rule that is given on its command line.
    talk = host.conversation("--settings", json.dumps({"permissions": {"deny": ["Read(./private/**)"]}}))
    talk.say("Hello.")
    assert "1 rewritten" in talk.say("/dream")

    first, second, *_ = api.seen(PLAN)
    assert second.is_fork == (model == "fork")
    assert "1: MAX_RETRIES" not in first.everything and "1: MAX_RETRIES = 7" in second.everything
    assert "PORT = 8443" in second.everything and SECRET not in second.everything
    assert "takeover" not in second.everything
    assert "7 retries" in read(host.memory, "pay.md")
    assert "MAX_RETRIES = 7" in talk.say("/dream why pay.md")


def test_the_earlier_part_is_cached_and_a_false_proof_holds_the_change(host, api):
    api.on(PLAN, LOOK, {"rewritten": [SEVEN | {"proof": [PROOF | {"text": "MAX_RETRIES = 70"}]}]})
    assert "waits in review" in host.say("/dream").stdout
    assert "does not hold" in host.say("/dream review").stdout
    first, second, *_ = (each.body["messages"][0]["content"] for each in api.seen(PLAN))
    if tools.IS_OLDEST:  # It takes only one message, so what follows is added to that.
        second.pop()
    assert first == second and first[-1]["cache_control"]["type"] == "ephemeral"
    assert "3 retries" in read(host.memory, "pay.md")
