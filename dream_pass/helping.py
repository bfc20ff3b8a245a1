"""The help that fits a screen, and the one line for a word that is no verb. Both front ends say the same."""

import difflib
import textwrap
from collections.abc import Collection

from memory_core.base.secrets import mask
from memory_core.base.text import one_line

_WIDTH = 72
# What people do most: in Claude Code, in a shell, and what for.
_FIRST = (
    ("status", "status", "what memory did for you, and what it cost"),
    ("review", "review", "answer what waits for you"),
    ("list", "list", "browse the memories"),
    ("", "run", "tidy the memory now"),
    ("undo", "undo", "take back the last tidying"),
)


def overview(program: str, verbs: Collection[str]) -> list[str]:
    first = {slash if program == "/dream" else shell: purpose for slash, shell, purpose in _FIRST}
    rows = [f"{program} {verb:<7} {purpose}" for verb, purpose in first.items() if not verb or verb in verbs]
    others = ", ".join(sorted(verb for verb in verbs if verb not in first))
    return [*rows, "", *textwrap.wrap(f"Also: {others}.", _WIDTH, break_on_hyphens=False), ""]


def no_such_verb(program: str, word: str, verbs: Collection[str]) -> str:
    nearest = difflib.get_close_matches(word.lower(), verbs, n=1)
    advice = f"Did you mean `{program} {nearest[0]}`?" if nearest else "Try status, review, list, undo or help."
    return f"`{one_line(mask(word), 24)}` is not a command. {advice}"
