"""What `search`, `check` and a dream print can be read, and counts what it says that it counts."""

import json

import pytest

from tests.support.folders import fill, memory, write


@pytest.mark.parametrize("has_screen", [False, True])
def test_search_puts_those_with_every_word_first_and_says_where_the_rest_begin(user, has_screen):
    both = "A long note. " * 200 + "We deploy the alphabet soup, and alphas."
    fill(user.folder, deploy="Deploy, deploy, deploy.", long=both, **{f"a{n}": "Alpha." for n in range(9)})
    text = user.slash("search deploy alpha", has_screen=has_screen).text
    assert text.index("long.md") < text.index("10 more have only some of the words") < text.index("deploy.md")
    assert "No memory has every word" in user.slash("search deploy zebra", has_screen=has_screen).text
    scores = [each["score"] for each in json.loads(user.shell("search", "deploy alpha", "--json").text)["results"]]
    assert scores == sorted(scores, reverse=True)


def test_check_advises_no_dream_for_what_a_dream_has_left(user):
    write(fill(user.folder, a="Alpha."), {"old.md": memory("old", "Use tabs.", "feedback")})
    assert "1 warning" in user.shell("check").text and "/dream" in user.shell("check").text
    user.slash("")
    after = user.shell("check").text
    assert "1 note" in after and "A dream saw this and left it" in after and "/dream" not in after
    write(user.folder, {"new.md": memory("new", "Be brief.", "feedback")})
    fixes = {each["file"]: each["fix"] for each in json.loads(user.shell("check", "--json").text)["findings"]}
    assert "/dream" in fixes["new.md"] and "/dream" not in fixes["old.md"]


def test_a_dreams_report_leads_with_what_is_now_true_and_fits_a_screen(user):
    long = "It has gone on for a long time. " * 40
    fill(user.folder, **{f"n{number}": f"{long}Limit {number} is low." for number in range(40)})
    edits = [{"old": "is low", "new": "is high"}]
    user.replies["[dream-pass]"] = {
        "removed": [{"file": "n39.md", "why": long}, *({"file": f"{long[:9]}{n}.md"} for n in range(12))],
        "rewritten": [{"file": f"n{number}.md", "edits": edits, "why": long} for number in range(30)],
        "conflicts": [{"files": [f"n{number}.md"], "why": f"Is it so? {long}"} for number in range(30, 35)],
    }
    rows = user.slash("").text.partition("\nDream: dreaming")[0].splitlines()
    assert rows[1:3] == ["Now true:", "  Limit 0 is high. (n0.md)"]
    assert sum(-(-len(row) // 74) for row in rows) <= 22 and "Is it so?" not in "".join(rows)
    assert "5 things wait for review" in "".join(rows) and "Refused" in "".join(rows)
    assert "Limit 0 is high." in user.slash("show", has_screen=True).text


def test_the_archive_is_counted_in_memories_by_list_and_doctor_alike(user):
    for body in ("First.", "Second."):
        fill(user.folder, a=body, b="Beta.")
        user.shell("archive", "a")
    user.shell("archive", "b")
    user.shell("restore", "b")
    for shown in (user.shell("list", "--archived"), user.slash("doctor")):
        assert "1 memory (2 versions)" in shown.text
