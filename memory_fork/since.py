"""What has been saved since a turn was typed. A late save must not overwrite it."""

from dataclasses import dataclass
from datetime import UTC, datetime

from memory_core.changes import wording
from memory_core.changes.change import Change
from memory_core.changes.runs import Quote
from memory_core.folder import words
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store.folder import Store
from memory_core.store.waiting import queue

_RUNS_READ = 40


@dataclass(frozen=True)
class Since:
    at: datetime
    is_late: bool
    # The user's later words, oldest first.
    quotes: list[Quote]
    # For each file that we changed since, the words that it gained.
    gained: dict[str, set[str]]

    def overwritten_by(self, change: Change, snapshot: Snapshot) -> bool:
        """Whether the change takes out words that were put in later. Adding to them is no harm."""
        note = snapshot.notes.get(change.file)
        if note is None or change.kind == "indexed":
            return False
        newer = self.gained.get(note.name)
        if newer is None:
            # An editor leaves no record of what it changed, so any of the file may be newer.
            is_edited = self.is_late and datetime.fromtimestamp(note.mtime_ns / 1e9, UTC) > self.at
            newer = _words(note.text) if is_edited and not note.is_index else set()
        if not newer:
            return False
        if change.kind == "removed":
            return True
        try:
            result = wording.results(change, snapshot, "save").get(note.name, note.text)
        except wording.EditError:  # The checks refuse it for that.
            return False
        return bool(newer & _words(note.text) - _words(result))


def since(store: Store, at: datetime, *, is_late: bool) -> Since:
    said_at = queue.when_said(store.folder)
    quotes: list[Quote] = []
    gained: dict[str, set[str]] = {}
    for number, past in enumerate(store.history):
        if past.run.at <= at or number == _RUNS_READ:
            break
        texts = store.history.texts_if_kept(past.run)
        for changed in past.standing:
            later = [quote for quote in changed.quotes if quote.at > at]
            if past.run.id in said_at:
                # A run after this turn may be the save of the turn before it.
                is_newer = said_at[past.run.id] > at
            else:
                is_newer = bool(later) or (is_late and not changed.quotes)
            is_newer = is_newer and changed.action != "links"
            # Without its copies, the change counts as an editor's, of which there is no record.
            if changed.file in texts:
                before, after = texts[changed.file]
                gained.setdefault(changed.file, set()).update(_words(after) - _words(before) if is_newer else ())
            quotes += later
    return Since(at, is_late, sorted(set(quotes), key=lambda quote: (quote.at, quote.text)), gained)


def _words(text: str | None) -> set[str]:
    """Of the body alone: a description is reworded to take in each new fact."""
    return set(words.split(Note("", text or "").body, words.units))
