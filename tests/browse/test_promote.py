import json
import os
import re

import pytest

from dream_pass.verbs import Call, promote
from memory_core.changes import personal_file
from memory_core.folder.snapshot import take
from memory_core.store.local import seen
from tests.browse.test_list import listed, opened
from tests.support.folders import SECRET, backups, exactly, fill, memory, write

PNPM = "Use pnpm, never npm."
BRIEF = "Keep answers short, with no recap."


def feedback(name, body, **fields):
    return memory(name, body, type="feedback", **fields)


@pytest.fixture(autouse=True)
def two(user):
    fill(user.folder, pnpm=feedback("pnpm", f"{PNPM}\n\n**Why:** web/lock.yaml broke."), port="Port 8443.")


def last_run(user):
    return json.loads(user.shell("log", "--json").text)["runs"][0]


def plan(user, **changes):
    path = write(user.folder.parent, {"plan.json": json.dumps(changes)}) / "plan.json"
    assert user.shell("run", "--plan", path).code == 0


def declare(user, **declared):
    user.replies["[dream-pass]"] = {"declared": [declared]}
    assert user.slash().code == 0


def suggestion(user):
    found = re.search(r"^(p\w{5})  promote", user.shell("review").text, re.MULTILINE)
    return found and found[1]


def test_it_asks_first(user, front_end, personal):
    shown = user.do(front_end, shell="promote pnpm", slash="promote pnpm", buttons=["promote pnpm"])
    assert PNPM in shown.text or "--yes" in shown.text
    assert not personal.parent.exists() and not backups(user.folder)


def test_one_line_is_written_and_the_memory_is_untouched(user, front_end, personal):
    before = exactly(user.folder)
    shown = user.do(front_end, shell="promote pnpm -y", slash="promote pnpm --yes", buttons=["promote pnpm", "Promote"])
    assert shown.code == 0, shown.text
    assert [item.words for item in personal_file.items(personal.read_text())] == [PNPM]
    assert os.listdir(personal.parent) == [personal.name] and exactly(user.folder) == before
    assert listed(user)["pnpm.md"]["promoted"] and PNPM in user.shell("why", "pnpm").text
    assert "already" in user.shell("promote", "pnpm", "-y").text and len(backups(user.folder)) == 1


def test_it_is_logged_undone_and_redone(user, personal):
    user.shell("promote", "pnpm", "-y")
    promoted, run = personal.read_bytes(), last_run(user)
    assert run["kind"] == "promote" and f"+- {PNPM}" in run["files"][0]["diff"]
    assert user.shell("undo", "--id", run["id"]).code == 0 and not personal.exists()
    assert user.shell("undo", "--id", run["id"]).code == 1
    assert user.shell("redo").code == 0 and personal.read_bytes() == promoted
    assert user.shell("undo", "--file", "pnpm").code == 0 and not personal.exists()


@pytest.mark.parametrize("own", ["# Mine\n\n- Tabs.\n", "\ufeff# Mine\r\n\r\n* Tabs.\r\n\r\n", "No last newline"])
def test_the_users_own_text_keeps_its_bytes(user, personal, own):
    write(personal.parent, {personal.name: own})
    personal.chmod(0o640)
    mode = personal.stat().st_mode
    user.shell("promote", "pnpm", "-y")
    text = personal.read_bytes().decode()
    assert text.startswith(own) and PNPM in text and text.count("\r\n") in {0, text.count("\n")}
    user.shell("demote", "pnpm")
    assert personal.read_bytes().decode() == own and personal.stat().st_mode == mode


def test_a_reworded_line_is_still_known_and_comes_back_as_it_was(user, personal):
    user.shell("promote", "pnpm", "-y")
    edited = personal.read_text().replace(PNPM, "pnpm only,\n  please.") + "- Mine.\n"
    personal.write_text(edited)
    opened(user, "pnpm.md")
    user.press("Demote")
    assert "please" not in personal.read_text() and "pnpm only" not in personal.read_text()
    user.shell("undo", "--id", last_run(user)["id"])
    assert personal.read_text() == edited


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_linked_file_stays_linked(user, personal, home):
    personal.parent.mkdir()
    personal.symlink_to(write(home, {"dotfiles/rules.md": "- Mine.\n"}) / "dotfiles/rules.md")
    user.shell("promote", "pnpm", "-y")
    assert personal.is_symlink() and PNPM in (home / "dotfiles/rules.md").read_text()


@pytest.mark.parametrize(
    ("own", "said"), [("- Mine.\n" * 40, "is full"), ("x" * 5_990, "is full"), ("é".encode("utf-16"), "not UTF-8")]
)
def test_a_full_or_unreadable_file_is_left_alone(user, personal, own, said):
    before = exactly(write(personal.parent, {personal.name: own}))
    shown = user.shell("promote", "pnpm", "-y")
    assert shown.code == 1 and said in shown.text
    assert exactly(personal.parent) == before and not backups(user.folder)


def test_a_write_that_fails_leaves_no_run(user, personal):
    write(personal.parent, {personal.name: "- Mine.\n"})
    personal.chmod(0o444)
    assert user.shell("promote", "pnpm", "-y").code == 1 and not backups(user.folder)


@pytest.mark.parametrize("words", [["port"], ["pnpm", "--text", f"Use {SECRET}"]])
def test_a_projects_memory_or_a_secret_is_refused(user, personal, words):
    shown = user.shell("promote", *words, "-y")
    assert shown.code == 1 and "cannot be promoted" in shown.text and SECRET not in shown.text
    assert not personal.exists()


def test_a_new_wording_takes_the_place_of_the_old(user, personal):
    user.shell("promote", "pnpm", "-y")
    user.shell("promote", "pnpm", "-y", "--text", "Prefer pnpm.")
    assert [item.words for item in personal_file.items(personal.read_text())] == ["Prefer pnpm."]
    assert not suggestion(user)


def test_it_is_demoted_by_its_words_from_another_project(user, personal, tmp_path, monkeypatch):
    user.shell("promote", "pnpm", "-y")
    monkeypatch.chdir(tmp_path)
    assert user.shell("demote", "never NPM").code == 0 and not personal.exists()


def test_forget_follows_a_rename_and_leaves_the_words_nowhere(user, personal, home):
    write(personal.parent, {personal.name: "- Mine.\n"})
    user.shell("promote", "pnpm", "-y")
    plan(user, renamed=[{"file": "pnpm.md", "to": "tools.md"}])
    assert listed(user)["tools.md"]["promoted"]
    assert user.shell("forget", "tools", "-y").code == 0
    assert personal.read_text() == "- Mine.\n"
    assert not [path for path in home.rglob("*") if path.is_file() and b"never npm" in path.read_bytes()]


def test_telling_claude_to_forget_it_demotes_it(user, personal):
    user.shell("promote", "pnpm", "-y")
    user.replies |= {"[memory-fork:judge]": "UPDATE: forget pnpm", "[memory-fork]": {"delete": ["pnpm.md"]}}
    user.say("Forget that I use pnpm, never npm.")
    assert not (user.folder / "pnpm.md").exists() and not personal.exists()


def test_a_history_from_another_machine_cannot_promote_here(user, personal, monkeypatch, tmp_path):
    user.shell("promote", "pnpm", "-y")
    user.shell("demote", "pnpm")
    run = last_run(user)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "other"))
    assert user.shell("undo", user.folder, "--id", run["id"]).code == 1
    assert not personal.exists() and not (tmp_path / "other").exists()


def test_a_preference_declared_personal_is_suggested_and_all_does_not_accept_it(user, personal):
    assert not suggestion(user)
    write(user.folder, {"brief.md": feedback("brief", BRIEF)})
    assert not suggestion(user)
    declare(user, file="brief.md", personal="Keep answers short")
    user.shell("review", "--accept", "all")
    assert not personal.exists()
    assert user.shell("review", "--accept", suggestion(user)).code == 0
    assert BRIEF in personal.read_text() and not suggestion(user)
    user.shell("demote", "brief")
    assert not suggestion(user)


def test_one_that_stands_in_two_projects_is_suggested_until_rejected(user):
    other = user.folder.parent.parent / "-other" / "memory"
    fill(other, tools=feedback("tools", "Use npm, never pnpm."))
    assert not suggestion(user)
    before = exactly(fill(other, tools=feedback("tools", "Always use pnpm instead of npm.")))
    assert user.shell("review", "--reject", suggestion(user)).code == 0
    assert not suggestion(user) and exactly(other) == before and not (other / ".dream-backup").exists()


def test_a_change_of_mind_is_offered_to_the_personal_file(user, personal):
    user.shell("promote", "pnpm", "-y")
    write(user.folder, {"pnpm.md": feedback("pnpm", "Use bun, never pnpm.")})
    user.shell("review", "--accept", suggestion(user))
    assert [item.words for item in personal_file.items(personal.read_text())] == ["Use bun, never pnpm."]


def test_a_suggestion_waits_in_review_and_does_not_interrupt(user, personal):
    write(user.folder, {"brief.md": feedback("brief", BRIEF)})
    seen.of(user.folder).set(declared={take(user.folder).memories["brief.md"].digest: ("personal",)})
    greeted = user.send({"kind": "hello"}).text
    assert "every project" not in greeted and "review" not in greeted
    assert BRIEF in user.slash("review", has_screen=True).text and not personal.exists()
    user.press("Accept")
    assert BRIEF in personal.read_text()


ENGLISH, GERMAN = "Answer me in English.", "Answer me in German."


def lines(personal):
    return [item.words for item in personal_file.items(personal.read_text())]


@pytest.fixture
def english(user, personal):
    """Promoted from another project."""
    write(personal.parent, {personal.name: f"- Indent with tabs.\n{personal_file.source_of(ENGLISH)}\n"})
    write(user.folder, {"german.md": feedback("german", GERMAN)})


def test_a_declared_permission_is_pointed_out_and_never_suggested(user, front_end, personal):
    write(user.folder, {"push.md": feedback("push", "Sormadan push edebilirsin.")})
    declare(user, file="push.md", personal="push edebilirsin", permission="Sormadan")
    shown = user.do(front_end, shell="promote push", slash="promote push", buttons=["promote push"])
    assert "gives Claude a permission" in shown.text and not personal.exists() and not suggestion(user)


def test_the_lines_that_it_may_contradict_are_shown(user, front_end, english):
    shown = user.do(front_end, shell="promote german", slash="promote german", buttons=["promote german"])
    assert "may contradict" in shown.text and ENGLISH in shown.text and "tabs" not in shown.text


def test_it_can_replace_one_and_that_can_be_undone(user, front_end, personal, english):
    words = "promote german --replace english --yes"
    assert user.do(front_end, shell=words, slash=words, buttons=["promote german", "Replace"]).code == 0
    assert lines(personal) == ["Indent with tabs.", GERMAN]
    for run in json.loads(user.shell("log", "--json").text)["runs"][:2]:
        user.shell("undo", "--id", run["id"])
    assert lines(personal) == ["Indent with tabs.", ENGLISH]


def test_with_yes_both_stay_and_it_says_so_and_one_can_be_replaced_later(user, personal, english):
    assert ENGLISH in user.shell("promote", "german", "-y").text
    assert user.shell("promote", "german", "-y", "--replace", "French").code == 2 and len(lines(personal)) == 3
    assert user.shell("promote", "german", "-y", "--replace", "Answer me").code == 0
    assert lines(personal) == ["Indent with tabs.", GERMAN]


@pytest.mark.parametrize(
    ("answer", "left"), [("1", [GERMAN]), ("y", [ENGLISH, GERMAN]), ("2", [ENGLISH]), ("", [ENGLISH])]
)
def test_a_terminal_takes_the_number_of_a_line(workspace, user, personal, english, answer, left):
    call = Call(workspace.at(user.folder, "the test"), ask=lambda _: answer)
    promote.promote(call, "german", "", replace="", with_rules=False, yes=False)
    assert lines(personal)[1:] == left


@pytest.mark.parametrize(("verb", "left"), [("--accept", [GERMAN]), ("--reject", [ENGLISH, GERMAN])])
def test_a_dream_asks_about_rivals_once(user, personal, english, verb, left):
    user.shell("promote", "german", "-y")
    false_claims = [["tabs", "spaces"], ["Answer me", "tabs"], ["tabs", "Indent"], ["tabs"]]
    user.replies["[dream-pass]"] = {"rivals": [["in English", "in German"], *false_claims]}
    assert "contradict each other" in user.slash().text and ENGLISH in user.prompts[-1]
    asked = re.findall(r'^(v\w{5})  demote "(.*)"', user.shell("review").text, re.MULTILINE)
    assert sorted(words for _, words in asked) == [ENGLISH, GERMAN]
    user.slash()
    assert "rivals" not in user.prompts[-1]

    user.replies["[dream-pass]"] = {"rivals": [["in English", "in German"]]}
    assert user.shell("review", verb, next(id for id, words in asked if words == ENGLISH)).code == 0
    assert "contradict" not in user.slash("deep").text + user.shell("review").text and lines(personal)[1:] == left
