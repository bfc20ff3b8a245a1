"""Whether a pattern catches a call."""

import json
import re
from typing import assert_never

from memory_core.rules import commands, globs, shell_edits
from memory_core.rules.pattern import Call, Pattern


def catches(pattern: Pattern, call: Call) -> bool:
    if call.tool == "Bash" and pattern.covers_shell_edits:
        return any(catches(pattern, edit) for edit in shell_edits.made_by(call))
    if call.tool not in pattern.tools:
        return False
    match pattern.kind:
        case "shell":
            return commands.catches(pattern, call.command)
        case "file":
            return _catches_file(pattern, call)
        case "other":
            return _catches_text(pattern, call)
        case _:
            assert_never(pattern.kind)


def _catches_file(pattern: Pattern, call: Call) -> bool:
    if not call.path or not any(globs.covers(glob, call.path, call.top) for glob in pattern.matches):
        return False
    if pattern.having and not any(_adds(text, call) for text in pattern.having):
        return False
    return not any(globs.covers(glob, call.path, call.top) for glob in pattern.unless)


def _adds(text: str, call: Call) -> bool:
    """An edit that only keeps the text, or takes it out, does not add it. `print(` is not in `pprint(`."""
    expression = r"\s+".join(map(re.escape, text.split()))
    if re.match(r"\w", text, re.ASCII):
        expression = rf"(?<![A-Za-z0-9_]){expression}"
    if re.match(r"[A-Za-z]", text[-1]):
        expression += "(?![a-z])"
    return any(len(re.findall(expression, new)) > len(re.findall(expression, old)) for old, new in call.written)


def _catches_text(pattern: Pattern, call: Call) -> bool:
    """A field may be written `draft: true`, or as in JSON."""
    as_json = [json.dumps(call.input, ensure_ascii=False, separators=each) for each in [(", ", ": "), (",", ":")]]
    texts = [f" {' '.join(call.text.split())} ", *as_json]

    def has_any(literals: tuple[str, ...]) -> bool:
        return any(globs.fits(f"*{literal}*", text) for literal in literals for text in texts)

    if not has_any(pattern.matches) or has_any(pattern.unless):
        return False
    return not pattern.having or has_any(pattern.having)
