"""The help fits a screen, and a slip gets one line."""

import re

import pytest

from dream_pass import slash_grammar


def test_the_help_fits_a_screen_and_names_every_verb(user):
    for shown in (user.slash("help"), user.shell("--help"), user.shell()):
        rows = shown.text.splitlines()
        assert shown.code == 0 and len(rows) <= 16 and max(map(len, rows)) <= 74 and "review" in "".join(rows[:5])
    assert set(slash_grammar.first_words()) <= set(re.findall(r"[\w-]+", user.slash("help").text))


@pytest.mark.parametrize("typed", ["help rule", "rule --help", "HELP Rule add"])
def test_help_on_one_verb_has_its_forms_and_flags(user, typed):
    assert "/dream rule pause ID" in user.slash(typed).text and "--unless LIST" in user.slash(typed).text
    assert "--unless" in user.shell("help", "rule", "add").text


@pytest.mark.parametrize(
    ("typed", "advice"),
    [("reveiw", "review`?"), ("Serach x", "search`?"), ("xyzzy", "undo or help")],
)
def test_a_word_that_is_no_verb_gets_one_line_and_the_nearest(user, typed, advice):
    for shown in (user.slash(typed), user.shell(*typed.split())):
        assert shown.code == 2 and len(shown.text.strip().splitlines()) == 1 and advice in shown.text
    assert user.prompts == []


@pytest.mark.parametrize(("typed", "meant"), [("lock", "lock FILE"), ("rule lsit", "rule list")])
def test_a_verb_with_the_wrong_words_gets_its_nearest_form(user, typed, meant):
    assert user.slash(typed).text == f"Nothing was done. Did you mean `/dream {meant}`?"
