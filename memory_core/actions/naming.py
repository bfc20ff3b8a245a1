"""Which memory a name means, when it may be in the folder or in the archive."""

from collections.abc import Iterable

from memory_core.base.errors import UsageError
from memory_core.changes.archiving import Archived
from memory_core.folder import index, resolve
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store import archive
from memory_core.store.folder import Store


def in_folder(typed: str, store: Store, snapshot: Snapshot) -> Note:
    found = anywhere(typed, store, snapshot)
    if isinstance(found, Archived):
        others = resolve.did_you_mean(resolve.matches(typed, snapshot))
        raise UsageError(f"{found.file} is archived. `restore` brings it back.{others}")
    return found


def anywhere(typed: str, store: Store, snapshot: Snapshot) -> Note | Archived:
    """The folder comes first, but a whole name comes before a part: `archive data`, typed twice, spares data_model."""
    own = resolve.labels_in(snapshot)
    here = resolve.match(typed, own, store.folder)
    if not here.is_exact and not resolve.files_called(typed, [*snapshot.notes, *snapshot.skipped], store.folder):
        copies = gone(store, snapshot)
        archived = labels_of(copies.values())
        there = resolve.match(typed, archived, store.folder)
        if there.is_exact or (there.files and not here.files):
            if len(there.files) > 1:
                raise UsageError(f"{typed} could be {resolve.alternatives(there.files)}, which are archived.")
            return copies[there.files[0]]
        if not here.files:
            near = resolve.nearly(typed, own) or [f"the archived {name}" for name in resolve.nearly(typed, archived)]
            raise UsageError(resolve.no_such(typed, snapshot) + resolve.did_you_mean(near))
    return snapshot.memories[resolve.memory_called(typed, snapshot)]


def gone(store: Store, snapshot: Snapshot) -> dict[str, Archived]:
    """The newest copy of each memory that is in the archive and not in the folder."""
    copies = reversed(archive.listed(store))
    return {copy.file: copy for copy in copies if copy.text is not None and copy.file not in snapshot.notes}


def labels_of(copies: Iterable[Archived]) -> dict[str, list[str]]:
    labels: dict[str, list[str]] = {}
    for copy in copies:
        title = next((entry.title for entry in index.entries(copy.entry)), "")
        labels.setdefault(copy.file, []).extend(resolve.labels_of(Note(copy.file, copy.text or ""), title))
    return labels


def labels_for(files: Iterable[str], store: Store, snapshot: Snapshot) -> dict[str, list[str]]:
    """Wherever each is now. One that has no copy left goes by its file's name."""
    known = labels_of(gone(store, snapshot).values()) | resolve.labels_in(snapshot)
    return {name: known.get(name) or resolve.labels_of(Note(name, "")) for name in files}
