"""The words that announce a credential, in the languages that notes are written in."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

from memory_core.base.patterns import regex
from memory_core.base.secrets.values import MASK

# A password may be short and chosen by a person, a passphrase has spaces, a token is generated, and a pin is digits.
# A key is a token only if it looks random, since the word has other uses. An account is followed by `name / password`.
Role = Literal["password", "passphrase", "token", "key", "pin", "account", "command"]

_WORDS: dict[Role, str] = {
    "password": (
        "password, passwords, passwd, passcode, pass, pwd, pw, psk, requirepass, masterauth, storepass, keypass, "
        "passwort, kennwort, wachtwoord, mot de passe, mdp, contraseña, contrasena, clave, senha, "
        "palavra-passe, parola, parolă, hasło, haslo, heslo, jelszó, lösenord, passord, adgangskode, kodeord, "
        "salasana, lozinka, geslo, şifre, şifresi, sifre, kata sandi, mật khẩu, пароль, пароля, паролем, пароли, "
        "парола, κωδικός, סיסמה, סיסמא, كلمة المرور, كلمة السر, رمز عبور, گذرواژه, पासवर्ड, รหัสผ่าน, "
        "密码, 密碼, パスワード, 비밀번호, 비번, 암호"
    ),
    "passphrase": "passphrase, pass phrase, seed phrase, recovery phrase, mnemonic, кодовая фраза, 口令, パスフレーズ",
    "token": (
        "token, secret, apikey, api key, api_key, api-key, accesskey, access key, access_key, access-key, accountkey, "
        "account_key, privatekey, private_key, private-key, license key, licence key, recovery code, backup code, "
        "recovery key, jeton, secreto, segredo, токен, секрет, 令牌, 密钥, 秘钥, 密鑰, 金鑰, トークン, シークレット, "
        "apiキー, 토큰, 시크릿"
    ),
    "key": "key, schlüssel, clé, chave, chiave, klucz, ключ",
    "pin": "pin, puk, пин, пин-код, 暗証番号",
    "account": (
        "login, log in, logon, sign in, credentials, credential, creds, account, auth, admin, root, zugang, "
        "zugangsdaten, identifiants, credenciales, credenciais, acceso, acesso, логин, учётка, учетка, доступ, "
        "账号, 帐号, 帳號, 账户, ログイン, 계정"
    ),
    "command": (
        "mysql, mysqldump, mysqladmin, mariadb, sqlcmd, redis-cli, ldapsearch, ldapadd, ldapmodify, sshpass, curl, "
        "mongo, mongosh, mongodump, mosquitto_pub, mosquitto_sub, ipmitool, smbclient, htpasswd, unzip, "
        "docker login, az login, identified, openssl"
    ),
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split(", ")}
# A long label may end a compound, such as `Datenbankpasswort`. A short one would end too many ordinary words.
_SHORTEST_ENDING = 5
_LETTER = regex(r"[a-zà-öø-ɏα-ӿ]")
_OTHER_SCRIPT = regex(r"[^\0-\x7f—–‘’“”…→·]")


class Label(NamedTuple):
    word: str
    role: Role
    start: int
    end: int


def find(text: str) -> Iterator[Label]:
    # This is the one letter whose lower case is longer, which would shift every offset.
    lowered = text.replace("İ", "I").lower()
    for found in _pattern(lowered.isascii() or not _OTHER_SCRIPT.search(lowered)).finditer(lowered):
        start, end = found.span()
        if _LETTER.match(lowered, end) and _LETTER.match(lowered, end - 1) and not text[end].isupper():
            continue
        if start and _LETTER.match(lowered, start - 1) and not _may_end_a_word(found[0], text[start - 1 : end]):
            continue
        if not text.startswith(MASK, start - 1):
            yield Label(found[0], _ROLES[found[0]], start, end)


def _may_end_a_word(word: str, with_letter_before: str) -> bool:
    is_camel_case = with_letter_before[0].islower() and with_letter_before[1].isupper()
    return len(word) >= _SHORTEST_ENDING or is_camel_case or not _LETTER.match(word)


@cache
def _pattern(is_ascii: bool) -> re.Pattern[str]:
    """Without the labels that the text cannot hold, it is quicker both to compile and to run."""
    return re.compile(_any_of(sorted(word for word in _ROLES if word.isascii() or not is_ascii)))


def _any_of(words: list[str]) -> str:
    """A pattern for the longest of these sorted words. They share their beginnings, or `re` would try each in turn."""
    branches: list[str] = []
    for first, group in groupby(filter(None, words), key=lambda word: word[0]):
        branches.append(re.escape(first) + _any_of([word[1:] for word in group]))
    if "" in words:
        branches.append("")
    if len(branches) == 1:
        return branches[0]
    return f"(?:{'|'.join(branches)})"
