"""A rule follows its memory through merges, renames and splits, ends with it, and comes back with it.

Whoever reads the book first takes each rule along its memory's trail, from the run at which it was last read.
"""

from collections.abc import Sequence
from pathlib import Path

from memory_core.base.errors import FolderError
from memory_core.base.values import now
from memory_core.folder import snapshot
from memory_core.folder.snapshot import Note
from memory_core.rules import book, meaning
from memory_core.rules.book import Book, Choice, Rule
from memory_core.rules.pattern import Pattern
from memory_core.store.folder import Store
from memory_core.store.runs.history import Past
from memory_core.store.runs.trail import Memory, Trail, fingerprint


def current(folder: Path) -> Book:
    """Every rule of the folder, at its memory's present name. Ended and declined ones are included."""
    loaded = book.of(folder).load()
    if not loaded.rules or _followed(folder, loaded) == loaded:
        return loaded
    return book.update(folder, lambda old: _followed(folder, old))


def standing(folder: Path) -> list[Rule]:
    """The rules and offers whose memory is in the folder."""
    return [rule for rule in current(folder).rules if rule.answer != "no" and is_standing(folder, rule)]


def of_memory(folder: Path, memory: str) -> list[Rule]:
    return [rule for rule in standing(folder) if rule.memory == memory]


def is_standing(folder: Path, rule: Rule) -> bool:
    return not rule.has_ended and (folder / rule.memory).is_file()


def new_rule(folder: Path, memory: str, pattern: Pattern) -> Rule:
    """An offer that starts from the folder as it is now."""
    latest = Store(folder).history.newest_id()
    rule = Rule(id=book.new_id(folder, memory, pattern), memory=memory, pattern=pattern, followed_to=latest)
    note = note_of(folder, memory)
    return rule.but(fingerprint=fingerprint(note.text if note else ""))


def answered(folder: Path, rule: Rule, choice: Choice) -> Rule:
    """The user answers for the memory as it reads now."""
    note = note_of(folder, rule.memory)
    fresh = rule.but(answer=choice, at=now(), replay=None, agreed=(), told="on", widens="")
    return meaning.agreeing_to(fresh, note.text if note else "")


def note_of(folder: Path, memory: str) -> Note | None:
    try:
        return snapshot.read_note(memory, folder / memory)
    except (OSError, FolderError):
        return None


def _followed(folder: Path, old: Book) -> Book:
    store = Store(folder)
    trail = Trail(store, since=min((rule.followed_to for rule in old.rules), default=""))
    return Book(rules=tuple(_after(rule, trail, store) for rule in old.rules))


def _after(rule: Rule, trail: Trail, store: Store) -> Rule:
    start = Memory(rule.memory, is_in_folder=not rule.has_ended, fingerprint=rule.fingerprint)
    memory, former = trail.follow(start, rule.followed_to, rule.pattern.words, rule.former)
    runs = [past for past in trail.runs if past.run.id > rule.followed_to]
    followed = rule.but(
        memory=memory.name,
        former=tuple(former),
        has_ended=not memory.is_in_folder,
        fingerprint=memory.fingerprint or rule.fingerprint,
        followed_to=max([rule.followed_to, *(past.run.id for past in runs)]),
    )
    if followed.has_ended:
        return _at_its_duplicate(followed, memory, runs, store) or followed
    is_judged = followed.fingerprint == rule.fingerprint and bool(rule.agreed)
    if rule.is_accepted and not is_judged and (note := note_of(store.folder, followed.memory)):
        return meaning.judged(followed, note.text, runs, store.history)
    return followed


def _at_its_duplicate(rule: Rule, memory: Memory, runs: Sequence[Past], store: Store) -> Rule | None:
    if not rule.is_accepted or not memory.changes or memory.text is None:
        return None
    past, changed = memory.changes[-1]
    if changed.action != "removed" or not past.run.is_dream:
        return None
    memories = store.read().memories
    heir = meaning.handed_on(
        meaning.judged(rule, memory.text, runs, store.history), memory.text, memories, changed.rules_stand
    )
    return heir and heir.but(fingerprint=fingerprint(memories[heir.memory].text))
