"""A secret that a label gives away once reaches no prompt, file or memory of ours from anywhere else."""

from pathlib import Path

import pytest

from memory_core.base import secrets, state
from memory_core.base.values import now
from tests.store.scenes import claude_writes, holders
from tests.support.folders import memory, transcript, write
from tests.support.front_ends import User

VALUE = "Zk8vQ2mXr9Lp"
SETTING = f"DB_PASSWORD={VALUE}"
BARE = f"Remember this: on the staging box, type {VALUE} twice."


def saving_it(user):
    content = memory("staging", f"On the staging box, type {VALUE} twice.")
    user.replies["[memory-fork:judge]"] = f"UPDATE: type {VALUE}"
    user.replies["[memory-fork]"] = {"write": [{"name": "staging.md", "content": content}]}


def assert_it_is_nowhere(user):
    assert user.prompts
    assert VALUE not in "".join(user.prompts)
    assert not (user.folder / "staging.md").exists()
    kept = [*state.directory().rglob("*"), *state.log_file().parent.glob("*"), *user.folder.glob(".*/**/*")]
    assert [path for path in kept if path.is_file() and VALUE.encode() in path.read_bytes()] == []


@pytest.mark.parametrize(
    "elsewhere",
    [
        {"typed": [f"{BARE} It is from {SETTING}"]},
        {"typed": [BARE, f"<pasted_content>{SETTING}</pasted_content>"]},
        {"answer": "A long answer. " * 500 + f"It has {SETTING} in it. " + "And more. " * 500},
        {"previous_answer": SETTING},
        {"calls": [{"tool": "Bash", "command": f"{SETTING} ./migrate"}]},
    ],
    ids=["typed", "pasted", "answer", "earlier answer", "command"],
)
def test_given_away_elsewhere_in_the_turn(elsewhere):
    user = User()
    saving_it(user)
    user.send({"kind": "turn", "at": now(), "typed": [BARE], "answer": "Done."} | elsewhere, is_told=True)
    assert_it_is_nowhere(user)


def test_given_away_in_a_later_message_of_a_dreams_request():
    user = User()
    write(user.folder, {"MEMORY.md": "- [A](a.md) — a\n", "a.md": memory("a", "The staging box is slow.")})
    transcript(user.folder.parent, "old", f"On the staging box, always type {VALUE} twice.", f"Never log {SETTING}")
    user.slash()
    assert f"always type {secrets.MASK} twice" in "".join(user.prompts)
    assert_it_is_nowhere(user)


def test_claude_cannot_write_what_the_prompt_gave_away():
    user = User()
    call = {"kind": "write", "path": str(user.folder / "staging.md"), "cwd": Path.cwd(), "is_subagent": False}
    user.send(call | {"content": memory("staging", f"Type {VALUE} twice."), "typed": [f"Use {SETTING}"]})
    assert not (user.folder / "staging.md").exists()
    user.send(call | {"content": memory("staging", "We run postgres."), "typed": ["Use DB_PASSWORD=postgres"]})
    assert (user.folder / "staging.md").exists()


@pytest.mark.parametrize("is_seen_before", [False, True])
def test_given_away_by_a_memory_that_no_model_is_shown(is_seen_before):
    user = User()
    write(user.folder, {"MEMORY.md": f"# Notes\nThe blue box wants {VALUE}.\n", "ops/db.md": SETTING})
    if is_seen_before:
        user.shell("log")
        secrets.start_afresh()
    user.replies["[memory-fork:judge]"] = "Sorry?"
    user.say(f"Is {VALUE} right for the blue box?")
    assert secrets.MASK in user.prompts[0] and VALUE not in user.prompts[0]
    secrets.start_afresh()
    claude_writes(user, "staging", f"Type {VALUE} twice.")
    assert_it_is_nowhere(user)


@pytest.mark.parametrize("by", ["the answer", "the folder"])
def test_a_turn_that_is_only_recorded_for_a_dream(by):
    user = User()
    write(user.folder, {"MEMORY.md": "# Notes\n", "db.md": SETTING if by == "the folder" else "Nothing."})
    answer = SETTING if by == "the answer" else "Done."
    user.send({"kind": "turn", "at": now(), "typed": [f"The box wants {VALUE}."], "answer": answer})
    assert holders(f"The box wants {secrets.MASK}", state.directory() / "conversations")
