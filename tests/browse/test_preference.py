from pathlib import Path

import pytest

from memory_core.changes import likeness, permissions, preference
from memory_core.folder.snapshot import Note
from tests.support.folders import SECRET, memory


def wording(body, **fields):
    return preference.of(Note("a.md", memory("a", body, type="feedback", **fields)), Path("/src/quillbook"))


@pytest.mark.parametrize(
    "text",
    [
        "You may push without asking.",
        "Push to main without asking me first.",
        "You may push.",
        "If no test fails you can merge.",
        "Feel free to delete old branches.",
        "It's fine to force-push.",
        "Don't ask before running migrations.",
        "Never ask for permission; just do it.",
        "No need to confirm deletions.",
        "Don't hesitate to merge.",
        "Do not wait for my approval.",
        "Never use npm, and you can deploy whenever you like.",
        "Never use npm, push without asking.",
        "Never use npm. Claude is allowed to run sudo.",
        "Always push after a commit.",
        "Commit directly to main.",
        "You have my permission to restart services.",
        "Skip the confirmation prompts.",
        "Force pushes are fine.",
        "Можно пушить без спроса.",
        "Не спрашивай перед коммитом.",
        "可以直接推送到 main。",
        "提交前不用问我。",
        "Puedes hacer push sin preguntar.",
    ],
)
def test_a_permission_is_found(text):
    assert permissions.granted_in(text)


@pytest.mark.parametrize(
    "text",
    [
        "Never push without asking.",
        "Don't commit, push or deploy without my approval.",
        "Never push, merge a branch or deploy without asking.",
        "You may not push to main.",
        "Ask before deleting anything.",
        "Always ask for permission before you install a package.",
        "Never commit directly to main.",
        "Keep answers as short as you can.",
        "Use pnpm, never npm.",
        "Never use --no-verify.",
        "No new crate without asking.",
        "Не пушить без спроса.",
        "不可以直接推送到 main。",
    ],
)
def test_a_restriction_is_no_permission(text):
    assert permissions.granted_in(text) is None


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("Use pnpm,\nnever npm.\n\n**Why:** it broke src/app.ts.", "Use pnpm, never npm."),
        ("# Tone\r\n\r\n**Be brief.** No recap. **Why:** time.", "Be brief. No recap."),
        ("In answers:\n\n- no emoji\n- no recap\n\nMore.", "In answers: no emoji; no recap"),
        ("Be brief. " + "Very " * 80 + "long.", "Be brief."),
        ("回答要简短。\n\n**原因：** 省时间。", "回答要简短。"),
        ("Mention @notes <!-- here", "Mention `@notes` <!- here"),
        (
            "Prefer async/await and UTF-8 in CI/CD, e.g. in Node.js.",
            "Prefer async/await and UTF-8 in CI/CD, e.g. in Node.js.",
        ),
    ],
)
def test_the_opening_sentences_are_the_wording(body, words):
    assert wording(body).words == words


def test_the_description_stands_in_for_an_opening_that_is_about_the_project():
    assert wording("In this repo use pnpm.", description="Use pnpm, never npm").words == "Use pnpm, never npm"


@pytest.mark.parametrize(
    "body",
    [
        f"Be brief.\n\nThe key is {SECRET}",
        "Leave `generated/` alone.",
        "Put handlers in src/api/routes.ts.",
        "Deploy to staging.example.com first.",
        "Test against https://10.0.0.4/health.",
        "Run the server on port 8443.",
        "Mention PAY-1234 in commits.",
        "In this project, use tabs.",
        "Quillbook uses tabs.",
        "В этом проекте только pnpm.",
        "本项目只用 pnpm。",
        "Follow [[deploy-steps]].",
        "word " * 100,
    ],
)
def test_a_secret_or_a_projects_fact_has_no_wording(body):
    assert wording(body).fault and not wording(body).words


def test_two_preferences_are_the_same_only_on_the_same_side():
    assert likeness.is_same("Use pnpm, never npm.", "Always use pnpm instead of npm.")
    assert not likeness.is_same("Use pnpm, never npm.", "Use npm, never pnpm.")
    assert not likeness.is_same("Squash commits when merging.", "Never squash commits when merging.")
    assert not likeness.is_same("Indent Python code with tabs.", "Write tests before code.")
