"""An error that a second conversation meets, and a fact that holds only for a while."""

import pytest

from memory_core.relay.jobs import ToolCall
from memory_core.store.local import learnt, switch
from tests.fork.test_events import Relay
from tests.support.folders import SECRET, fill, memory, read

ERROR = "cat: illegal option -- A"
FAILS = ToolCall(tool="Bash", command="cat -A a.txt 2>&1 | tail", output=ERROR)
WORKS = ToolCall(tool="Bash", command="cat -v a.txt", output="a")


def saved(advice="Use `cat -v`."):
    return {"write": [{"name": "cat.md", "content": memory("cat", f"`cat -A` prints `{ERROR}`. {advice}")}]}


@pytest.fixture
def talk(workspace):
    """A turn that the judge skips, as the prompts that it took."""

    def run(session, *calls, reply=None):
        relay = Relay(workspace, "SKIP", reply or {}, session=session)
        relay.say("Look at the file.", calls=calls)
        return relay.prompts

    return run


def test_the_judge_sees_what_a_failing_call_printed(talk):
    compiles = ToolCall(tool="Bash", command="tsc", has_failed=True, output=f"Exit code 2\na.ts(1,2): error {SECRET}")
    [judge] = talk("one", FAILS, WORKS, compiles)
    assert f"3 calls, 2 failed\nFAILED Bash {FAILS.command} → {ERROR}\nBash cat -v" in judge
    assert "FAILED Bash tsc → a.ts(1,2): error" in judge
    assert SECRET not in judge


def test_a_second_conversation_asks_for_its_memory(talk, workspace, folder, store):
    assert len(talk("one", FAILS, WORKS)) == len(talk("one", FAILS, WORKS)) == 1
    _, writer = talk("two", FAILS, WORKS, reply=saved())
    assert f"| {ERROR}\n  then worked Bash: cat -v a.txt" in writer
    assert "`cat -v`" in read(folder)
    [error] = next(iter(store.history)).run.files[0].errors
    assert (error.text, error.conversations) == (ERROR, 2)
    assert "illegal" not in learnt.of(workspace).path.read_text()


@pytest.mark.parametrize(("calls", "askings"), [((FAILS, WORKS), [0, 1, 0, 0]), ((FAILS,), [0, 1, 1, 0])])
def test_it_is_asked_once_or_twice_if_no_fix_was_seen(talk, calls, askings):
    assert [len(talk(session, *calls)) - 1 for session in "abcd"] == askings


def test_not_if_a_memory_quotes_it(talk, folder):
    fill(folder, cat=f"Mind `{ERROR}`.")
    assert [len(talk(session, FAILS)) for session in "ab"] == [1, 1]


@pytest.mark.parametrize("advice", ["Use `gcat -A`.", "See https://example.com/x.", "Pass `--no-verify`."])
def test_advice_that_was_not_seen_to_work_is_held(talk, folder, store, advice):
    talk("one", FAILS)
    talk("two", FAILS, WORKS, reply=saved(advice))
    assert not (folder / "cat.md").exists()
    assert len(store.inbox.load().items) == 1


def test_a_conversation_that_began_without_us_stays_due_though_its_later_turns_are_judged(workspace):
    for session, before in (("new", ""), ("resumed", "An answer from last month.")):
        relay = Relay(workspace, "SKIP", session=session)
        relay.say("Go on.", previous_answer=before)
        relay.say("And on.", previous_answer="Done.")
    known = learnt.of(workspace).load()
    assert (known.saving_in("new"), known.saving_in("resumed")) == ("judged", "missed")


def test_with_saving_off_nothing_is_tallied_and_no_dream_will_read_it(talk, workspace, folder):
    talk("one")
    switch.of(folder).set(is_on=False)
    talk("two", FAILS)
    known = learnt.of(workspace).load()
    assert (known.saving_in("one"), known.saving_in("two"), known.lines) == ("judged", "off", {})


@pytest.mark.parametrize("typed", ["test_pay is flaky this week", "Il deploy è fermo fino a lunedì"])
def test_the_writer_is_asked_how_long_a_passing_fact_holds_in_any_language(save, typed):
    _, (_, writer) = save(typed, "UPDATE: it", {})
    assert "holds_until" in writer
