"""A dream's requests through the host, which passes on neither the API's words nor why a reply ended."""

import json

import pytest

from benchmarks.generate import generate
from tests.support.api import PLAN, Cut, Status
from tests.support.folders import fill
from tests.support.tools import claude

# With this limit, the stand-in counts this reply as all that was allowed.
LIMIT = {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "3048"}
AT_THE_LIMIT = Cut("Let me think. " * 300)


@pytest.mark.parametrize("too_much", [Status(400), AT_THE_LIMIT], ids=["refused", "cut"])
def test_it_goes_on_with_smaller_parts(host, api, too_much):
    generate(host.memory, 20)
    api.on(PLAN, too_much, {})

    done = host.say("/dream", **LIMIT)

    first, *rest = (len(request.prompt.encode()) for request in api.seen(PLAN))
    assert done.returncode == 0 and len(rest) > 1 and max(rest) <= first / 2
    assert all(request.body["stream"] for request in api.seen(PLAN))


def test_a_reply_that_breaks_off_is_sent_for_once_and_counted(host, api):
    fill(host.memory, a="Alpha.", b="Beta.")
    api.on(PLAN, Cut('{"removed": [', None))

    assert host.say("/dream").returncode == 1

    [request] = api.seen(PLAN)
    [spent] = json.loads(host.find("spending.json")[0].read_bytes())["days"].values()
    assert spent["input"] == pytest.approx(len(request.prompt.encode()) / 3.5, abs=3) and spent["output"]


@pytest.mark.parametrize("build", ["", "claude-code-oldest"])
def test_a_retry_continues_the_request_or_on_an_old_host_repeats_it(host, api, build):
    host.program = claude(build)
    fill(host.memory, a="Alpha.", b="Beta.")
    api.on(PLAN, "Gladly!", {"removed": [{"file": "b.md"}]})

    host.say("/dream")

    first, second = api.seen(PLAN)
    assert first.prompt in second.everything and "Gladly!" in second.everything
    assert not (host.memory / "b.md").exists()
    is_oldest = "claude-code-oldest" in host.program.parts
    assert len(second.body["messages"]) == (1 if is_oldest else 3)
