"""Which model a dream asks, and what it does when a request is refused or a change has a fault."""

from itertools import pairwise

import pytest

from benchmarks.generate import generate
from dream_pass import dream
from dream_pass.planner import Request
from memory_core.base.values import now
from memory_core.changes.runs import Tokens
from memory_core.claude.quotes import Said
from memory_core.folder.snapshot import take
from memory_core.llm.model import Answer, Model
from memory_core.store.local import seen
from tests.dream.test_agenda import CORRECTION, OLD_CLAIM, append, sent, shown
from tests.support.folders import fill, read, write
from tests.support.scripted import Scripted

TOO_LARGE = Answer(fault="api error 400 unknown", status=400)


@pytest.mark.parametrize(
    ("fork", "session", "memories", "askee"),
    [
        ("if cheap", "this-session", 4, "fork"),
        ("if cheap", "another", 4, "sonnet"),
        ("if cheap", "this-session", 40, "sonnet"),
        ("never", "this-session", 4, "sonnet"),
        ("always", "another", 40, "fork"),
    ],
)
def test_it_forks_only_a_cached_conversation_that_is_the_evidence(folder, workspace, fork, session, memories, askee):
    generate(folder, memories)
    model = Scripted({})
    said = [Said(text="We left Heroku.", at=now(), session=session)]
    run = dream.dream(workspace, Model(model), Request(said=said, fork=fork)).run
    assert model.askees == [askee] and run.models == {askee: run.tokens}


@pytest.mark.parametrize("is_deep", [False, True])
def test_a_model_that_refuses_the_size_gets_smaller_parts(folder, dreamt, is_deep):
    made = generate(folder, 40)

    def small_model(prompt):
        return TOO_LARGE if len(prompt) > 60_000 else {}

    run, prompts = dreamt(small_model, is_deep=is_deep)

    answered = [prompt for prompt in prompts if len(prompt) <= 60_000]
    assert run.status == "unchanged" and shown(answered) == set(made.names) and sent(answered) <= 250_000
    assert seen.unread(take(folder)) == []


def test_a_model_that_refuses_every_size_is_a_failure(folder, dreamt):
    generate(folder, 40)
    run, prompts = dreamt(TOO_LARGE)
    assert run.status == "failed" and len(prompts) <= 4 and len(seen.unread(take(folder))) == 40


AT_LIMIT = {"tokens": Tokens(output=8_000), "is_at_limit": True}
CUT_OFF = ['{"rewritten": [{"fi', Answer("First I will think", **AT_LIMIT), Answer(fault="cut off", **AT_LIMIT)]


@pytest.mark.parametrize("cut_off", CUT_OFF)
@pytest.mark.parametrize(("memories", "most"), [(40, 70_000), (5, 18_000)])
def test_after_a_reply_that_was_cut_off_it_goes_on_with_smaller_parts(folder, dreamt, cut_off, memories, most):
    made = generate(folder, memories)

    run, prompts = dreamt(lambda prompt: cut_off if len(prompt) > most else {})

    cut = [len(prompt) for prompt in prompts if len(prompt) > most]
    assert cut and all(later < earlier * 0.8 for earlier, later in pairwise(cut))
    assert run.status == "unchanged" and shown(prompts[len(cut) :]) == set(made.names)
    assert seen.of(folder).load().request_limit is None


def test_a_reply_that_is_whole_at_its_limit_is_used(folder, dreamt):
    generate(folder, 40)
    run, prompts = dreamt(Answer("{}", **AT_LIMIT))
    assert (run.status, len(prompts)) == ("unchanged", 1)


def test_a_reply_that_is_always_cut_off_is_a_failure(folder, dreamt):
    generate(folder, 40)
    run, prompts = dreamt(CUT_OFF[1])
    assert "cut off" in run.note and len(prompts) <= 5 and run.tokens.output == 8_000 * len(prompts)


@pytest.mark.parametrize("fault", [TOO_LARGE, Answer(tokens=Tokens(output=900), fault="no answer in time")])
def test_what_was_too_much_does_not_go_out_with_the_next_dream(folder, dreamt, fault):
    generate(folder, 120)
    dreamt(lambda prompt: fault if len(prompt) > 130_000 else {})
    assert 0 < max(map(len, dreamt({})[1])) <= 130_000


@pytest.mark.parametrize(("status", "written"), [(400, 0), (500, 0), (529, 50)])
def test_an_outage_does_not_shrink_the_next_dream(folder, dreamt, status, written):
    made = generate(folder, 40)
    dreamt(Answer(tokens=Tokens(output=written), fault="down", status=status))
    assert shown(dreamt({})[1][:1]) == set(made.names)


def test_a_deep_dream_keeps_its_earlier_parts_when_a_later_one_fails(folder, dreamt):
    generate(folder, 120)
    run, prompts = dreamt({}, Answer(fault="down"), is_deep=True)
    assert "down" in run.refused[0].why and len(seen.unread(take(folder))) == 120 - len(shown(prompts[:1]))


def test_two_parts_that_mend_one_index_line_do_not_cancel_each_other(folder, dreamt):
    generate(folder, 120)
    write(folder, {"MEMORY.md": f"Deploys go to Heroku.\n{read(folder)}"})
    run, prompts = dreamt({"index_edits": [{"old": "to Heroku", "new": "to Fly.io"}]}, is_deep=True)
    assert len(prompts) > 1 and run.refused == () and read(folder).startswith("Deploys go to Fly.io.")


def test_a_second_look_sends_only_the_faulty_change_and_keeps_the_others(folder, dreamt):
    fill(folder, a="Alpha, port 8443.", b="Beta, port 9090.", c="Gamma.")

    def edit(file, old, new):
        return {"file": file, "edits": [{"old": old, "new": new}]}

    first = {"rewritten": [edit("a.md", "8443", "8444"), edit("b.md", "port  9090", "port 9091")]}
    second = {"rewritten": [edit("a.md", "8443", "1"), edit("b.md", "port 9090", "port 9091")]}

    run, prompts = dreamt(first, second | {"removed": [{"file": "c.md"}]})

    assert shown(prompts[1:]) == {"b.md"} and "is not in the file" in prompts[1]
    assert "8444" in read(folder, "a.md") and "9091" in read(folder, "b.md")
    assert (folder / "c.md").exists() and run.refused == ()


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_a_memory_seen_in_passages_is_shown_whole_before_it_is_removed(folder, dreamt, is_confirmed):
    made = generate(folder, 60)
    outdated = made.names[40]
    append(folder, outdated, OLD_CLAIM)
    dreamt({})
    for name in made.names[10:14]:
        append(folder, name, CORRECTION)
    removal = {"removed": [{"file": outdated}]}

    _, [first, second] = dreamt(removal, removal if is_confirmed else {})

    assert f"passages of {outdated}" in first and shown([second]) == {outdated}
    assert (folder / outdated).exists() != is_confirmed
