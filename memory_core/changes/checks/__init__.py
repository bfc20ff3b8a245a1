"""Deciding whether each proposed change is applied, held for review, or refused."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from memory_core.base import secrets
from memory_core.base.text import one_line
from memory_core.changes.change import Change
from memory_core.changes.checks import holds, refusals
from memory_core.changes.checks.case import Case, CheckContext, Remedy
from memory_core.changes.checks.rivals import rivals_of
from memory_core.changes.runs import Quote
from memory_core.claude.quotes import Said
from memory_core.folder import index
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Snapshot

__all__ = ["CheckContext", "Verdict", "decide", "mendable"]


@dataclass(frozen=True)
class Verdict:
    change: Change
    outcome: Literal["applied", "held", "refused"]
    reason: str = ""
    remedy: Remedy = ""
    # Those of its quotes that the user really typed.
    quotes: tuple[Quote, ...] = ()


def decide(changes: Sequence[Change], snapshot: Snapshot, context: CheckContext) -> list[Verdict]:
    known = Links(snapshot)
    entries = index.every_entry(known) if any(change.hook or change.sources for change in changes) else {}
    verdicts = [
        _verdict(Case(change, snapshot, context, rivals, known, entries))
        for change, rivals in zip(changes, rivals_of(changes, snapshot), strict=True)
    ]
    removals = sum(each.change.kind == "removed" and each.outcome != "refused" for each in verdicts)
    is_purge = removals > 15 or (removals > 3 and removals > len(snapshot.memories) / 4)
    if not is_purge or context.review == "none":
        return verdicts
    reason = f"the plan removes {removals} of {len(snapshot.memories)} memories"
    return [
        replace(each, outcome="held", reason=reason)
        if (each.change.kind, each.outcome) == ("removed", "applied")
        else each
        for each in verdicts
    ]


def mendable(verdicts: Sequence[Verdict]) -> list[str]:
    """The faults to put to the model."""
    return [f"{each.change.label}: {each.reason}" for each in verdicts if each.remedy == "mend"]


def _verdict(case: Case) -> Verdict:
    for rule, remedy in refusals.RULES:
        if reason := rule(case):
            return Verdict(case.change, "refused", _shown(reason), remedy)
    quotes = tuple(_quote(text, said) for text, said in case.backing)
    for rule, remedy in holds.RULES if case.context.review != "none" else ():
        if reason := rule(case):
            return Verdict(case.change, "held", _shown(reason), remedy, quotes)
    return Verdict(case.change, "applied", quotes=quotes)


def _quote(text: str, said: Said) -> Quote:
    # What backs an agreed proposal is the yes, so that is what `why` shows as the user's words.
    typed = said.text if said.proposal else text
    agreed = one_line(said.proposal[-300:] if text in said.text else text, 300) if said.proposal else ""
    return Quote(text=one_line(typed, 500), at=said.at, session=said.session, agreed=agreed)


def _shown(reason: str) -> str:
    return one_line(secrets.mask(reason), 400)
