"""Which changes of one plan get in each other's way."""

from collections import defaultdict
from collections.abc import Sequence

from memory_core.changes import wording
from memory_core.changes.change import Change
from memory_core.folder import names
from memory_core.folder.snapshot import Snapshot


def clashes_of(changes: Sequence[Change], snapshot: Snapshot) -> list[list[Change]]:
    """For each change, the others that cannot land in the same run."""
    naming: dict[str, list[int]] = defaultdict(list)
    for number, change in enumerate(changes):
        for name in change.files:
            naming[names.fold(name)].append(number)
    found = []
    for number, change in enumerate(changes):
        others = {other for name in change.files for other in naming[names.fold(name)]} - {number}
        found.append([changes[other] for other in sorted(others) if clash(change, changes[other], snapshot)])
    return found


def clash(one: Change, other: Change, snapshot: Snapshot) -> bool:
    if set(map(names.fold, one.files)).isdisjoint(map(names.fold, other.files)):
        return False
    if one.kind == other.kind == "index_edited":
        return _edits_clash(one, other, snapshot)
    # A file's text and its entry can each be changed without the other.
    for entry, text in [(one, other), (other, one)]:
        if entry.kind == "indexed" and text.kind == "rewritten" and not (text.title or text.hook):
            return False
    return True


def _edits_clash(one: Change, other: Change, snapshot: Snapshot) -> bool:
    """They do unless each still finds its text, once, after the other."""
    first, second = one.edits[0], other.edits[0]
    name = wording.index_holding(first, snapshot)
    text = snapshot.text(name) or ""
    places = [wording.places(text, edit) for edit in (first, second)]
    if any(len(found) != 1 for found in places):  # That fault is reported by itself.
        return False
    [(first_start, first_end)], [(second_start, second_end)] = places
    if first_start < second_end and second_start < first_end:
        return True
    return any(len(wording.places(wording.edited(text, a), b)) != 1 for a, b in [(first, second), (second, first)])
