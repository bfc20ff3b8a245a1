"""Finding where a memory came from: the user's own words, and each change since."""

from dataclasses import dataclass

from memory_core.changes.runs import ChangedFile, Quote
from memory_core.claude import origins, transcripts
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.folder.resolve import memory_called
from memory_core.folder.snapshot import Note
from memory_core.store.folder import Store
from memory_core.store.history import Past
from memory_core.store.provenance import lineage


@dataclass(frozen=True)
class Story:
    note: Note
    # The words that backed our changes to it. With none, the closest in the conversations that it came from.
    quotes: list[Quote]
    closest: list[Said]
    # Oldest first.
    changes: list[tuple[Past, ChangedFile]]


def why(workspace: Workspace, typed: str) -> Story:
    store = Store.of(workspace)
    snapshot = store.read()
    note = snapshot.memories[memory_called(typed, snapshot)]
    changes = list(lineage(store.history, note.name))[::-1]
    standing = [changed for past, changed in changes if changed.file not in past.undone]
    quotes = {quote.text: quote for changed in standing for quote in changed.quotes}
    if quotes:
        return Story(note, list(quotes.values()), [], changes)
    paths = filter(None, map(workspace.conversation, note.origins))
    return Story(note, [], origins.closest(note, transcripts.typed_in(paths)), changes)
