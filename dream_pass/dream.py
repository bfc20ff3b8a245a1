"""The dream: read a snapshot, ask, parse, check, commit."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field

from dream_pass import native
from dream_pass.evidence import Evidence
from dream_pass.plan import Plan
from dream_pass.reading import Reading, Request
from memory_core import failures, state
from memory_core.changes import Proposal
from memory_core.checks import Setting
from memory_core.errors import BusyError, FolderError, ModelError
from memory_core.model import Model
from memory_core.names import INDEX, fold
from memory_core.runs import Run, Texts
from memory_core.snapshot import Snapshot
from memory_core.store.folder import Store
from memory_core.store.settle import rehearse, settle
from memory_core.vetoes import Vetoes
from memory_core.workspace import Workspace


@dataclass(frozen=True)
class Outcome:
    run: Run
    # A preview's texts. Those of a run that was applied are in the history.
    texts: Texts = field(default_factory=dict)


def dream(workspace: Workspace, model: Model, request: Request) -> Outcome:
    """A failure is an outcome too, so that what it cost is on record. Only a dream that cannot start raises."""
    with _opened(workspace, request.is_preview) as (store, snapshot):
        try:
            reading = Reading(workspace, store, snapshot, model, request)
            proposal = reading.propose()
            run = Run(kind="dream", session=workspace.session, tokens=model.tokens, refused=tuple(reading.unread))
            outcome = _conclude(store, snapshot, proposal, reading.setting(), run, request.is_preview)
        except (ModelError, FolderError, BusyError, OSError) as error:
            note = failures.explain(error)
            outcome = Outcome(
                Run(kind="dream", status="failed", session=workspace.session, note=note, tokens=model.tokens)
            )
        else:
            if not request.is_preview:
                with suppress(OSError):  # At worst the next dream looks at the same things again.
                    reading.remember(outcome.run)
    state.note(workspace.folder, outcome.run)
    return outcome


def apply(workspace: Workspace, plan: Plan | None, *, is_preview: bool = False) -> Outcome:
    """A plan from a file, with every file counted as shown; or, with none, the repairs that need no model."""
    with _opened(workspace, is_preview) as (store, snapshot):
        proposal = plan.proposal(snapshot.notes) if plan else Proposal()
        # Whoever hands us a plan means it, even if they undid it before.
        vetoes = Vetoes(forgotten=store.vetoes.load().forgotten)
        said = Evidence(workspace, vetoes).said if plan and plan.added else []
        setting = Setting("dream", said, workspace.instructions, vetoes, workspace.options.review)
        run = Run(kind="dream" if plan else "repair", session=workspace.session)
        return _conclude(store, snapshot, proposal, setting, run, is_preview)


def require_index(snapshot: Snapshot) -> None:
    if INDEX in snapshot.skipped:
        raise FolderError(f"{snapshot.folder / INDEX} is left alone because {snapshot.skipped[INDEX]}.")
    if INDEX not in snapshot.notes:
        other = snapshot.spellings.get(fold(INDEX))
        hint = f" Claude Code does not load {other}: rename it." if other else ""
        raise FolderError(f"There is no {INDEX} in {snapshot.folder}, so there is nothing to do.{hint}")


@contextmanager
def _opened(workspace: Workspace, is_preview: bool) -> Iterator[tuple[Store, Snapshot]]:
    workspace.require_memory_on()
    store = Store.of(workspace)
    if not (workspace.folder / INDEX).is_file():  # Either there is none, or a commit has it aside.
        require_index(store.read())
    with nullcontext() if is_preview else _alone(store):
        snapshot = store.read()
        require_index(snapshot)
        yield store, snapshot


@contextmanager
def _alone(store: Store) -> Iterator[None]:
    if native.is_dreaming(store.folder):
        raise BusyError("Claude Code's own auto-dream is at work in this folder, so this dream was skipped.")
    with store.lease():
        yield


def _conclude(
    store: Store, snapshot: Snapshot, proposal: Proposal, setting: Setting, run: Run, is_preview: bool
) -> Outcome:
    if not is_preview:
        return Outcome(settle(store, proposal, setting, run, snapshot))
    rehearsal = rehearse(snapshot, proposal, setting, run.but(status="preview"))
    kept = [verdict for verdict in rehearsal.verdicts if verdict.outcome != "refused"]
    preview = state.Preview(
        run=run.but(refused=rehearsal.draft.run.refused),
        proposal=Proposal(changes=tuple(verdict.change for verdict in kept), conflicts=proposal.conflicts),
        quotes=tuple(quote for verdict in kept for quote in verdict.quotes),
    )
    state.preview(store.folder).update(lambda _: preview)
    return Outcome(rehearsal.draft.record, rehearsal.draft.texts)
