"""`forget` leaves nothing of a memory's rules: not their patterns, nor the calls that they caught."""

from pathlib import Path

from memory_core.rules import book, everywhere, following


def forget(folder: Path, memory: str) -> None:
    """Call it before the memory goes, while its rules can still be followed to it."""
    ids = {rule.id for rule in following.current(folder).rules if rule.memory == memory}
    if not ids:
        return
    everywhere.withdraw(folder, memory)
    book.update(folder, lambda old: old.without(ids))
