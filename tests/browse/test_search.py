import json

import pytest

from tests.support.folders import SECRET, fill, memory, write


def found(user, query, *flags):
    shown = user.shell("search", query, "--json", *flags)
    assert shown.code == 0, shown.text
    return json.loads(shown.text)["results"]


def files(user, query, *flags):
    return [result["file"] for result in found(user, query, *flags)]


def test_all_the_words_beat_one_word_many_times(user):
    fill(user.folder, many="Postgres. " * 30, both="Filler.\nThe Postgres backup runs at two.", neither="Nothing.")
    best, second = found(user, "postgres backup")
    assert (best["file"], best["line"], best["line_number"]) == ("both.md", "The Postgres backup runs at two.", 9)
    assert second["file"] == "many.md"


def test_a_memory_about_the_word_beats_one_that_mentions_it(user):
    fill(user.folder, aside="We once had a deploy fail.", ship=memory("ship", "Tag it.", description="How to deploy"))
    assert files(user, "deploy") == ["ship.md", "aside.md"]
    assert found(user, "deploy")[0]["line"] == "How to deploy"


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("数据库迁移", "每周三做数据库的迁移。"),
        ("锁", "死锁时先重启。"),
        ("pnpm", "只用pnpm安装"),
        ("миграция", "Миграции пишем вручную."),
        ("базой данных", "База данных в Ташкенте."),
        ("елка", "Ёлка стоит в офисе."),
        ("cafe", "The CAFÉ opens late."),
        ("deploying", "Deploys go out daily."),
        ("c++", "The engine is in C++."),
        ("16.2", "Postgres 16.2 is pinned."),
        ("(*", "Comments open with (* here."),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_it_finds_words_in_any_script_and_form(user, query, text, saved):
    write(user.folder, {"a.md": saved(memory("a", text)), "b.md": memory("b", "别的内容, другое, plain c 16.")})
    assert [(each["file"], each["line"], each["line_number"]) for each in found(user, query)] == [("a.md", text, 8)]


@pytest.mark.parametrize("query", ["go", "npm", "metadata", "memory"])
def test_it_finds_no_part_of_a_word_and_no_header_key(user, query):
    fill(user.folder, a="A good algorithm, installed with pnpm.")
    assert files(user, query) == []


def test_it_finds_what_only_the_index_says(user):
    index = "# Notes\n- [A](a.md) — ask Priya\n\nStaging is on port 8443.\n"
    write(user.folder, {"a.md": memory("a", "Alpha."), "MEMORY.md": index})
    assert [(each["file"], each["line"]) for each in found(user, "priya")] == [("a.md", "A — ask Priya")]
    assert [(each["file"], each["line_number"]) for each in found(user, "8443")] == [("MEMORY.md", 4)]


def test_a_long_line_is_cut_around_the_match(user):
    fill(user.folder, a="word " * 500 + "needle " + "word " * 500)
    line = found(user, "needle")[0]["line"]
    assert "needle" in line and len(line) < 210


def test_a_secret_is_masked(user):
    key = "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA7x\nqqqzzz/abcdefgh\n-----END RSA PRIVATE KEY-----"
    fill(user.folder, a=f"The billing key is {SECRET}", b=key)
    assert "billing key" in user.shell("search", "billing").text
    assert SECRET not in user.shell("search", "billing").text
    assert "abcdefgh" not in user.shell("search", "qqqzzz").text


def test_the_archive_is_reached_on_request(user):
    fill(user.folder, old="The ferry left at dawn.", new="The ferry leaves at noon.")
    user.shell("archive", "old")
    assert files(user, "ferry") == ["new.md"]
    assert {each["file"]: each["archived"] for each in found(user, "ferry", "--archived")} == {
        "new.md": False,
        "old.md": True,
    }


def test_the_limit_says_what_it_left_out(user):
    fill(user.folder, **{f"m{number}": "A ferry." for number in range(25)})
    assert "And 5 more" in user.shell("search", "ferry").text
    assert len(files(user, "ferry", "--limit", "0")) == 25


@pytest.mark.parametrize("query", [" ", "x" * 501])
def test_an_empty_or_endless_query_is_refused(user, query):
    assert user.shell("search", query).code == 2


def test_a_result_opens_from_the_pane(user):
    fill(user.folder, a="The night ferry leaves at one.\n\nBring a coat.")
    assert "The night ferry leaves at one." in user.slash("search night ferry", has_screen=True).text
    assert "Bring a coat." in user.press("a.md").text
    assert "1 match for night ferry" in user.press("Back").text
