"""`rule add`, `list`, `test` and `remove`, and what becomes of a call."""

import json

import pytest

from memory_core.relay.messages import Watch
from memory_core.rules import book
from tests.rules.ruled import ANSWERED, called
from tests.support.folders import SECRET, memory, transcript, write


@pytest.mark.parametrize("front_end", ["shell", "slash"])
def test_a_rule_is_added_tested_and_removed_with_no_model(user, front_end):
    def do(words):
        return user.do(front_end, shell=words, slash=words, buttons=None).text

    transcript(user.folder.parent, "one", called("npm i zod"), called("npm i -g a"), called("ls"))
    assert "stopped Claude once" in do('rule add pnpm --tool bash --match "npm install" --also "npm i" --unless=-g')
    [rule] = user.rules
    expected = {"memory": "pnpm.md", "tool": "Bash", "match": "npm install", "action": "remind", "fired": 0}
    assert rule.items() >= expected.items()
    assert "It has not fired." in do("rule list")
    assert "npm i zod" in do(f"rule test {rule['id'].upper()}")
    assert json.loads(do(f"rule test {rule['id']} --json"))["caught"] == 1
    assert "is off" in do(f"rule remove {rule['id']}")
    assert user.ruling() is None and user.prompts == []


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["add", "nothing", "--tool", "Bash", "--match", "npm"], "nothing"),
        (["add", "pnpm", "--tool", "Bash(npm:*)", "--match", "npm"], "exact name"),
        (["add", "pnpm", "--tool", "Bash", "--match", " "], "printable"),
        (["add", "pnpm", "--tool", "Bash", "--match", "a | b"], "one command"),
        (["add", "pnpm", "--tool", "Bash", "--match", "npm", "--action", "allow"], "remind"),
        (["remove", "r12345"], "no rule r12345"),
    ],
)
def test_a_mistake_is_named(user, words, said):
    shown = user.shell("rule", *words)
    assert shown.code == 2 and said in shown.text
    assert user.rules == []


def test_adding_a_rule_again_changes_its_action(user):
    assert user.add() == user.add("--action", "ask")
    assert [rule["action"] for rule in user.rules] == ["ask"]


def test_a_reminder_has_the_memorys_words_of_today_and_no_secret(user):
    user.add()
    write(
        user.folder,
        {"pnpm.md": b"\xef\xbb\xbf" + memory("pnpm", f"{user.WORDS} Only bun.\r\n\x1b[2J {SECRET}").encode()},
    )
    reason = user.ruling().reason
    assert "Only bun." in reason
    assert not any(text in reason for text in (SECRET, "\x1b", "description:"))


@pytest.mark.parametrize("verb", [["rule", "list"], ["why", "pnpm"]])
def test_it_shows_how_often_a_rule_fired_and_what_claude_did_next(user, verb):
    user.add()
    turns = [called("npm install a", "a"), called("pnpm add a"), ANSWERED]
    turns += [called("npm install b", "b"), called("npm install b"), ANSWERED]
    path = transcript(user.folder.parent, user.session, *turns)
    user.check("npm install a", id="a", transcript=path)
    user.check("npm install b", id="b", transcript=path)
    text = user.shell(*verb).text
    assert "It fired twice: Claude changed course once, Claude went ahead once." in text
    assert "npm install a → pnpm add a" in text


@pytest.mark.parametrize("damage", [b"", b'{"version": 1, "ru', b"\xff\xfe", b'{"version": 1, "rules": [{"id": 1}]}'])
def test_a_damaged_rules_file_blocks_no_call_and_is_reported(user, damage):
    user.add()
    book.of(user.folder).path.write_bytes(damage)
    assert "damaged" in user.send({"kind": "hello"}).text
    assert user.ruling() is None
    assert "rules.json.damaged" in user.shell("rule", "list").text
    assert "rules.json.damaged" in user.shell("doctor").text
    user.add()
    assert user.ruling()


def test_rules_from_a_newer_release_block_no_call_and_are_left_alone(user):
    user.add()
    path = book.of(user.folder).path
    path.write_text('{"version": 2}')
    shown = user.check()
    assert "no rule is enforced" in shown.text and not any(
        each.sieves for each in shown.messages if isinstance(each, Watch)
    )
    assert user.ruling() is None and path.read_text() == '{"version": 2}'


def test_the_firings_that_release_0_2_0_kept_apart_are_taken_in(user):
    rule = user.add()
    firing = {"action": "remind", "call": "npm install a", "call_id": "a", "outcome": "stopped"}
    fired = {"version": 1, "by_rule": {rule: {"times": 3, "outcomes": {"stopped": 1}, "latest": [firing]}}}
    kept = write(book.of(user.folder).path.parent, {"rule-firings.json": json.dumps(fired)})
    user.check()
    assert [(each["fired"], each["outcomes"]) for each in user.rules] == [(4, {"stopped": 1})]
    assert not (kept / "rule-firings.json").exists()
