"""Why a pattern cannot be a rule, or a proposal cannot be offered."""

import re

from memory_core.base import secrets
from memory_core.rules import matching
from memory_core.rules.pattern import ANYTHING, Pattern
from memory_core.rules.proposed import Proposed
from memory_core.rules.shell import reading

_REGULAR_EXPRESSION = re.compile(r"^\^|\\[sbdw][+*]?(?![a-z])|\(\?|\.\+")


def of_pattern(pattern: Pattern) -> str | None:
    if kind := secrets.kind_in("\n".join([*pattern.matches, *pattern.having, *pattern.unless])):
        return f"it holds {kind}"
    for match in pattern.matches:
        if pattern.kind != "other" and _REGULAR_EXPRESSION.search(match):
            return "a match is literal, not a regular expression"
        if pattern.kind == "shell" and len(reading.commands(match)) != 1:
            return "a match is the opening words of one command, with no `|`, `&&` or `;`"
    if pattern.files and pattern.kind != "file":
        return "only a rule on Edit, Write or Read can be limited to existing or new files"
    if pattern.tool == "Read" and pattern.having:
        return "Read writes no text for `with` to find"
    return None


def of_proposal(proposed: Proposed, top: str) -> str | None:
    if fault := of_pattern(proposed):
        return fault
    if proposed.kind == "shell" and ANYTHING in proposed.matches and not proposed.having:
        return "it would catch every command"
    if not proposed.catches:
        return "it has no example to catch"
    for example in proposed.catches:
        call = proposed.call(example, top)
        if not matching.catches(proposed, call):
            return f"it misses its own example, `{call.summary}`"
    for example in proposed.spares:
        call = proposed.call(example, top)
        if matching.catches(proposed, call):
            return f"it catches `{call.summary}`, which it should spare"
    return None
