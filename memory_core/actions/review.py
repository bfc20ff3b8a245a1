"""Seeing what waits for the user: held changes, questions, and the last preview."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from memory_core.actions import offers
from memory_core.base.errors import FolderError, UsageError
from memory_core.base.text import count
from memory_core.changes import own_words, questions
from memory_core.changes.change import Change, Conflict, Proposal, Unsaved
from memory_core.changes.checks import CheckContext
from memory_core.changes.runs import Draft, Run, RunKind
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Snapshot
from memory_core.store.apply import rehearse
from memory_core.store.context import check_context
from memory_core.store.folder import Store
from memory_core.store.waiting import inbox, preview
from memory_core.store.waiting.inbox import Waiting

QUESTIONS_SHOWN = 3
_WORST_FIRST = ("high", "medium", "low")


class Held(NamedTuple):
    """One thing to review, with the workspace of the folder that it waits in."""

    workspace: Workspace
    # One item of the inbox, or the parts of a large clean-up.
    items: Sequence[Waiting]

    @property
    def item(self) -> Waiting:
        return self.items[0]

    @property
    def is_clean_up(self) -> bool:
        return len(self.items) > 1

    @property
    def is_question(self) -> bool:
        return isinstance(self.item.subject, Conflict)

    @property
    def id(self) -> str:
        return self.item.clean_up[:6] if self.is_clean_up else self.item.id

    @property
    def label(self) -> str:
        return inbox.label_of(self.items)

    @property
    def reason(self) -> str:
        return inbox.reason_of(self.items)

    def sides(self) -> list[questions.Side]:
        """What each note of a question says today."""
        question = self.item.subject
        if not isinstance(question, Conflict):
            return []
        return questions.sides(question, Store.of(self.workspace).read().notes)

    @property
    def parts(self) -> list["Held"]:
        return [Held(self.workspace, [item]) for item in self.items]


def waiting(workspace: Workspace) -> list[Held]:
    """What review shows: every held change, and the few questions that matter most."""
    everything = _everything(workspace)
    changes = [held for held in everything if not held.is_question]
    return changes + _questions(everything)[:QUESTIONS_SHOWN]


def later_questions(workspace: Workspace) -> int:
    """How many wait until those that are shown have been answered."""
    return len(_questions(_everything(workspace))[QUESTIONS_SHOWN:])


def open_questions(workspace: Workspace) -> list[Held]:
    return _questions(_everything(workspace))


def total(workspace: Workspace) -> int:
    """The one count of what waits, wherever it is shown: changes, questions and offers. A clean-up is one."""
    return len(waiting(workspace)) + later_questions(workspace) + len(offers.waiting(workspace))


def in_words(number: int) -> str:
    return f"{count(number, 'thing waits', 'things wait')} for review"


def pick(workspace: Workspace, typed: str) -> list[Held]:
    """`all`, or ids with commas between them. An id is an item's, a clean-up's, or that of one of its parts."""
    everything = _everything(workspace)
    if not everything:
        raise UsageError("Nothing waits for review.")
    if typed.lower() == "all":
        return waiting(workspace)
    picked = []
    for item_id in dict.fromkeys(typed.strip(", ").split(",")):
        found = _called(item_id.strip().lower(), everything)
        if not found:
            raise UsageError(f"Nothing called {item_id} waits for review.")
        picked += found
    return picked


def find(workspace: Workspace, item_id: str) -> Held | None:
    return next(iter(_called(item_id.lower(), _everything(workspace))), None)


def _called(item_id: str, everything: Sequence[Held]) -> list[Held]:
    found = []
    for held in everything:
        if item_id and item_id == held.item.clean_up[:6]:
            found.append(held)
        else:
            found += [part for part in held.parts if part.id == item_id]
    return found


def _everything(workspace: Workspace) -> list[Held]:
    found = []
    for each in workspace.both():
        found += [Held(each, group) for group in inbox.grouped(Store.of(each).inbox.load().items)]
    return found


def _questions(everything: Sequence[Held]) -> list[Held]:
    """Worst first. One whose files have all gone needs no answer."""
    ranked = []
    for severity in _WORST_FIRST:
        for held in everything:
            question = held.item.subject
            if not isinstance(question, Conflict) or question.severity != severity:
                continue
            if any(os.path.exists(held.workspace.folder / name) for name in question.files):
                ranked.append(held)
    return ranked


def with_needs(workspace: Workspace, items: Sequence[Waiting]) -> list[Waiting]:
    """A removal is accepted together with the held changes that take in its facts."""
    needed = {mark for item in items for mark in item.needs}
    others = [item for item in Store.of(workspace).inbox.load().items if item.mark in needed]
    return list({item.mark: item for item in [*others, *items]}.values())


def if_accepted(held: Held) -> Draft:
    """What accepting it would do today."""
    snapshot = Store.of(held.workspace).read()
    proposal, context = as_proposed(held.workspace, with_needs(held.workspace, held.items), snapshot)
    rehearsal = rehearse(snapshot, proposal, context, run_for(held.workspace, held.item))
    if any(verdict.outcome == "applied" for verdict in rehearsal.verdicts):
        return rehearsal.draft
    return replace(rehearsal.draft, writes=[])


def if_preview_accepted(workspace: Workspace) -> Draft:
    proposal, context, run = as_previewed(workspace)
    return rehearse(Store.of(workspace).read(), proposal, context, run.but(status="preview")).draft


def as_proposed(workspace: Workspace, items: list[Waiting], snapshot: Snapshot) -> tuple[Proposal, CheckContext]:
    """The changes of one author's items, and what the checks know about them now."""
    changes = []
    for item in items:
        if isinstance(item.subject, Change):
            changes.append(item.subject)
        elif isinstance(item.subject, Unsaved) and item.can_be_accepted:
            changes.append(own_words.as_memory(item.quotes[0].said, snapshot))
    said = [quote.said for item in items for quote in item.quotes]
    return Proposal(changes=tuple(changes)), check_context(workspace, items[0].author, said, is_accepted=True)


def run_for(workspace: Workspace, item: Waiting) -> Run:
    kind: RunKind = "save" if item.author == "claude" else item.author
    return Run(kind=kind, session=workspace.session, note="accepted in review", by_claude=item.by_claude)


def as_previewed(workspace: Workspace) -> tuple[Proposal, CheckContext, Run]:
    last = preview.of(workspace.folder).load()
    if last.run is None:
        raise FolderError("There is no preview to accept. Make one first.")
    said = [quote.said for quote in last.quotes]
    return last.proposal, check_context(workspace, "dream", said, is_asked_for=last.is_asked_for), last.run
