"""The user's words that a memory came from."""

from collections.abc import Iterable

from memory_core.claude.quotes import Said
from memory_core.folder.snapshot import Note
from memory_core.folder.words import share, terms

_MESSAGES_PER_MEMORY = 2
_LEAST_WORDS = 3


def closest(note: Note, messages: Iterable[Said]) -> list[Said]:
    """The messages most like it, in the conversations that its header names."""
    origins = note.origins
    return _most_like(note, [said for said in messages if said.session in origins])


def closest_that_day(note: Note, day: str, messages: Iterable[Said]) -> list[Said]:
    """For a memory that names no conversation. The day is weaker evidence, so more of the words must agree."""
    own = terms(note.text)
    candidates = []
    for said in messages:
        if said.day != day:
            continue
        words = terms(said.text)
        if len(words) >= _LEAST_WORDS and share(words, own) >= 1 / 2:
            candidates.append(said)
    return _most_like(note, candidates)


def _most_like(note: Note, messages: list[Said]) -> list[Said]:
    if not messages:
        return []
    own = terms(note.text)
    scored = [(len(terms(said.text) & own), said) for said in messages]
    best = sorted(scored, key=lambda pair: -pair[0])[:_MESSAGES_PER_MEMORY]
    return sorted((said for score, said in best if score), key=lambda said: said.at)
