import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core.base import secrets
from memory_core.base.secrets import formats
from memory_core.llm.model import Model
from memory_core.llm.prompts import Prompt, block
from tests.support.scripted import Scripted

PASSWORD = "Tr0ub4dor&3x"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "| Host | User | Password |\n|---|---|---|\n| db1 | app | {} |\n",
        "\ufeffHost | Пароль\n--- | ---\ndb1 | `{}`\n",
        "| Password | {} |\n",
        "user,password\napp,{}\n",
        "Пароль от базы: {}",
        "数据库密码是{}，不要提交",
        "Das Datenbankpasswort lautet {}.",
        "Mot de passe : {}",
        "Log in as admin / {}",
        "mysql -u app -p'{}' shop",
    ],
)
def test_the_password_is_masked_and_nothing_else(text, newline):
    text = text.replace("\n", newline)
    assert secrets.kind_in(text.format(PASSWORD))
    assert secrets.mask(text.format(PASSWORD)) == text.format(secrets.MASK)


@pytest.mark.parametrize(
    "text",
    [
        "The session token is RS256-signed",
        "The password is in 1Password.",
        "| Pass | Before |\n|---|---|\n| Shadows | 5.5 |\n",
        "zfs snapshot rpool/ROOT/pve-1@pre-9",
        "Пароль хранится в Vault",
    ],
)
def test_talk_of_secrets_is_none(text):
    assert secrets.kind_in(text) is None


def test_no_format_can_match_without_the_opening_by_which_it_is_chosen():
    for _, opening, pattern in formats._WITH_OPENINGS:
        steps = list(re._parser.parse(pattern.pattern))[: len(opening)]
        assert opening and steps == [(re._parser.LITERAL, ord(each)) for each in opening], pattern.pattern


@given(st.lists(st.sampled_from(["password", "token", "密码", "İ", ": ", "|", ",", "\n", " ", "`", "---", PASSWORD])))
def test_masked_text_holds_no_secret(pieces):
    assert secrets.kind_in(secrets.mask("".join(pieces))) is None


@pytest.mark.parametrize("value", ["Zk8vQ2mXr9Lp", PASSWORD, "a3f9c2e81b", "ghp_" + "a1B2" * 9])
def test_a_random_value_is_a_secret_wherever_else_it_stands(value):
    text = f"Type ({value}) again, or open https://db/?x={value}. DB_PASSWORD={value}"
    assert secrets.mask(text) == text.replace(value, secrets.MASK)
    assert secrets.kind_in(f"Just {value}.")


@pytest.mark.parametrize("value", ["postgres", "postgresql", "development", "production2024", "Zk8vQ2mXr"])
def test_a_word_or_a_short_value_is_a_secret_only_beside_its_label(value):
    assert secrets.mask(f"DB_PASSWORD={value}\nWe run {value} here.").endswith(f"We run {value} here.")


def test_only_the_given_secrets_are_taken_out():
    text = "DB_PASSWORD=postgres\npostgres runs. Zk8vQ2mXr9Lp. The token is 9fK2mQ7xLp4Z."
    assert secrets.without(text, {"postgres", "Zk8vQ2mXr9Lp"}) == (
        f"DB_PASSWORD={secrets.MASK}\npostgres runs. {secrets.MASK}. The token is 9fK2mQ7xLp4Z."
    )


def test_a_request_is_masked_again_as_a_whole():
    prompt = Prompt("[tag]").then(block("first", "Type Zk8vQ2mXr9Lp."), block("second", "DB_PASSWORD=Zk8vQ2mXr9Lp"))
    backend = Scripted("NO")
    Model(backend).quick(prompt)
    assert f"Type {secrets.MASK}." in backend.prompts[0]
