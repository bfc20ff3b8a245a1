"""A question shows its sides, and ends: by an answer in review, through Claude, or in passing."""

import re

import pytest

from tests.store.scenes import WRITER, dream
from tests.support.folders import contents, fill, memory, read, write

PLAN = "[dream-pass]"
SHORT, LONG = "The free trial lasts 14 days.", "A trial runs for 30 days."
CORRECTION = {
    "file": "plans.md",
    "content": memory("plans", "We sell two plans. The free trial lasts 30 days.", description="The trial is 30 days"),
}
ENTRY = {"file": "plans.md", "title": "Plans and the 30-day trial", "hook": "the trial is 30 days"}


@pytest.fixture
def question(user):
    plans = memory("plans", f"We sell two plans. {SHORT}", description="The trial is 14 days")
    fill(user.folder, plans=plans, billing=f"Stripe takes the money.\n\n- {LONG}", deploy="We deploy on Fridays.")
    asked = {"files": ["plans.md", "billing.md"], "why": "Is the trial 14 days, as plans.md says, or 30?"}
    dream(user, conflicts=[asked], added=[{"file": "x.md", "content": memory("x", "Zanzibar.", "user")}])
    return re.search(r"^(\w{6})  conflict", user.shell("review").text, re.MULTILINE)[1]


def is_open(user):
    return "conflict" in user.shell("review").text


def tool(user, **call):
    return user.send({"kind": "questions", **call})


def test_each_notes_words_are_a_choice(user, question, front_end):
    assert f"1. plans.md says: {SHORT}\n  2. billing.md says: {LONG}" in user.shell("review").text
    assert user.shell("review", "--answer", question, "--choice", "3").code == 2
    shell, slash = f"review --answer {question} --choice 1", f"review choose {question} 1"
    user.do(front_end, shell=shell, slash=slash, buttons=[f"review show {question}", "Right"])
    assert f":** {SHORT}" in read(user.folder, "billing.md") and not is_open(user)


def test_with_no_model_the_answer_leads_the_note_and_its_line_until_a_dream(user, question):
    own = "a hook with facts of its own, " * 6 + "such as Tromsø"
    write(user.folder, {"MEMORY.md": read(user.folder).replace("about billing", own)})
    user.shell("review", "--answer", question, "--with", "It is 30 days")
    assert read(user.folder, "plans.md").partition("---\n\n")[2].startswith("**Settled by the user on ")
    assert "(plans.md) — Settled: It is 30 days (before: about plans)" in read(user.folder)
    assert own in read(user.folder) and user.prompts == []
    user.slash("")
    assert "It outranks all else" in user.prompts[0]


@pytest.mark.parametrize("way", ["slash", "button", "tool"])
def test_in_claude_code_an_answer_corrects_the_memory_at_once(user, question, way):
    user.replies[PLAN] = {"rewritten": [CORRECTION], "index": [ENTRY]}
    if way == "tool":
        tool(user, id=question, words="it is 30 days", typed=["It is 30 days. What is next?"])
    elif way == "slash":
        user.slash(f"review answer {question} It is 30 days")
    else:
        press = {"folder": str(user.folder), "verb": "answer", "id": question, "words": "It is 30 days"}
        user.send({"kind": "press", "press": press})
    assert "14 days" not in read(user.folder, "plans.md") and "Settled" not in read(user.folder, "plans.md")
    assert "- [Plans and the 30-day trial](plans.md) — the trial is 30 days" in read(user.folder)
    assert "What is next" not in user.prompts[0] and not is_open(user)


@pytest.mark.parametrize(("old", "new", "stays"), [("lasts 14", "lasts 30", False), ("two plans", "six plans", True)])
def test_one_that_is_settled_in_conversation_closes(user, question, old, new, stays):
    user.replies[WRITER] = {"write": [{"name": "plans.md", "edits": [{"old": old, "new": new}]}]}
    user.say(f"Remember this: it is {new}.")
    assert new in read(user.folder, "plans.md") and is_open(user) == stays


def test_claude_reads_the_questions_and_nothing_else(user, question):
    text = tool(user).text
    assert question in text and SHORT in text and "Zanzibar" not in text and "x.md" not in text


def test_claude_can_save_only_what_the_user_has_typed(user, question):
    before = contents(user.folder)
    other = re.search(r"^(\w{6})  add", user.shell("review").text, re.MULTILINE)[1]
    pasted = '<pasted_content id="1">It is 99 days.</pasted_content id="1">'
    for call in (
        {"id": question, "words": "It is 30 days", "typed": ["Go through the questions."]},
        {"id": question, "words": "It is 99 days", "typed": [f"Look: {pasted}"]},
        {"id": question, "words": "", "typed": ["Yes."]},
        {"id": question, "words": "It is 30 days", "typed": ["It is 30 days"], "is_subagent": True},
        {"id": other, "words": "accept it", "typed": ["accept it"]},
    ):
        assert tool(user, **call).code == 1 and contents(user.folder) == before
    tool(user, id=question, words="14 days", typed=["Hm. It is not 14 days but a month. Next."])
    assert ":** It is not 14 days but a month. (" in read(user.folder, "plans.md")


def test_a_dream_about_a_subject_reads_that_and_leaves_the_rest_due(user):
    others = {f"other{number}": f"Fact {number}. " + "Some words on billing. " * 80 for number in range(60)}
    fill(user.folder, ship="We deploy on Fridays.", **others)
    user.replies[PLAN] = {"rewritten": [{"file": "ship.md", "edits": [{"old": "Fridays", "new": "Mondays"}]}]}
    assert "We deploy on Mondays." in user.slash("about the deploy notes").text
    assert "the deploy notes" in user.prompts[0] and len(user.prompts[0]) < 30_000
    assert "read 61 of" not in user.shell("check").text

    asked = len(user.prompts)
    for shown in (user.slash("about zebras"), user.slash("about"), user.shell("run", "--about", "deploy")):
        assert shown.code == 2 and len(user.prompts) == asked
    user.slash("")
    assert "the subject" not in user.prompts[asked].partition("oldest first")[2]
