"""The user's words that a memory came from."""

from collections.abc import Iterable

from memory_core.claude.quotes import Said
from memory_core.folder.snapshot import Note
from memory_core.folder.words import terms

_MESSAGES_PER_MEMORY = 2


def closest(note: Note, messages: Iterable[Said]) -> list[Said]:
    own, origins = terms(note.text), note.origins
    scored = [(len(terms(said.text) & own), said) for said in messages if said.session in origins]
    best = sorted(scored, key=lambda pair: -pair[0])[:_MESSAGES_PER_MEMORY]
    return sorted((said for score, said in best if score), key=lambda said: said.at)
