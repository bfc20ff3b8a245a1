"""The dream: read a snapshot, ask, parse, check, commit."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from dream_pass import history, remembering
from dream_pass.checking import Checking
from dream_pass.evidence import Evidence
from dream_pass.learning import Learned, Learning
from dream_pass.looking import Looking
from dream_pass.plan import Plan
from dream_pass.planner import Planner, Request
from memory_core.base import failures
from memory_core.base.errors import BusyError, FolderError, ModelError, UsageError
from memory_core.changes.change import Proposal
from memory_core.changes.checks import CheckContext
from memory_core.changes.runs import Notice, Run, Texts, Tokens
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.code.stale import Outdated
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot
from memory_core.llm import about_rules
from memory_core.llm.model import Model
from memory_core.llm.prompts import Prompt
from memory_core.rules import offering
from memory_core.rules.offering import Offered
from memory_core.rules.proposed import Malformed, Proposed
from memory_core.store.apply import apply_proposal
from memory_core.store.context import check_context
from memory_core.store.dreaming import opened_for_dream
from memory_core.store.folder import Store
from memory_core.store.local import learnt, seen
from memory_core.store.runs import quiet
from memory_core.store.waiting import preview

_RIVALS = "promoted preferences contradict each other, and review asks which holds"


@dataclass(frozen=True)
class Outcome:
    run: Run
    # A preview's texts. Those of a run that was applied are in the history.
    texts: Texts = field(default_factory=dict)
    rules: Offered = field(default_factory=Offered)
    # While memories are still due: how many, and what a deep dream would cost.
    due: int = 0
    cost_of_deep: str = ""
    conversations_due: int = 0


def dream(workspace: Workspace, model: Model, request: Request) -> Outcome:
    """A failure is an outcome too, so that what it cost is on record. Only a dream that cannot start raises."""
    rules: Sequence[Proposed | Malformed] = ()
    as_opened: Snapshot | None = None

    @cache
    def learning() -> Learning:
        return Learning(workspace, as_opened or Store.of(workspace).read())

    def has_history() -> bool:
        return request.reads_history and learning().history.can_teach

    with opened_for_dream(workspace, is_preview=request.is_preview, may_start_one=has_history) as (store, snapshot):
        as_opened = snapshot
        try:
            planner = None
            proposal = Proposal()
            if snapshot.text(INDEX) is not None and (_has_text(snapshot) or not has_history()):
                planner = Planner(workspace, store, snapshot, model, request)
                proposal = _with_errors_weighed(planner.propose(), workspace)
            proposed = about_rules.after_second_look(
                planner.rules if planner else [], workspace, model, Prompt.load(__file__, "plan")
            )
            learned = _learned(learning(), model, proposal, request) if request.reads_history else Learned()
            proposal += learned.proposal
            run = metered(workspace, model).but(
                refused=(*(planner.unread if planner else ()), *learned.refused),
                left=learned.left,
            )
            if planner and planner.has_found_rivals and not request.is_preview:
                run = run.but(note=_RIVALS)
            context = planner.context() if planner else check_context(workspace, "dream")
            context = replace(context, said=_each_once([*context.said, *learned.said]))
            outcome = _conclude(store, snapshot, proposal, context, run, request.is_preview)
        except (ModelError, FolderError, BusyError, OSError) as error:
            outcome = Outcome(metered(workspace, model).but(status="failed", note=failures.explain(error)))
        else:
            if request.is_preview:
                preview.of(store.folder).set(reading=learned.reading)
            else:
                learnt.note(workspace, learned.reading)
                outcome = _remembered(outcome, planner, store, snapshot) if planner else outcome
                outcome = replace(outcome, conversations_due=learned.conversations_left)
            rules = proposed
    quiet.note(workspace.folder, outcome.run)
    return _with_rules(outcome, workspace, rules)


def _each_once(messages: Sequence[Said]) -> list[Said]:
    """A forked conversation repeats its parent's messages, which two readers may have met under different names."""
    return list({(said.row or said.session, said.at, said.text): said for said in messages}.values())


def _has_text(snapshot: Snapshot) -> bool:
    return any(note.text.strip() for note in snapshot.notes.values())


def _learned(learning: Learning, model: Model, planned: Proposal, request: Request) -> Learned:
    """If the rest of the dream has been paid for, it stands without this part."""
    is_paid_for = model.tokens != Tokens()
    try:
        return learning.learn(model, planned.changes, request.progress)
    except ModelError as error:
        if not is_paid_for:
            raise
        return Learned(refused=(Notice(what=f"learn from {learning.conversations}", why=str(error)),))


def _with_errors_weighed(proposal: Proposal, workspace: Workspace) -> Proposal:
    if not any(change.errors for change in proposal.changes):
        return proposal
    witness = history.whole(workspace, Store.of(workspace).vetoes.load()).witness
    weighed = tuple(witness.weighed(change) if change.errors else change for change in proposal.changes)
    return proposal.but(changes=weighed)


def metered(workspace: Workspace, model: Model) -> Run:
    """A run that has changed nothing yet, with what the model has cost so far."""
    return Run(kind="dream", session=workspace.session, tokens=model.tokens, models=dict(model.by_model))


def apply(workspace: Workspace, plan: Plan | None, *, is_preview: bool = False) -> Outcome:
    """A plan from a file, with every file counted as shown; or, with none, the repairs that need no model."""
    has_evidence = plan is not None and any(each.quotes or each.errors for each in plan.added)
    with opened_for_dream(workspace, is_preview=is_preview, may_start_one=lambda: has_evidence) as (store, snapshot):
        proposal = _with_errors_weighed(_proposed_by(plan, workspace, snapshot), workspace) if plan else Proposal()
        said = Evidence(workspace, store.vetoes.load()).said if plan and plan.added else []
        if any(change.quotes for change in proposal.changes):
            said = _each_once([*said, *history.all_said(workspace, store.vetoes.load())])
        # Whoever hands us a plan means it, even if they undid it before.
        context = check_context(workspace, "dream", said, is_asked_for=True)
        run = Run(kind="dream" if plan else "repair", session=workspace.session)
        outcome = _conclude(store, snapshot, proposal, context, run, is_preview, is_asked_for=True)
    return _with_rules(outcome, workspace, plan.rules if plan else ())


def _proposed_by(plan: Plan, workspace: Workspace, snapshot: Snapshot) -> Proposal:
    if plan.look:
        raise UsageError("A plan from a file cannot ask for look-ups. Give each change its `proof` instead.")
    proposal = plan.proposal(snapshot.notes)
    if not any(change.proof for change in proposal.changes):
        return proposal
    checking = Checking(Outdated(snapshot, workspace), snapshot, seen.of(snapshot.folder).load())
    weighed = tuple(map(Looking(checking, snapshot).weighed, proposal.changes))
    return proposal.but(changes=weighed)


def _remembered(outcome: Outcome, planner: Planner, store: Store, snapshot: Snapshot) -> Outcome:
    run = outcome.run
    with failures.going_on("The next dream will read the same memories again", is_told=True):
        texts = store.history.texts(run) if run.files else {}
        updated = remembering.after_dream(
            planner.seen, planner.agenda, planner.read, planner.declared, snapshot, run, texts
        )
        seen.of(store.folder).update(lambda stored: updated.keeping_news(planner.seen, stored))
        made = {changed.file for changed in run.files if planner.checked.issuperset(changed.sources or [""])}
        after = snapshot.with_texts({name: new for name, (_, new) in texts.items()})
        planner.agenda.checking.note_checked(planner.checked | made, after)
    due = {note.name for note in planner.agenda.due if not planner.seen.has_read(note)} - planner.read
    due |= {note.name for note in planner.agenda.checking.due} - planner.checked
    if not due or planner.agenda.has_subject:
        return outcome
    return replace(outcome, due=len(due), cost_of_deep=planner.agenda.cost_of_everything)


def _with_rules(outcome: Outcome, workspace: Workspace, rules: Sequence[Proposed | Malformed]) -> Outcome:
    is_preview = outcome.run.status == "preview"
    offered = offering.offer(workspace, rules, outcome.run, is_dry=is_preview)
    if is_preview and offered.offers:
        offering.keep_with_preview(workspace, offered)
    return replace(outcome, rules=offered)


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
    draft = preview.make(store.folder, snapshot, proposal, context, run, is_asked_for=is_asked_for)
    return Outcome(draft.record, draft.texts)
