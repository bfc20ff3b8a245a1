import pytest

from memory_core.base.errors import ReplyError
from memory_core.llm.prompts import Prompt
from memory_fork import judge
from memory_fork.judge import Lesson


@pytest.mark.parametrize(
    "reply",
    [
        "Nothing here lasts.\n\nSKIP",
        "The user ran tests. Verdict: **SKIP**",
        "<thinking>UPDATE: maybe?</thinking>SKIP",
        "This is about SQL UPDATE statements, so SKIP.",
        "UPDATE: would be wrong here.\nFinal answer: SKIP",
        '{"verdict": "SKIP"}',
        "```\nSKIP\n```",
        "<answer>skip</answer>",
        "UPDATE: sería un error.\nRespuesta final: SKIP",
    ],
)
def test_a_skip(reply):
    assert judge.read_verdict(reply) is None


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ("It is not a SKIP.\n\n## UPDATE: use tabs", "update"),
        ("I considered SKIP, but my verdict is UPDATE: use tabs", "update"),
        ("> **UPDATE** — use tabs", "update"),
        ("```\nUPDATE: use tabs\n```", "update"),
        ("UPDATE\nuse tabs", "update"),
        ("`REMEMBER: use tabs`", "remember"),
        ("1. FORGET: use tabs", "forget"),
        ("AGAIN：use tabs", "again"),
        ("**UPDATE:** use tabs", "update"),
        ("**UPDATE: use tabs**", "update"),
        ("[UPDATE] - use tabs", "update"),
        ('{"verdict": "UPDATE: use tabs"}', "update"),
    ],
)
def test_a_lesson(reply, kind):
    assert judge.read_verdict(reply) == Lesson("use tabs", kind)


@pytest.mark.parametrize(
    "form", ["UPDATE: {}", "**UPDATE:** {}", "`UPDATE: {}`", "```\nUPDATE — {}\n```", "UPDATE\n{}"]
)
@pytest.mark.parametrize(
    "lesson",
    ["'-name' entries are removals", "--force is banned", "`make ship` is `make deploy`", "**kwargs go to __init__",
     '"main" is called "trunk"', "*.lock files end in {hash}", "-1 means none", ":memory: is for tests"],
)  # fmt: skip
def test_a_lesson_reaches_the_writer_whole(form, lesson):
    assert judge.read_verdict(form.format(lesson)).text == lesson


def test_a_lesson_may_hold_the_word_skip():
    assert judge.read_verdict("UPDATE: never mark a test SKIP").text == "never mark a test SKIP"


@pytest.mark.parametrize("reply", ["", "I cannot help with that.", Prompt.load(judge.__file__, "judge").text])
def test_no_verdict_is_a_failure_and_not_a_skip(reply):
    with pytest.raises(ReplyError):
        judge.read_verdict(reply)
