"""Where a sentence ends, in any script. A line always ends one, since notes are mostly lists and tables."""

import re
from collections.abc import Callable, Iterator

_STOP = r"[。！？]+|(?<!\be\.g)(?<!\bi\.e)[.!?](?=\s|\Z)"
_SENTENCE = re.compile(rf"\S(?:[^\n]*?(?:{_STOP})|[^\n]*(?<=\S))?")
_PAUSE = re.compile(r"[;:](?=\s)|[；，]| [—–-] ")


def split(text: str) -> list[str]:
    """Each sentence with its stop, and without the spaces around it."""
    return _SENTENCE.findall(text)


def ends(text: str) -> Iterator[int]:
    """The offset just after each sentence."""
    return (found.end() for found in _SENTENCE.finditer(text))


def clauses(text: str) -> list[str]:
    """Sentences, cut again at each semicolon, colon and dash."""
    return [clause.strip() for sentence in split(text) for clause in _PAUSE.split(sentence) if clause.strip()]


def without(text: str, is_unwanted: Callable[[str], bool], gap: str = "") -> str:
    """The text with `gap` in place of each unwanted sentence. All else keeps its bytes."""
    return _SENTENCE.sub(lambda found: gap if is_unwanted(found[0]) else found[0], text)
