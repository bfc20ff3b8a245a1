"""Credentials that are known by their form alone."""

import re
from collections.abc import Iterator
from itertools import takewhile

from memory_core.base.patterns import regex
from memory_core.base.secrets.values import MASK, Span, is_placeholder

# Where a pattern has groups, only the last is secret. Each opens with a literal, and is tried only on a text
# that has it, so alternatives need a row each.
_FORMATS = (
    (
        "a private key",
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,30}-----(?=(?:\s|\\n)*(?:[\w+/]{16}|\w[\w-]*:))"
        r"(?s:.*?)(?:-----END [A-Z ]*-----|\Z)",
    ),
    ("a private key", r"AGE-SECRET-KEY-1[A-Z0-9]{40,}"),
    ("an API key", r"sk-(?<![\w-]sk-)(?:ant-[\w-]{16,}|(?=[\w-]{0,200}[A-Z0-9]\w{11})[\w-]{20,})"),
    ("a Stripe key", r"sk_(?:live|test)_\w{16,}"),
    ("a Stripe key", r"rk_(?:live|test)_\w{16,}"),
    ("a Stripe key", r"whsec_\w{20,}"),
    ("a GitHub token", r"gh[pousr]_[A-Za-z0-9]{20,}"),
    ("a GitHub token", r"github_pat_\w{20,}"),
    ("a GitLab token", r"glpat-[\w-]{16,}"),
    ("a Slack token", r"xox[abeprs]-[\w-]{10,}"),
    ("a Slack token", r"xapp-\d-[\w-]{10,}"),
    ("a Slack webhook", r"hooks\.slack\.com/services/([\w/]{20,})"),
    ("a Discord webhook", r"/api/webhooks/\d{10,20}/([\w-]{30,})"),
    ("a Telegram token", r":(?<=\d{8}:)(AA[\w-]{30,})"),
    ("an AWS key", r"A[KS]IA[A-Z0-9]{16}"),
    ("a Google key", r"AIza[\w-]{30,}"),
    ("a Google key", r"ya29\.[\w-]{20,}"),
    ("a registry token", r"npm_[A-Za-z0-9]{30,}"),
    ("a registry token", r"pypi-AgE[\w-]{30,}"),
    ("a registry token", r"hf_[A-Za-z0-9]{30,}"),
    ("a Vault token", r"hvs\.[\w-]{24,}"),
    ("a SendGrid key", r"SG\.[\w-]{16,}\.[\w-]{16,}"),
    ("a JSON web token", r"eyJ(?<![\w-]eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
    ("a bearer token", r"earer(?<=[Bb]earer) ((?=[\w.+/=-]*\d)[\w.+/=-]{20,})"),
    ("a bearer token", r"Authorization: (?:Basic|Token) ((?=[\w.+/=-]*[\d=]|\w+[A-Z])[\w.+/=-]{12,})"),
)
# Not a default such as postgres:postgres. The second is the address of Go's MySQL driver.
_ADDRESSES = (
    regex(r"://([^\s/:@]{0,100}):(?![$<{*%\[]|\1@)([^\s/]{1,200})@", re.ASCII),
    regex(r":(?<=\w:)([^\s/:]{1,200})@(?:tcp|unix)\(", re.ASCII),
)
_WITH_OPENINGS = [
    (kind, "".join(takewhile(lambda each: each not in "\\[(", pattern)), regex(pattern, re.ASCII))
    for kind, pattern in _FORMATS
]


def find(text: str) -> Iterator[tuple[str, Span]]:
    for kind, opening, pattern in _WITH_OPENINGS:
        for found in pattern.finditer(text) if opening in text else ():
            yield kind, found.span(found.lastindex or 0)
    for address in _ADDRESSES if "@" in text else ():
        for found in address.finditer(text):
            password = found.groups()[-1]
            if not is_placeholder(password) and not MASK.startswith(password):
                yield "a password in a URL", found.span(found.lastindex or 0)
