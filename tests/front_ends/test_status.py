"""`status` shows what was counted, on one screen."""

import json
from datetime import date, timedelta

import pytest

from memory_core.base.values import now
from memory_core.changes.runs import Tokens
from memory_core.llm import spending
from memory_core.store.local import activity
from tests.rules.ruled import Ruled
from tests.store.scenes import WRITER, dream
from tests.support.folders import fill, memory


@pytest.fixture
def user():
    user = Ruled()
    fill(user.folder, pnpm=memory("pnpm", user.WORDS, "feedback"), port="Staging is on port 80.")
    return user


def counted(user):
    return json.loads(user.shell("status", "--json").text)


def save(user, name):
    user.replies[WRITER] = {"write": [{"name": f"{name}.md", "content": memory(name, f"The fact of {name}.")}]}
    user.say(f"Remember this: the fact of {name}.")


def test_an_unused_folder_has_only_zeros(user):
    keys = ("saved", "corrected", "shown", "stopped", "waiting", "tokens")
    assert [counted(user)[key] for key in ("version", *keys)] == [1, 0, 0, 0, 0, 0, 0]
    assert "%" not in user.slash("status").text


def test_each_figure_is_what_happened(user):
    save(user, "kept")
    save(user, "undone")
    user.slash("undo", command="memory-fork")
    edit = {"file": "port.md", "edits": [{"old": "80", "new": "81"}]}
    dream(user, rewritten=[edit], conflicts=[{"files": ["pnpm.md"], "why": "Still so?"}])
    user.add()
    for _ in range(23):  # More than a rule keeps in full.
        user.check()
    activity.note_shown(user.folder, ["port.md"], date.today() - timedelta(days=10))
    calls = [{"tool": "Read", "path": str(user.folder / name)} for name in ("port.md", "MEMORY.md")]
    turn = {"kind": "turn", "at": now(), "typed": ["Go."], "answer": "", "calls": calls}
    user.send(turn | {"usage": [{"input_tokens": 9_000, "output_tokens": 1_000}]}, is_told=True)

    month = counted(user)
    figures = {"saved": 1, "corrected": 1, "shown": 1, "read": 1, "stopped": 23, "waiting": 1, "tokens": 300}
    assert {key: month[key] for key in figures} == figures and month["week"]["shown"] == 0
    text = user.slash("status").text
    for words in ("Saved: About kept", "Staging is on port 81.", "Shown once, read once: port.md", "3.0%", "haiku"):
        assert words in text
    assert "Stopped 23 times: Claude runs `npm install`" in text and "(fork)" not in text


def test_a_busy_month_fits_a_screen(user):
    names = [f"a_rather_long_name_for_a_memory_that_goes_on_and_on_and_on_{number}" for number in range(4)]
    for number, name in enumerate(names):
        save(user, name)
        dream(user, rewritten=[{"file": f"{name}.md", "edits": [{"old": "The fact", "new": "新的事实" * 30}]}])
        activity.note_shown(user.folder, [f"{name}.md"], date.today())
        spending.record(Tokens(input=90_000_000), f"model-{number}", is_throttled=False)
        user.add(match=f"npm{number}")
        user.check(f"npm{number}")
    spending.ledger().set(conversations={date.today(): Tokens(input=1)})
    rows = user.shell("status").text.splitlines()
    assert len(rows) <= 22 and max(map(len, rows)) <= 74 and "other models" in "".join(rows)
