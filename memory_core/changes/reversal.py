"""Working out the writes that take a run back, without touching anything saved or edited since."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from memory_core.changes import listing
from memory_core.changes.runs import Action, ChangedFile, Notice, Texts, Write
from memory_core.folder import index, links, loading, names
from memory_core.folder.index import Block, merge, overflow
from memory_core.folder.links import Links, Pointer
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot

_SCRUBBED = "`forget` has since erased text that undoing it would need"
_WOULD_NOT_LOAD = "put back as it was, it would not load whole, so the lines that do not fit stay in the overflow files"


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
        elif before != now.saved(changed.file):
            writes.append(_back(changed, before, now))

    reverted = now.with_saved({write.name: write.texts[1] for write in writes})
    taken_back = {changed.file for changed in chosen} - blocked.keys()
    staying = {changed.file for changed in changed_files if not changed.is_upkeep} - taken_back
    indexes = [changed for changed in changed_files if changed.action == "index" and changed.file not in now.skipped]
    scope = _Scope(staying, None if only is None or only.action == "index" else taken_back)
    final = _with_indexes(indexes, texts, now, reverted, scope)
    overflowing = overflow.fit(final) if indexes or final.indexes != now.indexes else {}
    index_writes = _index_writes(indexes, texts, now, final.with_texts(overflowing))
    writes = list({write.name: write for write in [*writes, *index_writes]}.values())
    if overflowing and not loading.measure(texts.get(INDEX, ("", ""))[0] or "").fits():
        left.append(Notice(what=INDEX, why=_WOULD_NOT_LOAD))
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
    present = now.saved(name)
    if present is None and names.fold(name) in now.spellings:
        return "its name is taken by a file that we leave alone"
    if present in texts[name]:
        return None
    return "it has been deleted since" if present is None else "it has been saved or edited since"


def _back(changed: ChangedFile, saved: str | None, now: Snapshot) -> Write:
    present = now.notes.get(changed.file)
    effect: Action = "removed" if saved is None else "reverted" if present else "restored"
    new = ChangedFile(file=changed.file, action=changed.action if changed.is_upkeep else effect, groups=changed.groups)
    # A mode that the user has set since stays.
    is_as_left = present is None or present.mode == changed.new_mode
    text = None if saved is None else Note(changed.file, saved).text
    return Write(new, present, text, changed.mtime_ns, changed.mode if is_as_left else None, like=saved)


def _with_indexes(
    indexes: Sequence[ChangedFile], texts: Texts, now: Snapshot, reverted: Snapshot, scope: _Scope
) -> Snapshot:
    """Byte for byte if nothing has touched them since, and otherwise merged."""
    files = [changed.file for changed in indexes]
    is_exact = not scope.staying and scope.only is None and all(now.saved(name) == texts[name][1] for name in files)
    # Every file that existed before, after or since, so that a line about any of them can be placed.
    ever = Links(now.with_texts({name: "" for name in texts if name not in now.notes}))
    final = reverted
    if is_exact:
        final = final.with_saved({name: texts[name][0] for name in files})
    for main in () if is_exact else sorted(set(map(merge.main_of, files))):
        final = final.with_texts(_unwound(main, texts, final, ever, scope))

    if deleted := now.notes.keys() - final.notes.keys():
        pointing = {name: note.text for name, note in final.indexes.items() if not (is_exact and name in files)}
        final = final.with_texts(
            {name: index.without(text, ever.leading_to(deleted, name)) for name, text in pointing.items()}
        )
    to_be_listed = Links(now).reachable() - _listed_by_the_run(texts, now, scope)
    if not is_exact or not indexes:
        to_be_listed |= final.notes.keys() - now.notes.keys()
    return final.with_texts(listing.within_reach(final, to_be_listed))


def _listed_by_the_run(texts: Texts, now: Snapshot, scope: _Scope) -> set[str]:
    """The memories that were there already, and that it brought into reach. To undo that is to unlist them."""
    found, left = (now.with_saved({name: sides[side] for name, sides in texts.items()}) for side in (0, 1))
    gained = Links(left).reachable() - Links(found).reachable()
    return {name for name in gained & found.notes.keys() if scope.covers({name})}


def _index_writes(indexes: Sequence[ChangedFile], texts: Texts, now: Snapshot, final: Snapshot) -> list[Write]:
    """An index that is as it was also gets its time and its mode back."""
    exact = {
        changed.file: _back(changed, texts[changed.file][0], now)
        for changed in indexes
        if final.saved(changed.file) == texts[changed.file][0] != now.saved(changed.file)
    }
    return list(({write.name: write for write in listing.writes_for(now, final)} | exact).values())


def _unwound(main: str, texts: Texts, now: Snapshot, ever: Links, scope: _Scope) -> dict[str, str | None]:
    """Today's index and its overflow files, without the lines that the run wrote, and with those that it dropped."""
    own = {name: sides for name, sides in texts.items() if merge.main_of(name) == main}
    found, left = (merge.family({name: Note(name, own[name][side] or "").text for name in own}) for side in (0, 1))
    today = merge.family({name: note.text for name, note in now.notes.items() if merge.main_of(name) == main})
    base = merge.keys(left)
    written_since = [(block, name) for name, some in today.items() for block, key in some if key and key not in base]
    spoken_for = {target for block, name in written_since for target in ever.targets(name, block.text)}

    known = Links(now)
    # A link that was dead before the run returns as it was. One whose file went later must not.
    dead_then = (
        known.missing(each, name) for name, (_, saved) in texts.items() for each in links.pointers(saved or "")
    )
    alive_then = texts.keys() | set(dead_then)

    def may_go(block: Block, source: str) -> bool:
        return scope.covers(ever.targets(source, block.text))

    def comes_as(block: Block, source: str) -> str:
        def has_died(pointer: Pointer) -> bool:
            return (known.missing(pointer, source) or "") in alive_then

        targets = ever.targets(source, block.text)
        is_outdated = bool(targets) and targets <= spoken_for and not block.entry
        return index.without(block.text, has_died) if scope.covers(targets) and not is_outdated else ""

    merged = merge.Merge(base, today, found, ever, may_go, comes_as, is_returning=True).result().texts
    made_by_the_run = {name for name in own if own[name][0] is None}
    return {
        name: None if name in made_by_the_run and not (text or "").strip() else text for name, text in merged.items()
    }
