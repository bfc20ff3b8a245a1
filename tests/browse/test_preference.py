from pathlib import Path

import pytest

from memory_core.changes import personal_file, preference
from memory_core.folder.snapshot import Note
from tests.support.folders import SECRET, memory


def wording(body, **fields):
    return preference.of(Note("a.md", memory("a", body, type="feedback", **fields)), Path("/src/quillbook"))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("Use pnpm,\nnever npm.\n\n**Why:** it broke src/app.ts.", "Use pnpm, never npm."),
        ("# Tone\r\n\r\n**Be brief.** No recap. **Why:** time.", "**Be brief.** No recap."),
        ("In answers:\n\n- no emoji\n- no recap\n\nMore.", "In answers: no emoji; no recap"),
        ("Be brief. " + "Very " * 80 + "long.", "Be brief."),
        ("回答要简短。\n\n**原因：** 省时间。", "回答要简短。"),
        ("Mention @notes <!-- here", "Mention `@notes` `<!--` here"),
        ("A ` and @notes", "A \\` and `@notes`"),
        ("<!-- mine -->\nBe brief.\n**Neden:** zaman.", "Be brief."),
        (
            "Commit as:\n\n```\na\n```\n\nnot as:\n\n~~~\nb\n~~~\n\nMore.",
            "Commit as:\n```\na\n```\nnot as:\n~~~\nb\n~~~",
        ),
        ("Run:\n```sh\nmake", "Run:\n```sh\nmake\n```"),
        (
            "Prefer async/await and UTF-8 in CI/CD, e.g. in Node.js.",
            "Prefer async/await and UTF-8 in CI/CD, e.g. in Node.js.",
        ),
    ],
)
def test_the_opening_sentences_are_the_wording(body, words):
    assert wording(body).words == words


def test_the_description_stands_in_for_an_opening_that_is_about_the_project():
    assert wording("In web/app/ use pnpm.", description="Use pnpm, never npm").words == "Use pnpm, never npm"


@pytest.mark.parametrize(
    "body",
    [
        "Leave `generated/` alone.",
        "Put handlers in src/api/routes.ts.",
        "Deploy to staging.example.com first.",
        "Test against https://10.0.0.4/health.",
        "Run the server on port 8443.",
        "Mention PAY-1234 in commits.",
        "Quillbook uses tabs.",
        "Follow [[deploy-steps]].",
    ],
)
def test_what_looks_like_a_projects_fact_is_pointed_out(body):
    found = wording(body)
    assert found.words == body and len(found.doubts) >= 1


@pytest.mark.parametrize(
    "body", [f"Be brief.\n\nThe key is {SECRET}", "word " * 100, f"Run:\n```\n{'x ' * 1_100}\n```"]
)
def test_a_secret_or_too_much_has_no_wording(body):
    found = wording(body)
    assert found.fault and not found.words


AS_WRITTEN = [
    "Always commit with a conventional message.",
    "Pass **kwargs and **options through.",
    "Draw arrows as a --> b, never a -> b.",
    "Mark generated files with `<!-- id:0123abcd -->` and ``a ` b``.",
    "Quote with ` in shell.",
    "Start scripts with:\n```sh\n#!/bin/sh\n\n# strict\nset -eu\n  - @x <!-- y -->\n**Why:** z\n```",
    "```\n- one\n\n- two\n```",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("text", AS_WRITTEN)
def test_text_stays_as_written_into_the_file_and_out_again(text, newline):
    found = wording(f"{text}\n\n**Why:** habit.".replace("\n", newline))
    assert found.words == text == preference.typed(Note("a.md", ""), text, None).words
    before = f"- Mine.{newline}"
    file = personal_file.with_item(before, personal_file.source_of(text)) + f"- Later.{newline}"
    item = personal_file.find(file, personal_file.id_of(text))
    assert [each.words for each in personal_file.items(file)] == ["Mine.", text, "Later."]
    assert personal_file.without_item(file, item) == f"{before}- Later.{newline}"


def test_two_preferences_are_alike_only_with_their_words_in_one_order():
    assert preference.is_much_like("Use pnpm, never npm.", "Always use pnpm instead of npm.")
    assert not preference.is_much_like("Use pnpm, never npm.", "Use npm, never pnpm.")
    assert not preference.is_much_like("Indent Python code with tabs.", "Write tests before code.")
