"""Finding where a memory came from: the user's own words, or Claude's writing, and each change since."""

from dataclasses import dataclass, replace

from memory_core.actions import naming, rules
from memory_core.actions.rules import Listed
from memory_core.changes.archiving import Archived
from memory_core.changes.personal_file import Item
from memory_core.changes.runs import ChangedFile, Quote, Run
from memory_core.claude import origins, transcripts
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Note
from memory_core.store import personal
from memory_core.store.commit import door
from memory_core.store.folder import Store
from memory_core.store.runs.history import Past
from memory_core.store.runs.trail import Trail


@dataclass(frozen=True)
class Story:
    note: Note
    # The words that backed our changes to it. With none, the closest in the conversations that it came from.
    quotes: list[Quote]
    closest: list[Said]
    # The runs that still stand in which Claude wrote it.
    by_claude: list[Run]
    # Oldest first.
    changes: list[tuple[Past, ChangedFile]]
    rules: list[Listed]
    promoted: list[Item]
    # Its copy, if it is no longer in the folder.
    archived: Archived | None = None


def why(workspace: Workspace, typed: str) -> Story:
    store = Store.of(workspace)
    door.look(store)
    found = naming.anywhere(typed, store, store.read())
    if isinstance(found, Archived):
        return replace(story_of(workspace, found.note), archived=found)
    return story_of(workspace, found)


def story_of(workspace: Workspace, note: Note) -> Story:
    changes = _changes(Store.of(workspace), note)
    standing = [(past.run, changed) for past, changed in changes if changed.file not in past.undone]
    by_claude = {run.id: run for run, changed in standing if run.by_claude and not changed.is_upkeep}
    quotes = {quote.text: quote for run, changed in standing if not run.by_claude for quote in changed.quotes}
    # A guess at the user's words would put what Claude wrote into their mouth.
    is_claudes = any(run.by_claude and changed.action == "added" for run, changed in standing)
    closest = []
    if not quotes and not is_claudes:
        paths = filter(None, map(workspace.conversation, note.origins))
        claudes = {run.session for run in by_claude.values()}
        closest = origins.closest(note, (said for said in transcripts.typed_in(paths) if said.session not in claudes))
    promoted = personal.promoted(workspace).get(note.name, [])
    its_rules = rules.of_memory(workspace, note.name)
    return Story(note, list(quotes.values()), closest, list(by_claude.values()), changes, its_rules, promoted)


def _changes(store: Store, note: Note) -> list[tuple[Past, ChangedFile]]:
    """Oldest first, with those of the memories that it was made from."""
    lives = Trail(store).past_of(note, is_in_folder=(store.folder / note.name).exists())
    found = [each for each in lives.own.changes if each[1].action != "renamed away"]
    for memory in lives.parts():
        if memory is not lives.own:
            found += [each for each in memory.changes if each[1].action not in {"merged away", "renamed away"}]
        if memory.split_from:
            found += [each for each in memory.split_from.changes if each[0].run.id < memory.changes[0][0].run.id]
    return sorted(found, key=lambda each: each[0].run.id)
