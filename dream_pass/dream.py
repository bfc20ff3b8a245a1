"""The dream: read a snapshot, ask, parse, check, commit."""

from contextlib import suppress
from dataclasses import dataclass, field

from dream_pass.evidence import Evidence
from dream_pass.plan import Plan
from dream_pass.planner import Planner, Request
from memory_core.base import failures
from memory_core.base.errors import BusyError, FolderError, ModelError
from memory_core.changes.change import Proposal
from memory_core.changes.checks import CheckContext
from memory_core.changes.runs import Run, Texts
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Snapshot
from memory_core.llm.model import Model
from memory_core.store import preview, quiet
from memory_core.store.apply import apply_proposal, rehearse
from memory_core.store.context import check_context
from memory_core.store.dreaming import opened_for_dream
from memory_core.store.folder import Store


@dataclass(frozen=True)
class Outcome:
    run: Run
    # A preview's texts. Those of a run that was applied are in the history.
    texts: Texts = field(default_factory=dict)


def dream(workspace: Workspace, model: Model, request: Request) -> Outcome:
    """A failure is an outcome too, so that what it cost is on record. Only a dream that cannot start raises."""
    with opened_for_dream(workspace, is_preview=request.is_preview) as (store, snapshot):
        try:
            planner = Planner(workspace, store, snapshot, model, request)
            proposal = planner.propose()
            run = Run(kind="dream", session=workspace.session, tokens=model.tokens, refused=tuple(planner.unread))
            outcome = _conclude(store, snapshot, proposal, planner.context(), run, request.is_preview)
        except (ModelError, FolderError, BusyError, OSError) as error:
            note = failures.explain(error)
            outcome = Outcome(
                Run(kind="dream", status="failed", session=workspace.session, note=note, tokens=model.tokens)
            )
        else:
            if not request.is_preview:
                with suppress(OSError):  # At worst the next dream looks at the same things again.
                    planner.remember(outcome.run)
    quiet.note(workspace.folder, outcome.run)
    return outcome


def apply(workspace: Workspace, plan: Plan | None, *, is_preview: bool = False) -> Outcome:
    """A plan from a file, with every file counted as shown; or, with none, the repairs that need no model."""
    with opened_for_dream(workspace, is_preview=is_preview) as (store, snapshot):
        proposal = plan.proposal(snapshot.notes) if plan else Proposal()
        said = Evidence(workspace, store.vetoes.load()).said if plan and plan.added else []
        # Whoever hands us a plan means it, even if they undid it before.
        context = check_context(workspace, "dream", said, is_asked_for=True)
        run = Run(kind="dream" if plan else "repair", session=workspace.session)
        return _conclude(store, snapshot, proposal, context, run, is_preview, is_asked_for=True)


def _conclude(
    store: Store,
    snapshot: Snapshot,
    proposal: Proposal,
    context: CheckContext,
    run: Run,
    is_preview: bool,
    *,
    is_asked_for: bool = False,
) -> Outcome:
    if not is_preview:
        return Outcome(apply_proposal(store, proposal, context, run, snapshot))
    rehearsal = rehearse(snapshot, proposal, context, run.but(status="preview"))
    kept = [verdict for verdict in rehearsal.verdicts if verdict.outcome != "refused"]
    previewed = preview.Preview(
        is_asked_for=is_asked_for,
        run=run.but(refused=rehearsal.draft.run.refused),
        proposal=Proposal(changes=tuple(verdict.change for verdict in kept), conflicts=proposal.conflicts),
        quotes=tuple(quote for verdict in kept for quote in verdict.quotes),
    )
    preview.of(store.folder).update(lambda _: previewed)
    return Outcome(rehearsal.draft.record, rehearsal.draft.texts)
