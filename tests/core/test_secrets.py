import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core.base import secrets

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


@given(st.lists(st.sampled_from(["password", "token", "密码", "İ", ": ", "|", ",", "\n", " ", "`", "---", PASSWORD])))
def test_masked_text_holds_no_secret(pieces):
    assert secrets.kind_in(secrets.mask("".join(pieces))) is None
