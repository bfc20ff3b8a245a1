"""Telling a credential from the other things that follow a label: names, placeholders, jargon and plain words.

Patterns here and in the neighbouring files stay text until they are used, since most jobs never meet a label.
"""

import re

from memory_core.base.patterns import regex

MASK = "[secret masked]"
Span = tuple[int, int]

_PLACEHOLDER = regex(
    r"[$%]\(|\$[A-Z_{]|\$[a-z_]+$|\$\d$|[<{\[(]|%\w+%$|%s$|[*•x.…_#-]+$|.*(?:\.\.\.|…|\*\*\*|xxxx|XXXX|\$\{|\{\{)"
    r"|(?i:(?:your|my|the|some|new|old|db)?[_-]?(?:pass|password|passwd|pwd|pw|secret|token)$|your[_-]|.*[_-]here$"
    r"|(?:change|replace)[_-]?(?:me|it|this)$|redacted|placeholder|example|dummy)"
)
# What is written about a credential: where it is kept, how it is made, how long it lasts.
_REFERENCE = regex(
    "|".join(
        [
            r"[/~\\]|\.\.?/|--|\w+:/|arn:|vault:|env:|[#@!]\w+$",  # A path, flag, address or handle.
            r"[a-z0-9_.-]+(?:/[a-z0-9_.{}*-]*)+$",
            r"[\w/.-]+\.[a-z]{2,5}(?::\d+)?$",  # A file or a host.
            r"[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}$|[a-z-]+@v?\d[\d.]{0,2}(?:\.\d+)*$",
            r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$",  # A variable.
            r"[A-Za-z_][\w.:]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|\w+=[\w.-]{1,12}$",  # Code.
            r"\d{4}-\d\d|\d\d?[:./]\d\d|[v^~]?\d+(?:\.\d+)+",  # A date, time or version.
            r"\d[\d,.–-]*\+?-?[^\W\d_]{1,2}$|\d+(?:[-–]\d+)?-[^\W\d_-]+(?:-[^\W\d_]+)*$",  # An amount.
            r"(?i:\d+(?:min|sec|hour|day|week|month|year|bit|byte|char|digit)[a-z]*$)",
            r"[A-Z]{2,10}-\d{1,5}$|(?:PR|MR|[a-z-]+)#\d{1,2}$|(?:PR|MR|issue)#\d+$",  # A ticket.
        ]
    )
)
_JARGON = regex(
    r"(?i)(?<![a-z0-9])(?:[hrep]s(?:256|384|512)|sha-?\d{1,3}|md[45]|aes-?\d{3}|rsa-?\d{4}|(?:ed|x|curve)25519"
    r"|argon2(?:id|i|d)?|pbkdf2|base(?:32|58|62|64)(?:url)?|utf-?(?:8|16)|oauth-?[12]|pkcs#?\d\d?|x\.?509|[23]fa|fido2"
    r"|1password|auth0|wpa[23]|tls-?1|uuid-?v?\d|ipv[46]|k[38]s|s3|ec2|i18n|e2e|(?:rfc|iso)-?\d+|u?int\d\d?|sigv4"
    r"|(?:var)?char\d*|chacha20|blake[23]b?|cl100k|ntlmv2|saml2|[a-z]+v\d)(?![a-z0-9])"
)
# Words that say something about a password, where the password itself might have stood.
_ORDINARY = frozenset(
    """a an the and or of to in on at for from with by as is are was be not no none yes it its this that same see ask
    via per only use set any all each new old our your my has must never always null nil true false empty blank unset
    string str text bytes secret secrets password passwords token required optional default unknown hidden random
    manual unchanged vault keychain keyring keepass keepassxc bitwarden lastpass dashlane vaultwarden doppler
    passbolt onepassword infisical bcrypt scrypt plaintext cleartext environment env prompt unique private personal
    standard whatever anything nothing elsewhere forgotten undefined boolean varchar secretstr insecure kerberos
    keycloak passkey passwordless include omit current previous original incorrect invalid wrong missing mismatch
    der die das im beim siehe fragen nicht le la les de du dans voir demander el en ver del no na com il nel
    """.split()  # noqa: SIM905
)
_WORD_ENDING = regex(
    r"(?i).*(?:ed|ing|tion|sion|ly|[ai]ble|ive|ory|ary|less|ment|ness|lich|ig|iert|oire|ori[oa]|ari[oa]|[ai]d[oa])$"
)


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.match(value))


def is_literal(value: str) -> bool:
    """Whether it could be the credential itself, and neither stands for one nor describes one."""
    if is_placeholder(value) or MASK in value or value.lower() in _ORDINARY:
        return False
    if is_random(value):
        return True
    return not _REFERENCE.match(value) and (has_symbol(value) or not _JARGON.search(value))


def has_symbol(value: str) -> bool:
    return bool(re.search(r"[!@#$%^&*+?~].|\d[!#$%&*]$", value))


def is_mixed(value: str) -> bool:
    """Letters with digits or symbols, as people make passwords."""
    if len(value) < 6 or " " in value or not re.search(r"[^\W\d_]", value):
        return False
    if not re.search(r"\d|[!@#$%^&*]\w", value):
        return False
    return is_literal(value)


def is_name(value: str) -> bool:
    """Such as `prod-db-login-v2`, `web01` or a commit: as likely to name a thing as to open it."""
    is_commit = re.fullmatch(r"[0-9a-f]{7,12}|[0-9a-f]{40}", value)
    is_numbered = re.fullmatch(r"(?:[A-Za-z][a-z]*[-_])+v?\d{1,3}|[a-z]+0\d|[a-z0-9]+(?:[-_][a-z0-9]+){2,}", value)
    return bool(is_commit or is_numbered) and not is_random(value)


def is_random(value: str) -> bool:
    """Long, and switching between letters and digits as no name does."""
    if not re.fullmatch(r"[A-Za-z0-9][\w+/=.~-]{15,}", value, re.ASCII) or re.search(r"\.[a-z]{2,5}$", value):
        return False
    if "/" in value and not re.search(r"[a-z][A-Z]", value):
        return False
    return len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value)) >= 4


def is_odd_word(value: str) -> bool:
    """One word, or digits, that says nothing about a password and so is probably the password."""
    if re.fullmatch(r"\d{6,}", value):
        return True
    if not re.fullmatch(r"[A-Za-z][a-z]{2,}(?:[A-Z][a-z]+)*|[a-z]+(?:[-.][a-z]+){2,}", value) or len(value) < 7:
        return False
    if re.search(r"(?i)pass|secret|token|hash", value) or _ORDINARY.intersection(value.lower().split("-")):
        return False
    return is_literal(value) and not _WORD_ENDING.match(value)


def is_phrase(value: str) -> bool:
    """Several words, with none of the small ones that would make them a sentence."""
    words = value.split()
    if len(words) < 3 or not re.fullmatch(r"[A-Za-z][a-z0-9 ]+", value):
        return False
    return _ORDINARY.isdisjoint(value.lower().split()) and not _WORD_ENDING.match(words[0])
