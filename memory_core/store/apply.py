"""The end of the road for both halves: check a proposal, commit what passes, and put what is held in the inbox."""

from collections import Counter
from dataclasses import dataclass

from memory_core.base import secrets
from memory_core.base.text import digest, lines, one_line
from memory_core.base.values import now
from memory_core.changes import checks
from memory_core.changes.change import Author, Proposal, Unsaved
from memory_core.changes.checks import CheckContext, Verdict
from memory_core.changes.compose import compose
from memory_core.changes.runs import Draft, Mark, Notice, Quote, Run, Write
from memory_core.changes.vetoes import Tombstone, tombstones
from memory_core.changes.wording import Stamp
from memory_core.claude.quotes import Said
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Snapshot
from memory_core.store import door
from memory_core.store.folder import Store
from memory_core.store.inbox import Waiting, grouped, label_of, reason_of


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
    waiting = _held(verdicts, author, run)
    asked: Counter[str] = Counter()
    for conflict in proposal.conflicts:
        first_mark = conflict.mark(snapshot.notes)
        # Two questions may be about the same files.
        mark = digest(f"{first_mark}{asked[first_mark]}") if asked[first_mark] else first_mark
        asked[first_mark] += 1
        if snapshot.notes.keys().isdisjoint(conflict.files):
            refused.append(Notice(what=conflict.label, why="it names no memory"))
        elif mark in context.vetoes.declined:
            refused.append(Notice(what=conflict.label, why="you dismissed this question before"))
        else:
            waiting.append(Waiting(mark=mark, author=author, subject=conflict, reason=one_line(conflict.why, 600)))
    run = run.but(
        held=tuple(map(_notice, grouped(waiting))),
        refused=(*run.refused, *refused),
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


def _held(verdicts: list[Verdict], author: Author, run: Run) -> list[Waiting]:
    parts = sorted(each.change.mark(author) for each in verdicts if each.clean_up)
    clean_up = digest(f"clean-up{parts}")
    return [
        Waiting(
            mark=each.change.mark(author),
            author=author,
            subject=each.change,
            reason=each.reason,
            session=run.session,
            quotes=each.quotes,
            by_claude=run.by_claude,
            clean_up=clean_up if each.clean_up else "",
            clean_up_reason=each.clean_up,
            needs=tuple(change.mark(author) for change in each.needs),
        )
        for each in verdicts
        if each.outcome == "held"
    ]


def _notice(group: list[Waiting]) -> Notice:
    why = reason_of(group)
    if len(group) > 1:
        files = dict.fromkeys(name for item in group for name in item.subject.files)
        why += f" ({one_line(', '.join(files), 600)})"
    return Notice(what=label_of(group), why=why)


def _unlisted(snapshot: Snapshot, writes: list[Write]) -> list[Notice]:
    """A new memory cannot be listed in an index that has conflict markers, and the user must know."""
    new = [write.name for write in writes if write.changed.action == "added"]
    main = snapshot.notes.get(INDEX)
    if not new or not main or not main.has_conflict_markers:
        return []
    return [Notice(what=INDEX, why=f"it has git conflict markers. Resolve them, then list {', '.join(new)} there")]


def apply_proposal(
    store: Store, proposal: Proposal, context: CheckContext, run: Run, earlier: Snapshot | None = None
) -> Run:
    """The checks run under the lock, on the folder as it is by then."""
    attempts: list[Rehearsal] = []

    def decide(snapshot: Snapshot) -> Draft:
        attempts.append(rehearse(snapshot, proposal, context, run))
        return attempts[-1].draft

    with store.locked():
        waiting = store.inbox.load().items  # If the inbox is damaged, say so before anything is written.
        done = door.commit(store, decide, earlier)
        last = attempts[-1]
        made = {mark.mark for mark in done.marks}
        if last.waiting or any(item.mark in made for item in waiting):
            store.inbox.update(lambda inbox: inbox.without(made).adding(last.waiting))
        # What was rejected and waits all the same has been asked for again, so the user must be able to accept it.
        if last.waiting and (asked_again := {item.mark for item in last.waiting} & store.vetoes.load().declined.keys()):
            store.vetoes.update(lambda vetoes: vetoes.allowing(asked_again))
        if stones := _tombstones(last.draft, context):
            store.vetoes.update(lambda vetoes: vetoes.forgetting(stones))
    return done


def hold_request(store: Store, said: Said, reason: str, *, is_to_forget: bool = False) -> Notice:
    """Put a request that could not be saved in the inbox. The notice is for the run's `held`."""
    subject = Unsaved(words=said.text, is_to_forget=is_to_forget)
    item = Waiting(
        mark=digest(f"unsaved{said.flat}"),
        author="save",
        subject=subject,
        reason=one_line(secrets.mask(reason), 400),
        session=said.session,
        quotes=(Quote(text=subject.words, at=said.at, session=said.session, agreed=said.proposal),),
    )
    with store.locked():
        store.inbox.update(lambda inbox: inbox.adding([item]))
    return Notice(what=subject.label, why=item.reason)


def _tombstones(draft: Draft, context: CheckContext) -> list[Tombstone]:
    """What a save took out at the user's word must not come back from an old transcript."""
    stones = []
    for write in draft.writes if context.author == "save" else ():
        if write.before and not write.changed.is_upkeep and (write.after is None or context.is_asked_to_forget):
            kept = set(lines(write.after or ""))
            gone = "".join(line for line in lines(write.before.body) if line not in kept)
            stones += tombstones(gone, now())
    return stones
