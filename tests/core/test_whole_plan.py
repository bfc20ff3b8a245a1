"""What a bold dream may do unasked, and what it may not."""

import pytest

from memory_core.changes.checks import placeholders
from memory_core.folder import literals
from tests.support.folders import contents, exactly, fill, memory, read, write

TABLE = "| Service | Port |\n|---|---|\n| billing | 7001 |\n| search | 7002 |\n| mailer | 7003 |"
LIST = "Who to call:\n\n- Ines for invoices\n- Bruno for the warehouse\n- Chen for customs"
LESSON = "Replay must rebuild aliases as of the import date, or the score is inflated."


@pytest.fixture
def some(folder):
    """Enough other memories that a few removals are no large clean-up."""
    return lambda **bodies: fill(folder, **{f"other{number}": "Unrelated." for number in range(24)}, **bodies)


def removing(*names):
    return [{"file": f"{name}.md"} for name in names]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("block", "kind"),
    [
        (TABLE, "table"),
        ("Service | Port\n:-- | --:\nbilling | 7001\nsearch | 7002", "table"),
        (LIST, "list"),
        (LIST.replace("\n- ", "\n\n1. "), "list"),
        ("## Open ports\n- 22 for ssh\n- 443 for the site\n- 9100 for metrics", "list"),
    ],
)
def test_the_only_copy_of_a_table_or_list_is_held(folder, some, apply, block, kind, newline):
    some(old=memory("old", f"The move is over.\n\n{block}").replace("\n", newline), new="Moved.")
    before = exactly(folder)
    assert f"only old.md has the {kind}" in apply(removed=removing("old")).held[0].why
    assert exactly(folder) == before


def test_a_fold_that_leaves_the_table_behind_is_held(some, apply):
    some(status_0301=f"Half way.\n\n{TABLE}", status_0308="Nearly there.")
    fold = {"into": "state.md", "from": ["status_0301.md", "status_0308.md"], "content": memory("state", "Done.")}
    declared = [{"file": "status_0301.md", "record": "Half way"}]
    assert "only status_0301.md has the table" in apply(merged=[fold], declared=declared).held[0].why
    assert not apply(merged=[fold | {"content": memory("state", f"Done.\n\n{TABLE}")}]).held


@pytest.mark.parametrize(
    "elsewhere",
    [TABLE, "The billing port is 7001, search has 7002 and the mailer 7003.", TABLE.replace("700", "800")],
)
def test_a_table_that_stands_elsewhere_may_go(some, apply, elsewhere):
    some(old=TABLE, new=elsewhere)
    assert not apply(removed=removing("old")).held


def test_two_copies_of_a_table_do_not_vouch_for_each_other(folder, some, apply):
    some(old=TABLE, new=TABLE)
    apply(removed=removing("old", "new"))
    assert b"7002" in b"".join(contents(folder).values())


@pytest.mark.parametrize(
    "text",
    [
        "- [x] Buy the switch\n- [x] Run the cable\n- [x] Label the ports",
        "```\n- one thing\n- another thing\n- a third thing\n```",
    ],
)
def test_finished_work_is_retired_without_review(some, apply, text):
    some(old=text)
    assert not apply(removed=removing("old")).held


def test_a_diary_is_folded_without_its_dates_and_counts(folder, some, apply):
    days = {f"status_2026_03_0{day}": f"Commit a1b2c{day}, {day}4 tests fail. " * 40 for day in range(1, 6)}
    some(**days)
    content = memory("state", "Every test passes now, and the matcher is released to all customers. " * 3)
    fold = {"into": "state.md", "from": [f"{name}.md" for name in days], "content": content}
    run = apply(merged=[fold], declared=[{"file": name, "record": "tests fail"} for name in fold["from"]])
    assert (run.held, run.refused) == ((), ()) and "status_" not in read(folder)


def test_a_removal_does_not_land_without_the_change_that_takes_in_its_facts(folder, some, apply):
    some(old=LESSON, lessons="Measure first.")
    run = apply(removed=removing("old"), rewritten=[{"file": "lessons.md", "edits": [{"old": "Nope", "new": LESSON}]}])
    assert "were to move to lessons.md" in run.held[0].why and (folder / "old.md").exists()


def test_a_lesson_moves_from_a_diary_to_a_memory_of_its_own(folder, some, apply):
    some(old=f"Monday was slow. {LESSON}")
    run = apply(removed=removing("old"), added=[{"file": "replay.md", "content": memory("replay", LESSON)}])
    assert not run.held and LESSON in read(folder, "replay.md")


def test_but_not_into_the_users_mouth(some, apply):
    some(old=f"Monday was slow. {LESSON}")
    run = apply(removed=removing("old"), added=[{"file": "x.md", "content": memory("x", LESSON, "feedback")}])
    assert (len(run.held), run.files) == (2, ())


@pytest.mark.parametrize("size", [1, 2, 3])
def test_emptying_a_folder_is_held(folder, apply, size):
    names = "abc"[:size]
    fill(folder, **dict.fromkeys(names, "A fact."))
    [held] = apply(removed=removing(*names)).held
    assert "empty" in held.why and len(contents(folder)) == size + 1


def test_stale_values_land_beside_a_clean_up_that_is_held(folder, some, apply):
    some(port="The API runs on port 3000.")
    edit = {"file": "port.md", "edits": [{"old": "3000", "new": "8080"}]}
    run = apply(removed=removing(*(f"other{number}" for number in range(20))), rewritten=[edit])
    assert [held.what for held in run.held] == ["a clean-up: remove 20 memories"]
    assert "8080" in read(folder, "port.md")


@pytest.mark.parametrize(
    ("literal", "text"),
    [
        ("Next.js/Vercel", "Next.js on Vercel"),
        ("Vercel/Next.js", "Next.js on Vercel"),
        ("S3/R2", "both S3 and R2"),
        *(("29/04", day) for day in ["2026-04-29", "29 April", "Apr 29th", "29 de abril", "29 апреля", "4月29日"]),
        ("2026-04-29", "on 29.04.2026"),
    ],
)
def test_the_same_literal_in_other_words_is_not_lost(literal, text):
    assert literals.found_in(literal) and literals.lost(literal, text) == []


@pytest.mark.parametrize(
    ("literal", "text"),
    [
        ("Next.js/Vercel", "Next.js on Netlify"),
        ("src/App.tsx", "App.tsx is not in src"),
        ("29/04", "29 May, and 04 more"),
        ("2026-04-29", "2025-04-29"),
    ],
)
def test_a_different_one_is(literal, text):
    assert literals.lost(literal, text) == [literal]


def test_a_hook_that_fell_behind_its_file_is_corrected(folder, apply):
    write(folder, {"a.md": memory("a", "Port 8080."), "MEMORY.md": "- [A](a.md) — on port 3000\n"})
    assert not apply(index=[{"file": "a.md", "hook": "on port 8080"}]).held
    assert read(folder) == "- [A](a.md) — on port 8080\n"


def test_a_held_hook_does_not_take_the_bodys_edit_with_it(folder, apply, shell):
    write(folder, {"a.md": memory("a", "On Heroku."), "MEMORY.md": "- [A](a.md) — hosting, ticket OPS-42\n"})
    edit = {"file": "a.md", "edits": [{"old": "Heroku", "new": "Fly.io"}]}
    run = apply(rewritten=[edit], index=[{"file": "a.md", "hook": "where it runs"}])
    assert "OPS-42" in run.held[0].why and "Fly.io" in read(folder, "a.md") and "OPS-42" in read(folder)
    shell("review", folder, "--accept", "all")
    assert read(folder) == "- [A](a.md) — where it runs\n"


PLACEHOLDERS = [
    "(rest unchanged)",
    "[... rest of the file unchanged ...]",
    "<!-- existing content remains the same -->",
    "... existing content ...",
    "// ... rest of file",
    "*(remaining sections omitted for brevity)*",
    "The rest of the file is unchanged.",
    "[Previous content preserved]",
    "(keep the rest as is)",
    "Everything else stays the same.",
    "- (other items unchanged)",
    "Deploys go to Fly.io. (rest unchanged)",
    "[unchanged]",
    "(same as before)",
    "[...]",
    "…",
    "(... 40 more lines ...)",
    "[rest of the deployment notes unchanged]",
    "(Sections 2-5 unchanged)",
    "<rest of original content here>",
    "(el resto sin cambios)",
    "(le reste est inchangé)",
    "(Rest unverändert)",
    "(o resto permanece igual)",
    "(остальное без изменений)",
    "（其余内容不变）",
    "（以下省略）",
    "(나머지는 동일)",
]
STATEMENTS = [
    "The port is 80 (unchanged).",
    "The rest of the team uses vim.",
    "The REST API is unchanged since March.",
    "Never write `(rest unchanged)` in a file.",
    "Prices rose in May; the other plans are the same price.",
    "- Retries: unchanged",
    "See the runbook (the rest is in Notion).",
    "She said: wait...",
    "Paging is new in v2 (the rest of the API is unchanged).",
]


@pytest.mark.parametrize("line", PLACEHOLDERS)
def test_words_in_place_of_text_are_refused(folder, apply, line):
    fill(folder, a="Deploys go to Heroku.\n\nBackups run at night.")
    run = apply(rewritten=[{"file": "a.md", "content": memory("a", f"Deploys go to Fly.io.\n\n{line}")}])
    assert "in place of text" in run.refused[0].why and "Backups" in read(folder, "a.md")


def test_an_ellipsis_in_code_or_beside_all_the_old_text_is_no_placeholder(folder, apply):
    fill(folder, a="Deploys go to Heroku.", b="Backups run at night.")
    code = {"file": "a.md", "content": memory("a", "Deploys go to Fly.io.\n\n```\nfly deploy\n...\n```")}
    quote = {"file": "b.md", "edits": [{"old": "night.", "new": "night.\n\n> Started\n> [...]\n> Done"}]}
    assert not apply(rewritten=[code, quote]).refused


@pytest.mark.parametrize("line", STATEMENTS)
def test_a_statement_is_no_placeholder(line):
    assert placeholders.placeholder_in(line) is None


@pytest.mark.parametrize(
    "plan",
    [
        {"renamed": [{"file": "mine.md", "to": "team/mine.md"}]},
        {"merged": [{"into": "team/ours.md", "from": ["mine.md"], "content": memory("ours", "Fridays. Dyslexic.")}]},
        {"merged": [{"into": "mine.md", "from": ["team/ours.md"], "content": memory("mine", "Fridays. Dyslexic.")}]},
        {"rewritten": [{"file": "team/ours.md", "edits": [{"old": "Fridays.", "new": "Fridays. Sam is dyslexic."}]}]},
        {"split": [{"file": "mine.md", "into": [{"file": n, "content": "Dyslexic."} for n in ("x.md", "team/y.md")]}]},
    ],
)
def test_nothing_moves_into_or_out_of_team_without_review(folder, apply, plan):
    fill(folder, **{"mine": "Dyslexic.", "team/ours": "No deploys on Fridays."})
    before = exactly(folder)
    assert "team" in apply(**plan).held[0].why and exactly(folder) == before


def test_nor_into_the_teams_index(folder, apply):
    fill(folder, **{"mine": "Dyslexic.", "team/ours": "No deploys on Fridays."})
    write(folder, {"team/MEMORY.md": "- [Ours](ours.md) — when we deploy\n"})
    run = apply(index_edits=[{"old": "when we deploy", "new": "when we deploy; Sam is dyslexic"}])
    assert "team" in run.held[0].why and "dyslexic" not in read(folder, "team/MEMORY.md")
