"""Where a sentence ends, in any script. A line always ends one, since notes are mostly lists and tables."""

from collections.abc import Callable

from memory_core.base.patterns import regex

_PLAIN = r"[^\n.!?。！？]*"
# As in a file's name, a version or "e.g.".
_NO_END = r"[.!?](?=\S)|(?<=\be\.g)\.|(?<=\bi\.e)\."
_SENTENCE = regex(rf"\S{_PLAIN}(?:(?:{_NO_END}){_PLAIN})*(?:[。！？]+|[.!?])?(?<=\S)")
_MARKUP = regex(r"\A(?:[-*+>#]+|\d+[.)])\s+|\*\*")


def split(text: str) -> list[str]:
    """Each sentence with its stop, and without the spaces around it."""
    return _SENTENCE.findall(text)


def ends(text: str) -> list[int]:
    """The offset just after each sentence."""
    return [found.end() for found in _SENTENCE.finditer(text)]


def without(text: str, is_unwanted: Callable[[str], bool], gap: str = "") -> str:
    """The text with `gap` in place of each unwanted sentence. All else keeps its bytes."""
    return _SENTENCE.sub(lambda found: gap if is_unwanted(found[0]) else found[0], text)


def bare(sentence: str) -> str:
    """On one line, without its bullet or its bold type."""
    return " ".join(_MARKUP.sub("", sentence.strip()).split())
