"""The last preview, kept so that accepting it takes no second dream."""

from pathlib import Path
from typing import Any

from pydantic import Field

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored
from memory_core.changes.change import Proposal
from memory_core.changes.checks import CheckContext
from memory_core.changes.runs import Draft, Quote, Run
from memory_core.folder.snapshot import Snapshot
from memory_core.store.apply import rehearse
from memory_core.store.local.learnt import Reading


class Preview(Stored):
    run: Run | None = None
    proposal: Proposal = Field(default_factory=Proposal)
    quotes: tuple[Quote, ...] = ()
    # The proposed rules that passed their tests. As JSON, since their model lives in a layer above.
    rules: tuple[dict[str, Any], ...] = ()
    # Whether the user handed us the plan, which outweighs their having rejected or undone it before.
    is_asked_for: bool = False
    # The history that it was made from, which counts as read once it is accepted.
    reading: Reading = Field(default_factory=Reading)


def of(folder: Path) -> Record[Preview]:
    return Record(state.of_folder(folder, "preview.json"), Preview)


def make(
    folder: Path, snapshot: Snapshot, proposal: Proposal, context: CheckContext, run: Run, *, is_asked_for: bool
) -> Draft:
    """Take the proposal as far as the commit, and keep what was not refused."""
    rehearsal = rehearse(snapshot, proposal, context, run.but(status="preview"))
    kept = [verdict for verdict in rehearsal.verdicts if verdict.outcome != "refused"]
    previewed = Preview(
        is_asked_for=is_asked_for,
        run=run.but(refused=rehearsal.draft.run.refused),
        proposal=Proposal(changes=tuple(verdict.change for verdict in kept), conflicts=proposal.conflicts),
        quotes=tuple(quote for verdict in kept for quote in verdict.quotes),
    )
    of(folder).update(lambda _: previewed)
    return rehearsal.draft
