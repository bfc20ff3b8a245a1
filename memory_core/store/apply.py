"""The end of the road for both halves: check a proposal, commit what passes, and put what is held in the inbox."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from memory_core.base.text import lines
from memory_core.base.values import now
from memory_core.changes import checks, questions
from memory_core.changes.change import Conflict, Proposal, Unsaved
from memory_core.changes.checks import CheckContext, Verdict
from memory_core.changes.compose import compose
from memory_core.changes.forgotten import Tombstone, tombstones
from memory_core.changes.runs import Draft, ForReview, Mark, Notice, Quote, Run, Write
from memory_core.changes.wording import Stamp
from memory_core.claude.quotes import Said
from memory_core.folder.index import placement
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot
from memory_core.store.commit import door
from memory_core.store.folder import Store
from memory_core.store.waiting import inbox, review
from memory_core.store.waiting.inbox import Waiting


@dataclass(frozen=True)
class Rehearsal:
    draft: Draft
    verdicts: list[Verdict]
    waiting: list[Waiting]


def rehearse(snapshot: Snapshot, proposal: Proposal, context: CheckContext, run: Run) -> Rehearsal:
    """All that would come of the proposal. Nothing is written."""
    author = context.author
    verdicts = checks.decide(proposal.changes, snapshot, context)
    applied = [verdict for verdict in verdicts if verdict.outcome == "applied"]
    refused = [Notice(what=each.change.label, why=each.reason) for each in verdicts if each.outcome == "refused"]
    asked = [
        ForReview(each.change, each.reason, each.quotes, each.clean_up, each.needs)
        for each in verdicts
        if each.outcome == "held"
    ]
    asked += [ForReview(conflict, conflict.why) for conflict in proposal.conflicts]
    waiting = []
    for item in inbox.items_for(asked, author, run, snapshot.notes):
        is_question = isinstance(item.subject, Conflict)
        if is_question and snapshot.notes.keys().isdisjoint(item.subject.files):
            refused.append(Notice(what=item.subject.label, why="it names no memory"))
        elif is_question and item.mark in context.vetoes.declined:
            refused.append(Notice(what=item.subject.label, why="you dismissed this question before"))
        else:
            waiting.append(item)
    run = run.but(
        held=inbox.notices(waiting),
        refused=(*run.refused, *refused),
        left=(*run.left, *_instructions_at_fault(proposal)),
        marks=tuple(
            Mark(group=group, mark=each.change.mark(author), label=each.change.label)
            for group, each in enumerate(applied)
        ),
    )
    writes = compose(snapshot, applied, author, Stamp(run.session, now()))
    if writes:
        run = run.but(left=(*run.left, *_unlisted(snapshot, writes)))
    is_wanted_gone = author == "save" and context.is_asked_to_forget
    draft = Draft(run, writes, is_accepted=context.review == "none", is_wanted_gone=is_wanted_gone)
    return Rehearsal(draft, verdicts, waiting)


def _instructions_at_fault(proposal: Proposal) -> list[Notice]:
    """We never edit them, so the user must know which line orders what fails."""
    errors = [each for change in proposal.changes for each in change.errors if each.instruction and not each.fault]
    by_line = {(each.instruction_in, each.instruction): each for each in reversed(errors)}
    return [
        Notice(what=file, why=f"its line “{line}” has caused `{each.text}` in {each.conversations} conversations")
        for (file, line), each in by_line.items()
    ]


def _unlisted(snapshot: Snapshot, writes: list[Write]) -> list[Notice]:
    """The owner of a retired index has asked that nothing be added to it. They must know what that leaves out."""
    main = snapshot.notes.get(INDEX)
    new = {write.name for write in writes if write.changed.action == "added"}
    if not new or not main or not placement.is_retired(main):
        return []
    after = snapshot.with_texts({write.name: write.after for write in writes})
    unlisted = ", ".join(sorted(new - Links(after).reachable()))
    why = f"it says that it is retired, and links to no other index, so nothing leads Claude to {unlisted}"
    return [Notice(what=INDEX, why=why)] if unlisted else []


def apply_proposal(
    store: Store, proposal: Proposal, context: CheckContext, run: Run, earlier: Snapshot | None = None
) -> Run:
    """The checks run under the lock, on the folder as it is by then."""
    return apply_rehearsed(store, lambda snapshot: rehearse(snapshot, proposal, context, run), context, earlier)


def apply_rehearsed(
    store: Store, rehearsed: Callable[[Snapshot], Rehearsal], context: CheckContext, earlier: Snapshot | None = None
) -> Run:
    """For a caller that wants to see the verdicts first. If `rehearsed` raises, nothing of its proposal is written."""
    attempts: list[Rehearsal] = []
    seen: list[Snapshot] = []

    def decide(snapshot: Snapshot) -> Draft:
        seen.append(snapshot)
        attempts.append(rehearsed(snapshot))
        return attempts[-1].draft

    with store.locked():
        waiting = store.inbox.load().items  # If the inbox is damaged, say so before anything is written.
        done = door.commit(store, decide, earlier)
        last = attempts[-1]
        made = {mark.mark for mark in done.marks}
        if done.files and context.author in {"save", "claude"} and context.is_attended:
            made |= _questions_settled(waiting, last.draft, seen[-1])
        if any(item.mark in made for item in waiting):
            store.inbox.update(lambda old: old.without(made))
        if last.waiting:
            review.put(store, last.waiting)
        # What was rejected and waits all the same has been asked for again, so the user must be able to accept it.
        if last.waiting and (asked_again := {item.mark for item in last.waiting} & store.vetoes.load().declined.keys()):
            store.vetoes.update(lambda vetoes: vetoes.allowing(asked_again))
        if stones := _tombstones(last.draft, context):
            store.vetoes.update(lambda vetoes: vetoes.forgetting(stones))
    return done


def _questions_settled(waiting: Sequence[Waiting], draft: Draft, before: Snapshot) -> set[str]:
    """By what the user said in a conversation. Their marks."""
    return {
        item.mark
        for item in waiting
        if isinstance(item.subject, Conflict) and questions.is_settled_by(item.subject, draft.writes, before.notes)
    }


def hold_request(store: Store, said: Said, reason: str, *, is_to_forget: bool = False) -> Notice:
    """Put a request that could not be saved in the inbox. The notice is for the run's `held`."""
    subject = Unsaved(words=said.text, is_to_forget=is_to_forget)
    quote = Quote(text=subject.words, at=said.at, session=said.session, agreed=said.proposal)
    items = inbox.items_for([ForReview(subject, reason, (quote,))], "save", Run(kind="save", session=said.session))
    review.put(store, items)
    return inbox.notices(items)[0]


def _tombstones(draft: Draft, context: CheckContext) -> list[Tombstone]:
    """What a save took out at the user's word must not come back from an old transcript."""
    stones = []
    for write in draft.writes if context.author == "save" else ():
        if write.before and not write.changed.is_upkeep and (write.after is None or context.is_asked_to_forget):
            kept = set(lines(write.after or ""))
            gone = "".join(line for line in lines(write.before.body) if line not in kept)
            stones += tombstones(gone, now())
    return stones
