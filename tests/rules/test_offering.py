"""From a model's proposal to the user's answer."""

import json
from pathlib import Path

import pytest

from dream_pass.verbs import Call, review
from memory_core.claude.locate import Location
from memory_core.claude.options import Options
from memory_core.claude.workspace import Workspace
from tests.rules.ruled import NPM, called
from tests.support.folders import SECRET, memory, transcript


def test_a_dream_is_asked_for_rules_and_they_wait_in_review(user):
    user.has_run("npm i zod")
    user.replies["[dream-pass]"] = {"rules": [NPM]}
    assert "Stop Claude" not in user.slash("", has_screen=True).text
    assert 'Under "rules"' in user.prompts[-1]
    assert "Stop Claude when it runs `npm`?" in user.slash("review", has_screen=True).text
    assert "you are asked before Claude runs `npm`" in user.press("Ask me").text
    assert user.ruling().decision == "ask"


def test_the_writer_is_asked_for_rules_and_offers_them_in_the_band(user):
    saved = {"name": "yarn.md", "content": memory("yarn", "Never use yarn.", "feedback"), "quote": "never use yarn"}
    rule = {"memory": "yarn.md", "tool": "Bash", "match": "yarn", "catches": ["yarn add a"]}
    user.replies |= {"[memory-fork:judge]": "UPDATE: no yarn", "[memory-fork]": {"write": [saved], "rules": [rule]}}
    user.has_run("yarn add a")
    shown = user.say("No, never use yarn.")
    assert 'Under "rules"' in user.prompts[-1]
    assert user.ruling("yarn") is None
    user.press("Yes", on=shown)
    assert "Never use yarn." in user.ruling("yarn").reason


def test_a_rule_with_many_spellings_is_put_in_a_row_and_told_in_full_once_it_is_on(user):
    wide = NPM | {"match": "npm i", "also": ["npm install", "npm add", "npm ci", "npm update"], "unless": ["--global"]}
    reply = {"known": [{"name": "pnpm.md", "again": True}], "rules": [wide | {"catches": ["npm i"], "spares": []}]}
    user.replies |= {"[memory-fork:judge]": "AGAIN: pnpm, never npm", "[memory-fork]": reply}
    user.has_run("npm i zod")
    shown = user.say("I told you: pnpm, never npm.")
    assert "Stop Claude when it runs `npm i` or the like, with exceptions?" in shown.text
    assert "`npm update` unless `--global`" in user.press("Yes", on=shown).text


@pytest.mark.parametrize("has_caught", [True, False])
def test_a_repeated_correction_is_offered_a_rule_that_interrupts_only_if_it_has_caught_something(user, has_caught):
    reply = {"known": [{"name": "pnpm.md", "again": True}], "rules": [NPM]}
    user.replies |= {"[memory-fork:judge]": "AGAIN: pnpm, never npm", "[memory-fork]": reply}
    if has_caught:
        user.has_run("npm i zod")
    shown = user.say("I told you: pnpm, never npm.")
    assert "said this before" in shown.text and len(user.offers) == 1
    assert ("Stop Claude when it runs `npm`?" in shown.text) == has_caught
    user.session = "another"
    assert "Stop Claude" not in user.send({"kind": "hello"}).text


def test_an_offer_shows_what_it_would_have_caught(user):
    rows = [called("ls"), called("npm i zod", "same"), "No, use pnpm.", called(f"npm login {SECRET}")]
    transcript(user.folder.parent, "one", *rows)
    transcript(user.folder.parent, "its-fork", called("npm i zod", "same"), "No, use pnpm.")
    transcript(user.folder.parent / "one" / "subagents", "agent-1", called("npm ci"))
    user.offer()
    text = user.shell("review").text
    assert "would have stopped Claude 3 times" in text and user.WORDS in text
    assert "npm i zod  (you objected)" in text and "npm ci\n" in text and SECRET not in text


@pytest.mark.parametrize(("reaction", "offers"), [("Thanks.", 0), ("No, not npm!", 1)])
def test_a_rule_for_routine_work_is_not_offered(user, reaction, offers):
    transcript(user.folder.parent, "one", *(row for _ in range(10) for row in (called("npm test"), reaction)))
    shown = user.plan(rules=[NPM])
    assert len(user.offers) == offers
    assert ("routine work (10 of 10 calls)" in shown.text) == (not offers)


@pytest.mark.parametrize(
    ("changed", "why"),
    [
        ({"catches": ["yarn"]}, "misses its own example"),
        ({"spares": ["npm test"]}, "which it should spare"),
        ({"catches": []}, "no example"),
        ({"match": "*"}, "every command"),
        ({"match": r"^npm\s+"}, "not a regular expression"),
        ({"match": "cd a && npm"}, "one command"),
        ({"with": [SECRET]}, "it holds"),
        ({"memory": "nowhere.md"}, "no such memory"),
        ({"tool": 7}, "malformed"),
    ],
)
def test_a_faulty_proposal_is_turned_away_alone(user, changed, why):
    shown = user.plan(rules=[NPM | changed, NPM])
    assert why in shown.text
    assert [offer["match"] for offer in user.offers] == ["npm"]


def test_an_example_may_be_a_whole_input_in_json(user):
    user.offer(tool="mcp__git__merge", match="base: main", catches=['{"base": "main"}'], spares=[{"base": "dev"}])
    assert [offer["match"] for offer in user.offers] == ["base: main"]


@pytest.mark.parametrize(("example", "having"), [("git commit -m 'WIP on it'", "*WIP*"), ("git commit -m WIP", "WIP")])
def test_the_examples_say_whether_a_word_may_be_inside_an_argument(user, example, having):
    user.offer(match="git commit", catches=[example], spares=["git commit -m Done"], **{"with": ["WIP"]})
    assert [offer["with"] for offer in user.offers] == [[having]]


def test_a_proposal_cannot_answer_for_the_user(user):
    user.offer(action="remind", answer="remind")
    assert user.shell("review", "--accept", "all").code != 0
    assert user.rules == [] and user.ruling() is None


def test_a_preview_offers_nothing(user):
    user.plan("--dry-run", rules=[NPM])
    assert user.offers == []


@pytest.mark.parametrize("changes", [{}, {"renamed": [{"file": "pnpm.md", "to": "tools.md"}]}])
def test_the_rules_of_an_accepted_preview_wait_as_after_a_dream(user, front_end, changes):
    plan = user.replies["[dream-pass]"] = {"rules": [NPM | {"with": ["zod"]}], **changes}
    if front_end == "shell":
        assert "--accept preview" in user.plan("--dry-run", **plan).text
    elif front_end == "slash":
        assert "accept preview" in user.slash("preview").text
    shown = user.do(
        front_end, shell="review --accept preview", slash="review accept preview", buttons=["preview", "Accept"]
    )
    assert shown.code == 0 and "1 thing waits for review" in shown.text
    assert "runs `npm` with `zod`" in user.shell("review").text
    assert [offer["memory"] for offer in user.offers] == ["tools.md" if changes else "pnpm.md"]
    assert user.rules == []


def test_a_previewed_rule_is_tested_again_when_it_is_accepted(user):
    user.plan("--dry-run", rules=[NPM])
    user.shell("archive", "pnpm")
    assert "there is no such memory" in user.shell("review", "--accept", "preview").text
    assert user.offers == []


def test_a_later_preview_does_not_inherit_rules(user):
    user.plan("--dry-run", rules=[NPM])
    user.plan("--dry-run")
    assert user.shell("review", "--accept", "preview").code == 0 and user.offers == []


@pytest.mark.parametrize(
    ("label", "shell", "slash", "decision"),
    [
        ("Yes", "--accept {}", "accept {}", "deny"),
        ("Ask", "--accept {} --action ask", "accept {} ask", "ask"),
        ("No", "--reject {}", "reject {}", None),
    ],
)
def test_an_answer_in_review_is_final(user, front_end, label, shell, slash, decision):
    offer = user.offer()
    ways = {"shell": f"review {shell.format(offer)}", "slash": f"review {slash.format(offer)}"}
    shown = user.do(front_end, **ways, buttons=["review", label])
    assert shown.code == 0 and f"Rule {offer} " in shown.text
    assert getattr(user.ruling(), "decision", None) == decision
    user.plan(rules=[NPM, NPM | {"match": "npm i"}])
    assert user.offers == []


@pytest.mark.parametrize(
    ("typed", "actions"), [("ask", ["ask"]), ("Remind", ["remind"]), ("yes", ["remind"]), ("r", []), ("", [])]
)
def test_going_through_review_takes_a_whole_word(user, typed, actions):
    user.offer()
    workspace = Workspace(Location(user.folder, "the test"), Options(), Path.cwd())
    lines = iter([typed])
    review.review(Call(workspace, progress=print, ask=lambda _: next(lines, "")), None, None)
    assert [rule["action"] for rule in user.rules] == actions


def test_only_a_rule_takes_an_action(user):
    assert "Only a rule" in user.shell("review", "--accept", "all", "--action", "ask").text


def test_a_wider_match_needs_a_new_answer(user):
    user.add()
    user.offer()
    assert user.ruling("npm install") and user.ruling("npm i zod") is None


def test_a_copy_of_the_folder_brings_no_rule(user, tmp_path, monkeypatch):
    user.add()
    inside = [path for path in user.folder.rglob("*") if path.is_file() and b"npm install" in path.read_bytes()]
    assert inside == []
    user.shell("export", tmp_path / "out.zip")
    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other")
    user.shell("import", tmp_path / "out.zip")
    listed = json.loads(user.shell("rule", "list", "--json").text)
    assert (len(listed["rules"]), len(listed["offers"])) == (0, 1)
    assert user.ruling() is None


def test_a_path_in_the_project_is_kept_from_its_top_so_that_it_outlives_a_move(user):
    inside = Path.cwd() / "generated"
    user.offer(tool="Edit", match=str(inside), catches=[str(inside / "a.ts")], spares=[])
    user.shell("rule", "add", "pnpm", "--tool", "Read", "--match", str(inside), "--also", "/elsewhere")
    assert [each["match"] for each in (*user.offers, *user.rules)] == ["./generated", "./generated"]
    assert user.rules[0]["also"] == ["/elsewhere"]
