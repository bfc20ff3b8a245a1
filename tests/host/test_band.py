"""The band in a terminal of 80 by 24."""

import os
from itertools import takewhile

import pytest

from tests.host.test_screen import started
from tests.rules.ruled import called
from tests.support.api import JUDGE, LEARN, PLAN, WRITER
from tests.support.folders import EXAMPLE_PLAN, copy_example, fill, memory, transcript, typed_row

pytestmark = pytest.mark.skipif(os.name == "nt", reason="there is no tmux")

WORDS = "use pnpm, never npm"
SAVE = {"name": "pnpm.md", "content": memory("pnpm", "Use pnpm.", "feedback", WORDS), "quote": WORDS}
RULE = {"memory": "pnpm.md", "tool": "Bash", "match": "npm", "catches": ["npm i"]}


def band_of(shown):
    """From the row with the host's mark for a band, to the prompt's box."""
    rows = shown.splitlines()
    first = max(number for number, row in enumerate(rows) if row.rstrip().endswith("[-]"))
    above_the_box = takewhile(lambda row: "───" not in row, rows[first:])
    return [row for row in above_the_box if row.strip() and "/effort" not in row]


def test_a_correction_takes_two_rows_and_three_keys_and_then_the_band_clears(host, api):
    fill(host.memory, a="Alpha.")
    transcript(host.memory.parent, "earlier", called("npm i zod"))
    api.on(JUDGE, "UPDATE: pnpm", "SKIP")
    api.on(WRITER, {"write": [SAVE], "rules": [RULE]})
    screen = started(host, 80, 24)
    print(screen.wait_for("dream-pass found"))
    screen.type(f"No, {WORDS}.")
    shown = screen.wait_for(f"Remembered: {WORDS}  Stop Claude when it runs `npm`?", "ctrl+x tab  y: Yes")
    print(shown)
    assert len(band_of(shown)) == 2

    screen.focus_the_band()
    screen.press("y", on="Open")
    print(screen.wait_for("is on: when Claude runs `npm`"))
    assert "stops Claude" in host.shell("rule", "list").stdout
    screen.type("Go on.")
    screen.wait_for("is on:", "Remembered", "ctrl+x tab", gone=True)


def test_what_was_hidden_stays_hidden_after_a_restart(host, api):
    fill(host.memory, a="Alpha.", b="Beta.")
    api.on(PLAN, {"conflicts": [{"files": ["a.md", "b.md"], "why": "Which?"}]})
    host.say("/dream")
    screen = started(host, 80, 24)
    print(screen.wait_for("r: Review (1)"))
    screen.focus_the_band()
    screen.press("h", on="Review")
    screen.wait_for("Review", gone=True)
    host.wait_for_jobs()
    screen.kill()

    screen = started(host, 80, 24)
    screen.type("/dream where")
    screen.wait_for("Decided by")
    host.wait_for_jobs()
    assert "Review" not in screen.text


def test_a_dreams_report_and_the_status_fit_the_screen(host, api):
    copy_example(host.memory)
    api.on(PLAN, EXAMPLE_PLAN)
    api.on(JUDGE, "UPDATE: pnpm", "SKIP")
    api.on(WRITER, {"write": [SAVE]})
    screen = started(host, 80, 24)
    screen.type(f"No, {WORDS}.")
    shown = screen.wait_for(f"Remembered: {WORDS}")
    print(shown)
    assert len(band_of(shown)) == 1
    screen.type("/dream")
    print(screen.wait_for("Dream: 2 merged", "u: Undo"))
    screen.focus_the_band()
    screen.press("o", on="Open")
    print(screen.wait_for("1: Production runs on Fly.io"))
    screen.press("q", on="Production")
    screen.wait_for("q: Close", gone=True)
    screen.type("/dream status")
    print(screen.wait_for("In this project", "against your conversations' own", "for review"))


def test_the_first_conversation_offers_to_learn_from_earlier_ones_and_says_what_that_costs(host, api):
    for session, words in (("one", f"No, {WORDS}."), ("two", f"Again: {WORDS}!")):
        transcript(host.memory.parent, session, typed_row(words))
    api.on(LEARN, {"added": [{"file": "pnpm.md", "content": SAVE["content"], "quotes": [WORDS]}]})
    screen = started(host, 80, 24)
    shown = screen.wait_for("/dream learns from 2 earlier conversations here, for about 1,000 tokens.")
    print(shown)
    assert len(band_of(shown)) <= 2 and api.ours == []
    screen.type("/dream")
    print(screen.wait_for("Dream: 1 added", "u: Undo"))
