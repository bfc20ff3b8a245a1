"""Whether a preference is plainly about the person, and whether two are the same. These only ever suggest."""

import re

from memory_core.changes import permissions
from memory_core.folder import literals
from memory_core.folder.words import terms

_SAYS_EVERYWHERE = re.compile(
    r"\b(?:(?:every|any|all|across)(?: of)?(?: my| their| his| her| the)? (?:projects?|repos?|repositor\w+|codebases?)"
    r"|personal preference|(?:whatever|regardless of) the project)\b"
    r"|(?:всех|любом|каждом) (?:\w+ )?проект|(?:所有|任何|每个)的?项目",
    re.IGNORECASE,
)
# How Claude talks to the user is the one subject that no project has a say in.
_ABOUT_TALKING = re.compile(
    r"\b(?:(?:your|short|brief|terse|concise|long|keep|in|end|start|begin) (?:answers?|repl(?:y|ies)|explanations?)"
    r"|(?:terse|concise|your) responses?|(?:answer|reply|respond|talk|speak)(?: to)?(?: me| the user)? (?:in|briefly)"
    r"|(?:be|prefers?) (?:terse|concise|brief|blunt|direct)|emojis?|apologi[sz]\w+|flatter\w*|sycophan\w+|preambles?"
    r"|recaps?|trailing summar\w+|summari[sz]e what you|em[- ]dash\w*"
    r"|(?:call|address) me|(?:british|american) (?:english|spelling))\b"
    r"|\b(?:отвеча(?:й|ть)|эмодзи|извиня\w+|обращ\w+ на)\b|用中文|回答[要时]|回复[要时]|表情符号|道歉",
    re.IGNORECASE,
)
_ABOUT_THE_PRODUCT = re.compile(
    r"\b(?:api|endpoints?|handlers?|server|customers?|players?|users|clients?|ui|bot|tickets?|logs?)\b", re.IGNORECASE
)
_SHARED_AT_LEAST = 0.6


def is_plainly_personal(words: str) -> bool:
    if _SAYS_EVERYWHERE.search(words):
        return True
    if not _ABOUT_TALKING.search(words) or _ABOUT_THE_PRODUCT.search(words) or literals.found_in(words):
        return False
    return permissions.states_a_wish(words)


def is_same(one: str, other: str) -> bool:
    """Nearly the same words, on the same sides: "pnpm, never npm" is not "npm, never pnpm"."""
    first, second = terms(one), terms(other)
    shared = len(first & second)
    if shared < 2 or 2 * shared / (len(first) + len(second)) < _SHARED_AT_LEAST:
        return False
    (wanted, unwanted), (other_wanted, other_unwanted) = _sides(one), _sides(other)
    return wanted.isdisjoint(other_unwanted) and unwanted.isdisjoint(other_wanted)


def _sides(text: str) -> tuple[set[str], set[str]]:
    """The words that are only asked for, and those that are only ruled out."""
    wanted: set[str] = set()
    unwanted: set[str] = set()
    for clause in permissions.clauses(re.sub(r"\b(?:instead of|rather than|over)\b", "not", text)):
        for part in clause.split(","):
            asked_for, *ruled_out = permissions.NEGATION.split(part, maxsplit=1)
            wanted |= terms(asked_for)
            unwanted |= terms("".join(ruled_out))
    either = (wanted & unwanted) | terms("use run always")
    return wanted - either, unwanted - either
