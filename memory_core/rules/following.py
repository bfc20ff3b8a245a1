"""A rule follows its memory through merges, renames and splits, ends with it, and comes back with it.

Nothing has to tell a rule of a run. Whoever reads the book first walks it through the runs since it was last read,
so a crash between a commit and the book's update loses nothing.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from memory_core.base.errors import DreamPassError, FolderError
from memory_core.base.text import digest, plain
from memory_core.changes.runs import Run
from memory_core.folder import snapshot
from memory_core.folder.snapshot import Note
from memory_core.folder.words import terms
from memory_core.rules import book
from memory_core.rules.book import Book, Rule
from memory_core.rules.pattern import Pattern
from memory_core.store.folder import Store
from memory_core.store.history import History

_TAKEN_AWAY = {"removed", "archived"}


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
    latest = next((past.run.id for past in Store(folder).history if past.run.kind != "legacy"), "")
    rule = Rule(id=book.new_id(folder, memory, pattern), memory=memory, pattern=pattern, followed_to=latest)
    return rule.but(fingerprint=_fingerprint(note_of(folder, memory)))


def note_of(folder: Path, memory: str) -> Note | None:
    try:
        return snapshot.read_note(memory, folder / memory)
    except (OSError, FolderError):
        return None


def _followed(folder: Path, old: Book) -> Book:
    history = Store(folder).history
    oldest = min((rule.followed_to for rule in old.rules), default="")
    ours = (past.run for past in history if past.run.kind != "legacy")
    runs = list(takewhile(lambda run: run.id > oldest, ours))[::-1]
    rules = []
    for rule in old.rules:
        for run in runs:
            if run.id > rule.followed_to:
                rule = _after(rule, run, history, folder).but(followed_to=run.id)
        rules.append(rule)
    return Book(rules=tuple(_after_hand_edits(folder, rules)))


def _after(rule: Rule, run: Run, history: History, folder: Path) -> Rule:
    actions = {changed.file: changed.action for changed in run.files}
    if rule.has_ended:
        return rule.but(has_ended=actions.get(rule.memory) != "restored")
    if rule.memory not in actions:
        return rule
    if run.undoes:
        heirs = _heirs_after_undo(rule, run, history)
    else:
        heirs = [changed.file for changed in run.files if rule.memory in changed.sources]
    stays = actions[rule.memory] not in {*_TAKEN_AWAY, "merged away", "renamed away"}
    if stays and not (run.undoes and set(heirs) & set(rule.former)):
        heirs.insert(0, rule.memory)
    if not heirs:
        return rule.but(has_ended=True)
    return _moved(rule, _likeliest(rule, heirs, folder))


def _heirs_after_undo(rule: Rule, run: Run, history: History) -> list[str]:
    """The files that this undo or redo wrote, and that the original run made from the memory or made it from."""
    relatives: set[str] = set()
    with suppress(DreamPassError):  # The original's record may have been deleted.
        for changed in history.original(run).files:
            if changed.file == rule.memory:
                relatives.update(changed.sources)
            elif rule.memory in changed.sources:
                relatives.add(changed.file)
    written = [changed.file for changed in run.files if changed.action != "removed" and changed.file in relatives]
    return [name for name in written if name in rule.former] or written


def _likeliest(rule: Rule, heirs: list[str], folder: Path) -> str:
    """Of a memory's parts, the first of those that say most about what the rule looks for."""
    wanted = set(terms(" ".join([*rule.pattern.matches, *rule.pattern.having])))

    def shared(name: str) -> int:
        note = note_of(folder, name)
        if note is None:
            return -1
        return len(wanted.intersection(terms(note.body)))

    return max(heirs, key=shared)


def _moved(rule: Rule, memory: str) -> Rule:
    if memory == rule.memory:
        return rule
    former = [name for name in (*rule.former, rule.memory) if name != memory]
    return rule.but(memory=memory, former=tuple(former))


def _after_hand_edits(folder: Path, rules: Collection[Rule]) -> Iterable[Rule]:
    by_fingerprint: dict[str, str] | None = None
    for rule in rules:
        if rule.has_ended or rule.answer == "no":
            yield rule
        elif note := note_of(folder, rule.memory):
            yield rule.but(fingerprint=_fingerprint(note))
        else:
            if by_fingerprint is None:
                by_fingerprint = {_fingerprint(note): name for name, note in snapshot.take(folder).memories.items()}
            yield _moved(rule, by_fingerprint.get(rule.fingerprint, rule.memory))


def _fingerprint(note: Note | None) -> str:
    if note is None:
        return ""
    return digest(plain(note.body).strip())
