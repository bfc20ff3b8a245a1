"""`why`: the user's own words behind a memory, and each change since."""

from dream_pass import evidence
from dream_pass.commands import Output, memory_called
from memory_core import transcripts
from memory_core.screen import report
from memory_core.secrets import mask
from memory_core.store.folder import Store
from memory_core.store.provenance import lineage
from memory_core.text import one_line
from memory_core.workspace import Workspace


def why(workspace: Workspace, typed: str) -> Output:
    store = Store.of(workspace)
    snapshot = store.read()
    note = snapshot.memories[memory_called(typed, snapshot)]
    story = list(lineage(store.history, note.name))[::-1]
    rows = [f"{note.name}: {mask(note.description)}", ""]

    kept = {quote.text: quote for past, touch in story if touch.file not in past.undone for quote in touch.quotes}
    for quote in kept.values():
        agreed = f", agreeing to: {quote.agreed}" if quote.agreed else ""
        rows.append(f'On {quote.said.day} you said "{quote.text}"{agreed}')
    if not kept:
        paths = filter(None, map(workspace.conversation, note.origins))
        nearest = evidence.closest(note, transcripts.typed_in(paths))
        rows += [f'Where it began, on {said.day}, you said "{one_line(said.text, 400)}"' for said in nearest]
        rows += [] if nearest else ["No words of yours are on record for it."]

    rows += ["", "Changes:"] if story else ["", "dream-pass has not changed it."]
    for past, touch in story:
        undone = " (undone)" if touch.file in past.undone else ""
        what = f"{past.run.kind}: {touch.action} {touch.file} {report.tally(touch)}{undone}"
        rows.append(f"  {past.run.id}  {what}  {touch.why}".rstrip())
    return Output("\n".join(rows))
