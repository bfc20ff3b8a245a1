"""Working out the writes that take a run back, without touching anything saved or edited since."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from memory_core.base.text import newline_of, plain
from memory_core.changes import listing
from memory_core.changes.runs import Action, ChangedFile, Notice, Texts, Write
from memory_core.folder import index, links, names, overflow
from memory_core.folder.links import Links, Pointer
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot

_SCRUBBED = "`forget` has since erased text that undoing it would need"
# A list item with the lines that it wraps onto, or else one line.
_ITEM_OR_LINE = re.compile(rf"{index.BULLET}[^\n]*(?:\n(?!{index.BULLET})[ \t]+\S[^\n]*)*\n?|[^\n]*\n|[^\n]+")


@dataclass(frozen=True)
class _Scope:
    """Which index lines an undo concerns: none about a file that stays, and perhaps only those about some."""

    staying: set[str]
    only: set[str] | None

    def covers(self, targets: set[str]) -> bool:
        return targets.isdisjoint(self.staying) and (self.only is None or not targets.isdisjoint(self.only))


def reverse(
    changed_files: Sequence[ChangedFile],
    texts: Texts,
    now: Snapshot,
    only: ChangedFile | None = None,
    scrubbed: Collection[str] = (),
) -> tuple[list[Write], list[Notice]]:
    """The writes, and the files left alone. With `only`, just the change that that file belongs to."""
    chosen = [changed for changed in changed_files if changed.action != "index" and _is_chosen(changed, only)]
    blocked = {changed.file: why for changed in chosen if (why := _obstacle(changed.file, texts, now))}
    blocked |= {changed.file: _SCRUBBED for changed in chosen if changed.file in scrubbed}
    broken = {
        group for changed in chosen if changed.file in blocked and not changed.is_upkeep for group in changed.groups
    }
    writes, left = [], []
    for changed in chosen:
        before, after = texts[changed.file]
        # Half a merge undone would lose text, but bringing a file back never does.
        if changed.file not in blocked and after is not None and not broken.isdisjoint(changed.groups):
            blocked[changed.file] = "it goes with a file that has changed since"
            if any(each.file in scrubbed and set(each.groups) & set(changed.groups) for each in chosen):
                blocked[changed.file] = _SCRUBBED
        if changed.file in blocked:
            left.append(Notice(what=changed.file, why=blocked[changed.file]))
        elif before != now.text(changed.file):
            writes.append(_back(changed, before, now))

    reverted = now.with_texts({write.name: write.after for write in writes})
    taken_back = {changed.file for changed in chosen} - blocked.keys()
    staying = {changed.file for changed in changed_files if not changed.is_upkeep} - taken_back
    indexes = [changed for changed in changed_files if changed.action == "index" and changed.file not in now.skipped]
    scope = _Scope(staying, None if only is None or only.action == "index" else taken_back)
    writes += _index_writes(indexes, texts, now, reverted, scope)
    if not writes and not left:
        left = [
            Notice(what=changed.file, why="nothing in it is left to take back") for changed in chosen or changed_files
        ]
    return writes, left


def _is_chosen(changed: ChangedFile, only: ChangedFile | None) -> bool:
    if only is None or changed == only:
        return True
    return not only.is_upkeep and bool(changed.groups) and set(changed.groups) <= set(only.groups)


def _obstacle(name: str, texts: Texts, now: Snapshot) -> str | None:
    present = now.text(name)
    if present is None and names.fold(name) in now.spellings:
        return "its name is taken by a file that we leave alone"
    if present in texts[name]:
        return None
    return "it has been deleted since" if present is None else "it has been saved or edited since"


def _back(changed: ChangedFile, text: str | None, now: Snapshot) -> Write:
    present = now.notes.get(changed.file)
    effect: Action = "removed" if text is None else "reverted" if present else "restored"
    new = ChangedFile(file=changed.file, action=changed.action if changed.is_upkeep else effect, groups=changed.groups)
    # A mode that the user has set since stays.
    is_as_left = present is None or present.mode == changed.new_mode
    return Write(new, present, text, changed.mtime_ns, changed.mode if is_as_left else None)


def _index_writes(
    indexes: Sequence[ChangedFile], texts: Texts, now: Snapshot, reverted: Snapshot, scope: _Scope
) -> list[Write]:
    is_exact = (
        not scope.staying and scope.only is None and all(now.text(each.file) == texts[each.file][1] for each in indexes)
    )
    exact = {changed.file: _back(changed, texts[changed.file][0], now) for changed in indexes if is_exact}
    final = reverted.with_texts({name: write.after for name, write in exact.items()})
    # Every file that existed before, after or since, so that a line about any of them can be placed.
    ever = Links(now.with_texts({name: "" for name in texts if name not in now.notes}))
    # Overflow files first: if one that the run made has to stay, so does the line that points to it.
    for changed in sorted(indexes, key=lambda changed: changed.file == INDEX) if not is_exact else ():
        text = _unwound(changed.file, texts, final, ever, scope)
        is_empty = texts[changed.file][0] is None and not text.strip()
        final = final.with_texts({changed.file: None if is_empty else text})
        if texts[changed.file][0] is None and not is_empty:
            scope = _Scope(scope.staying | {changed.file}, scope.only)

    deleted = now.notes.keys() - final.notes.keys()
    for name, note in final.indexes.items() if deleted else ():
        if name not in exact:
            final = final.with_texts({name: index.without(note.text, ever.leading_to(deleted, name))})
    if not is_exact or not indexes:
        final = final.with_texts(listing.within_reach(final, final.notes.keys() - now.notes.keys()))
    # An index that did not load before the run is put back as it was. That is what undoing its repair means.
    if INDEX not in exact and indexes and index.measure(texts.get(INDEX, ("", ""))[0] or "").fits():
        final = final.with_texts(overflow.fit(final))
    return [exact.get(write.name, write) for write in listing.writes_for(now, final)]


def _unwound(source: str, texts: Texts, now: Snapshot, ever: Links, scope: _Scope) -> str:
    """Today's index without the lines that the run wrote, and with those that it dropped.

    A wrapped entry counts as one line, since only its first says which file it is about.
    """
    present = now.text(source) or ""
    bom = present[: present.startswith("\ufeff")]
    before, after = ([line for line, _ in _rows(text or "")] for text in texts[source])
    rows = _rows(present)
    ours, dropped = Counter(after) - Counter(before), Counter(before) - Counter(after)
    as_left = set(after)
    spoken_for = ever.targets(source, "\n".join(line for line, _ in rows if line not in as_left))
    rows = [
        (line, raw) for line, raw in rows if not (line and line in ours and scope.covers(ever.targets(source, line)))
    ]

    known = Links(now)
    # A link that was dead before the run returns as it was. One whose file went later must not.
    alive_then = texts.keys() | {
        known.missing(pointer, name) for name, (_, left) in texts.items() for pointer in links.pointers(left or "")
    }

    def has_died(pointer: Pointer) -> bool:
        return (known.missing(pointer, source) or "") in alive_then

    still_there = {line for line, _ in rows}
    returning: dict[str | None, list[str]] = defaultdict(list)
    anchor = None
    for line in before:
        if line in still_there and line.strip():
            anchor = line
        elif line in dropped and line.strip():
            targets = ever.targets(source, line)
            if scope.covers(targets) and not (targets and targets <= spoken_for):
                alive = index.without(f"{line}\n".replace("\n", newline_of(present)), has_died)
                returning[anchor].append(alive)

    text = returning.pop(None, [])
    for line, raw in rows:
        following = returning.pop(line, [])
        text += [raw + newline_of(present) if following and not raw.endswith("\n") else raw, *following]
    return bom + "".join(text)


def _rows(text: str) -> list[tuple[str, str]]:
    """Each as it is compared, and as it is written."""
    return [(plain(raw).rstrip("\n"), raw) for raw in _ITEM_OR_LINE.findall(text.removeprefix("\ufeff"))]
