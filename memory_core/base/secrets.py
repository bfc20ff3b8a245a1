"""Finding and masking credentials by their formats."""

import re
from typing import Annotated

from pydantic import AfterValidator

MASK = "[secret masked]"

# Where a pattern has groups, only the last is secret.
_FORMATS = {
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?=(?:\s|\\n)*(?:[\w+/]{16}|\w+[\w-]*:))"
    r"(?s:.*?)(?:-----END [A-Z ]*-----|\Z)",
    "an API key": r"sk-(?<![\w-]sk-)(?:ant-[\w-]{16,}|(?=[\w-]{0,200}[A-Z0-9]\w{11})[\w-]{20,})",
    "a Stripe key": r"[sr]k_(?:live|test)_\w{16,}|whsec_\w{20,}",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}",
    "a GitLab token": r"glpat-[\w-]{16,}",
    "a Slack token": r"xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}",
    "a Slack webhook": r"hooks\.slack\.com/services/([\w/]{20,})",
    "an AWS key": r"A[KS]IA[A-Z0-9]{16}",
    "a Google key": r"AIza[\w-]{30,}|ya29\.[\w-]{20,}",
    "a registry token": r"npm_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}|hf_[A-Za-z0-9]{30,}",
    "a SendGrid key": r"SG\.[\w-]{16,}\.[\w-]{16,}",
    "a JSON web token": r"eyJ(?<![\w-]eyJ)[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
    # Not a placeholder, nor a default such as postgres:postgres.
    "a password in a URL": r"://([^\s/:@]{0,100}):(?![$<{*%\[]|(?:\1|(?i:pass|password))@)([^\s/]{1,200})@",
    "a bearer token": r"(?:[Bb]earer|Authorization: Basic) ((?=[\w.+/=-]*\d)[\w.+/=-]{20,})",
    # A value with letters and digits, after a name that calls it secret. Not a path, variable, date or plain-words-2.
    "a credential": (
        r"(?i:password|passwd|secret|token|(?:api|access|account|private)[_-]?key)(?:[_-](?i:key|base)){0,2}"
        r"[\"'*]{0,2}(?: ?[=:]\*{0,2} ?| is )[\"'`]?"
        r"(?![$/~]|\w+:/|[A-Z0-9]+_[A-Z0-9_]+\b|\d{4}-\d\d-|[\w/-]+\.[a-z]{2,4}\b|(?:[a-z]+[-_])+v?\d{1,4}\b|\d+-?[a-z]+\b)"
        r"((?=[^\s\"'`]{0,200}\d)(?=[^\s\"'`]{0,200}[A-Za-z])[\w+/=.!@#$%^&*-]{7,}[\w+/=!@#$%^&])"
    ),
}
_PATTERNS = {kind: re.compile(pattern, re.ASCII) for kind, pattern in _FORMATS.items()}


def kind_in(text: str) -> str | None:
    """What sort of secret the text holds, if any. Safe to print."""
    return next((kind for kind, pattern in _PATTERNS.items() if pattern.search(text)), None)


def mask(text: str) -> str:
    """Mask before shortening: half a key no longer looks like one."""
    for pattern in _PATTERNS.values():
        text = pattern.sub(_masked, text)
    return text


Masked = Annotated[str, AfterValidator(mask)]


def _masked(found: re.Match[str]) -> str:
    start, end = found.span(found.lastindex or 0)
    return found.string[found.start() : start] + MASK + found.string[end : found.end()]
