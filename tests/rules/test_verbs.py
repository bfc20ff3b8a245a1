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
    assert "caught 1 of 3 calls" in do('rule add pnpm --tool bash --match "npm install" --also "npm i" --unless=-g')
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
    write(user.folder, {"pnpm.md": b"\xef\xbb\xbf" + memory("pnpm", f"Only bun.\r\n\x1b[2J {SECRET}").encode()})
    reason = user.ruling().reason
    assert "Only bun." in reason
    assert not any(text in reason for text in (SECRET, "\x1b", "description:"))


def test_a_reminder_that_was_heard_gives_way_to_a_question(user):
    reminder = user.add()
    assert user.ruling(heard=[reminder]) is None
    question = user.add("--action", "ask", match="npm")
    assert user.ruling().decision == "deny"
    assert user.ruling(heard=[reminder, question]).decision == "ask"


@pytest.mark.parametrize("verb", [["rule", "list"], ["why", "pnpm"]])
def test_it_shows_how_often_a_rule_fired_and_what_claude_did_next(user, verb):
    user.add()
    turns = [called("npm install a", "a"), called("pnpm add a"), ANSWERED]
    turns += [called("npm install b", "b"), called("ls"), called("npm install b"), ANSWERED]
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
    assert "no rule is enforced" in shown.text and Watch() in shown.messages
    assert user.ruling() is None and path.read_text() == '{"version": 2}'


def test_a_tool_is_hooked_only_while_it_has_a_rule(user):
    rule = user.add()
    assert book.hooked().load().tools == ("Bash",)
    user.shell("rule", "remove", rule)
    assert book.hooked().load().tools == ()
