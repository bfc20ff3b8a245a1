"""How a proposal is read, the second look at one that fails, and a wider one for a rule that missed."""

import pytest

from tests.rules.ruled import NPM

FAULTY = NPM | {"match": "npm install", "catches": ["npm i zod", "npm ci"]}


def correcting(user, *replies):
    """The user repeats a correction. Each of the writer's replies proposes these rules."""
    waiting = [{"known": [{"name": "pnpm.md", "again": True}], "rules": rules} for rules in replies]
    user.replies |= {"[memory-fork:judge]": "AGAIN: pnpm, never npm", "[memory-fork]": lambda _: waiting.pop(0)}
    user.has_run("npm i zod")
    shown = user.say("I told you: pnpm, never npm.")
    assert waiting == []
    return shown


@pytest.mark.parametrize("faulty", [FAULTY, NPM | {"match": ["npm", 7]}])
def test_the_writer_has_a_second_look_at_a_proposal_that_fails(user, faulty):
    yarn = NPM | {"match": "yarn", "catches": ["yarn add a"]}
    correcting(user, [faulty, yarn], [NPM, yarn | {"memory": "shop.md", "match": "yarn add"}])
    assert [offer["match"] for offer in user.offers] == ["yarn", "npm"]
    assert "FAULT: it " in user.prompts[-1] and "yarn" not in user.prompts[-1] and len(user.prompts[-1]) < 3_000


def test_a_dream_has_one_too_and_only_one(user):
    user.replies["[dream-pass]"] = {"rules": [FAULTY]}
    assert "misses its own example" in user.slash("").text and user.offers == []
    assert len(user.prompts) == 2 and "`npm i zod`" in user.prompts[1] and "`npm ci`" in user.prompts[1]


def test_a_dreams_mended_proposal_is_offered(user):
    user.replies["[dream-pass]"] = lambda prompt: {"rules": [NPM if "FAULT" in prompt else FAULTY]}
    assert "misses its own example" not in user.slash("").text and len(user.offers) == 1


@pytest.mark.parametrize(("changed", "offers"), [({"catches": ["npm i", "yarn"]}, 1), ({"spares": ["npm ci"]}, 0)])
def test_after_a_second_look_it_may_miss_an_example_but_may_stop_none_that_it_should_spare(user, changed, offers):
    correcting(user, [NPM | changed], [NPM | changed])
    assert len(user.offers) == offers


def test_a_rule_that_missed_a_call_is_offered_wider_and_gives_way_to_that(user):
    narrow = user.add()
    user.check()
    shown = correcting(user, [NPM | {"match": "npm i"}])
    assert "Stop Claude when it runs `npm i` or `npm install`?" in shown.text
    assert [rule["id"] for rule in user.rules] == [narrow] and user.ruling("npm i a") is None
    user.press("Yes", on=shown)
    assert [(rule["match"], rule["fired"]) for rule in user.rules] == [("npm i", 1)]
    assert user.ruling("npm i a") and user.ruling("npm install a")


@pytest.mark.parametrize(("answer", "actions"), [("No", ["ask"]), ("Yes", ["ask", "remind"]), ("Ask", ["ask"])])
def test_a_wider_rule_takes_nothing_away(user, answer, actions):
    user.add("--action", "ask")
    user.press(answer, on=correcting(user, [NPM | {"match": "npm i"}]))
    assert [rule["action"] for rule in user.rules] == actions


@pytest.mark.parametrize(
    ("match", "spares", "stopped"),
    [
        ("alembic downgrade", [], [True, True]),
        ("alembic downgrade", ["docker exec db alembic downgrade"], [False, True]),
        ("alembic downgrade", ["uv run alembic downgrade"], [False, False]),
        ("alembic", [], [True, False]),
    ],
)
def test_its_examples_say_which_runners_it_looks_into(user, match, spares, stopped):
    user.shell("review", "--accept", user.offer(match=match, catches=["alembic downgrade -1"], spares=spares))
    runners = ("docker compose exec api", "poetry run")
    assert [bool(user.ruling(f"{runner} alembic downgrade base")) for runner in runners] == stopped


def test_its_examples_say_whether_a_text_may_be_part_of_a_word(user):
    user.offer(tool="WebSearch", match="bluefin", catches=["Bluefinch API"], spares=[])
    assert [offer["match"] for offer in user.offers] == ["*bluefin*"]


def test_an_example_may_be_a_command_that_stands_for_the_tool(user):
    user.offer(tool="Read", match="./.env", catches=[".env", "cat .env"], spares=["cat .env.example"])
    assert len(user.offers) == 1
