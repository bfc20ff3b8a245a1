"""Credentials beside their label: `DB_PASSWORD=…`, "the staging password is …", "log in as admin / …"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_core.base.patterns import regex
from memory_core.base.secrets import values as shapes
from memory_core.base.secrets.labels import Label, Role
from memory_core.base.secrets.values import MASK, Span

# How far from its label a value may begin, and how long it may be.
_REACH = 70
_LONGEST = 400
# These scripts put no space around a value, so their letters end it.
_UNSPACED = "\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af\uff00-\uffef"
_BARE = rf"[^\s\"'`“”„‘’«»,;|<>\\{_UNSPACED}]+"
_VALUE = regex(
    rf"{re.escape(MASK)}|<[^<>\n]*>|(?<![A-Za-z0-9])[\"'`“„‘«「『](?P<quoted>[^\"'`“”’»」』\n]+)[\"'`“”’»」』]"
    rf"|\*{{0,2}}(?P<bare>{_BARE})"
)
_SIGN = r"\\?[\"'`*\]]{0,3}[ \t]*(?:[(（][^()\n]{1,30}[)）]\**[ \t]*)?(?::=|=>|=(?!=)|[:：＝>]|->|→|[—–-] )\**[ \t]*\\?"
_ALONE_BELOW = regex(r"\s*(?:```\w*\s+)?(?:[-*>] )?(?=\S+[ \t\r]*(?:\n|$))")
_LINK = regex(
    r"(?i)(?:[:：=→—–]|->|[是为為はが는은]|改成|设成|คือ|\b(?:is|was|now|to|still|remains|becomes|be|type|enter|use|try"
    r"|ist|lautet|auf|est|reste|es|era|siendo|é|è|foi|para|je|jest|är|er|on|este|là|adalah|это|теперь|на|είναι|היא|هي))"
    r"[ \t*]*$"
)
# A label that is followed by one of these is about passwords, and gives none.
_ABOUT = regex(
    r"(?i)[ _-]?(?:file|path|dir|hash|reset|polic|rule|field|column|length|len\b|min|max|type|url|uri|endpoint|name"
    r"|id\b|ids\b|ttl|expir|life|rotat|manager|store|count|limit|budget|usage|prefix|format|version|ref|arn\b|header"
    r"|bucket|exchange|encryption|algo|form\b|page|flow|prompt|input|label|hint|check|valid|strength|rate\b)"
)
_NOT_PRIVATE = regex(
    r"(?i)(?:public|publishable|host|cache|idempotency|primary|foreign|sort|page|design|object|ssh)[ _-]?$"
)
_CLAUSE_END = regex(r"\n|[。；！？|]|[.;?](?:\s|$)")
_PAIR = regex(r"(?<![\w/:.@-])[`*]*[A-Za-z][\w.@-]{0,40}[`*]*(?: / |/|:| with )", re.ASCII)


class Candidate(NamedTuple):
    text: str
    span: Span
    is_quoted: bool


def values(text: str, label: Label) -> list[Span]:
    if label.role == "account":
        return _after_an_account(text, label)
    after = text[label.end : label.end + _LONGEST]
    before = text[max(0, label.start - _REACH) : label.start]
    if _ABOUT.match(after) or (label.role in {"key", "token"} and _NOT_PRIVATE.search(before[-13:])):
        return []
    found = _assigned(after, label) or _in_clause(after, before, label)
    if found:
        return [(label.end + found[0], label.end + found[1])]
    if label.role == "password":
        return _before_the_label(before, label)
    return []


def candidate(text: str, at: int = 0) -> Candidate | None:
    """The quoted text or the word that begins here, less the punctuation of the sentence around it."""
    found = _VALUE.match(text, at)
    if found and found["quoted"]:
        return Candidate(found["quoted"], found.span("quoted"), is_quoted=True)
    if not found or not found["bare"]:
        return None
    # In an address, the next parameter is not part of the value.
    word = re.sub(r"&[a-z_]+=.*", "", found["bare"]).rstrip(".:)]}").removesuffix("**")
    return Candidate(word, (found.start("bare"), found.start("bare") + len(word)), is_quoted=False)


def fits(value: str, role: Role) -> bool:
    """Whether a value that stands right after such a label has the look of its credential."""
    if role == "pin":
        return bool(re.fullmatch(r"(?!20\d\d$)\d{4,8}", value))
    if role == "key":
        return shapes.is_random(value) and not shapes.is_name(value) and "-" not in value[8:9]
    if role == "token":
        return len(value) >= 8 and shapes.is_mixed(value) and not shapes.is_name(value)
    return shapes.is_mixed(value)


def _assigned(after: str, label: Label) -> Span | None:
    """`label: value`, and its like in settings, JSON and XML."""
    sign = re.match(rf"(?P<suffix>(?:[_-][A-Za-z0-9]{{1,12}}){{0,2}}|Key|\d){_SIGN}", after)
    if sign is None:
        return None
    below = _ALONE_BELOW.match(after, sign.end())
    value = candidate(after, (below or sign).end())
    if value is None:
        return None
    role = label.role
    if fits(value.text, role):
        return value.span
    if "\n" in after[: value.span[0]]:
        return None
    is_setting = sign[0].endswith("=") and " " not in sign[0]
    if role == "token" and is_setting and len(value.text) >= 20 and shapes.is_mixed(value.text):
        return value.span
    if role not in {"password", "passphrase"} or sign["suffix"] or (label.word == "pass" and not is_setting):
        return None
    is_last = re.match(r"[*.]*[ \t\r]*(?:\n|$|<)", after[value.span[1] :])
    if shapes.is_odd_word(value.text) and (value.is_quoted or is_setting or is_last):
        return value.span
    if value.is_quoted and shapes.is_phrase(value.text):
        return value.span
    return None


def _in_clause(after: str, before: str, label: Label) -> Span | None:
    """A value later in the clause needs a word such as "is" before it, or a look that nothing else has."""
    if re.match(r"[_/.(-]\w|\w*\(", after, re.ASCII):
        return None
    clause = _CLAUSE_END.split(after, maxsplit=1)[0]
    for value in _candidates(clause):
        lead = clause[: value.span[0]].rstrip("\"'`“„‘«「『")
        if MASK in lead:
            return None
        is_next = not lead.strip(" \t*`") and bool(lead or not label.word.isascii())
        is_linked = bool(_LINK.search(lead[-12:]))
        if label.role == "passphrase" and is_linked and shapes.is_phrase(clause[value.span[0] :].rstrip()):
            return value.span[0], len(clause.rstrip())
        if _is_told(value, label, before, is_next=is_next, is_linked=is_linked, words_between=len(lead.split())):
            return value.span
    return None


def _is_told(
    value: Candidate, label: Label, before: str, *, is_next: bool, is_linked: bool, words_between: int
) -> bool:
    text = value.text
    is_close = is_next or (is_linked and words_between <= 1)
    if label.role == "key" and is_close and re.search(r"(?i)wi-?fi|wlan|wpa|ssid", before):
        return shapes.is_mixed(text) or shapes.is_odd_word(text)
    if label.role == "pin":
        return (is_next or is_linked) and fits(text, "pin") and (label.word != "pin" or is_linked or len(text) > 4)
    if label.role in {"token", "key"} or label.word == "pass":
        if is_close and fits(text, label.role):
            return shapes.is_random(text) or not re.fullmatch(r"[\w.]+[-_][\w.-]+", text)
        return is_linked and label.role != "key" and shapes.is_random(text) and not re.fullmatch(r"[0-9a-f]{40}", text)
    if shapes.is_mixed(text):
        if is_close and not re.fullmatch(r"[0-9a-f]{7}|[a-z0-9]+(?:[-_][a-z0-9]+){2,}", text):
            return True
        is_name = shapes.is_name(text) and not re.match(r"[A-Z][a-z]+-[A-Z]", text)
        return (is_linked and not is_name) or _is_unmistakable(text)
    if value.is_quoted and is_close and shapes.is_phrase(text):
        return True
    is_marked = value.is_quoted or text.isdigit() or re.match(r"[a-z]+[A-Z]", text)
    return bool(is_marked) and (is_close or (is_linked and not value.is_quoted)) and shapes.is_odd_word(text)


def _candidates(clause: str) -> Iterator[Candidate]:
    for found in _VALUE.finditer(clause):
        if found.start() > _REACH:
            return
        if len(found[0]) >= 3 and (value := candidate(clause, found.start())):
            yield value


def _is_unmistakable(value: str) -> bool:
    return shapes.has_symbol(value) and bool(re.search(r"\d", value) and re.search(r"[A-Z]", value) and len(value) >= 8)


def _before_the_label(before: str, label: Label) -> list[Span]:
    """As in "use … as the password"."""
    link = re.search(r"[\"'`*]* (?:is|as|ist|als|est|comme|es|como|é) (?:[\w'-]+ ){0,3}$", before)
    word = link and re.search(rf"{_BARE}$", before[: link.start()])
    if not word or not shapes.is_mixed(word[0]) or shapes.is_name(word[0]):
        return []
    offset = label.start - len(before)
    return [(offset + word.start(), offset + word.end())]


def _after_an_account(text: str, label: Label) -> list[Span]:
    """As in "admin / …" and "login: ops:…"."""
    if text[label.start - 1 : label.start] == "/":  # Part of a path.
        return []
    line = text[label.start : label.end + 2 * _REACH].partition("\n")[0]
    for pair in _PAIR.finditer(line):
        value = candidate(line, pair.end())
        if not value or pair.start() > _REACH or not is_paired_password(value.text):
            continue
        return [(label.start + value.span[0], label.start + value.span[1])]
    return []


def is_paired_password(value: str) -> bool:
    """The second half of `name / value`. Paths and pairs of names are written so too, so it must look the part."""
    if len(value) < 8 or "/" in value or not shapes.is_mixed(value) or shapes.is_name(value):
        return False
    return shapes.has_symbol(value) or not re.search(r"[-_.:=]", value)
