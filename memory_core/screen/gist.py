"""What a memory says now that it did not say before, in a line."""

from memory_core.base import secrets, sentences
from memory_core.base.sentences import bare
from memory_core.folder.snapshot import Note


def of(name: str, before: str | None, after: str) -> str:
    """A new memory's description, or the first new sentence of an old one. Empty if it has only lost text."""
    new = Note(name, secrets.mask(after))
    if before is None:
        return bare(new.description)
    old = Note(name, secrets.mask(before))
    if new.description != old.description:
        return bare(new.description)
    known = set(map(bare, sentences.split(old.body)))
    return next((each for each in map(bare, sentences.split(new.body)) if each not in known and len(each) > 3), "")
