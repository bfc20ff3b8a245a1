"""Deciding whether each proposed change is applied, held for review, or refused.

`table.py` lists the checks on a single change, which are in `files`, `content`, `losses` and `consent`. Then
`whole_plan.py` looks at the changes together. None of them touches the disk.
"""

from collections.abc import Sequence
from dataclasses import replace

from memory_core.base import secrets
from memory_core.base.text import one_line
from memory_core.changes.change import Change
from memory_core.changes.checks import table, whole_plan
from memory_core.changes.checks.case import Case, CheckContext, Verdict
from memory_core.changes.checks.clashes import clashes_of
from memory_core.changes.runs import Quote
from memory_core.claude.quotes import Said
from memory_core.folder import index
from memory_core.folder.links import Links
from memory_core.folder.snapshot import Snapshot

__all__ = ["CheckContext", "Verdict", "decide", "mendable"]


def decide(changes: Sequence[Change], snapshot: Snapshot, context: CheckContext) -> list[Verdict]:
    """One verdict for each change, in order. After them come those of any entries that were held by themselves."""
    known = Links(snapshot)
    entries = index.every_entry(known) if any(change.hook or change.sources for change in changes) else {}
    cases = []
    held_entries = []
    for change, clashing in zip(changes, clashes_of(changes, snapshot), strict=True):
        case = Case(change, snapshot, context, clashing, known, entries, changes)
        if _is_held_only_for_its_entry(case):
            entry = Change(kind="indexed", file=change.file, title=change.title, hook=change.hook, why=change.why)
            held_entries.append(replace(case, change=entry))
            case = _without_entry(case)
        cases.append(case)
    cases += held_entries
    return whole_plan.reconsidered(cases, [_verdict(case) for case in cases])


def mendable(verdicts: Sequence[Verdict]) -> list[str]:
    """The faults to put to the model."""
    return [f"{each.change.label}: {each.reason}" for each in verdicts if each.remedy == "mend"]


def _is_held_only_for_its_entry(case: Case) -> bool:
    """A doubt about the wording of an entry must not keep a stale fact in the file."""
    if case.change.kind != "rewritten" or not case.change.hook:
        return False
    return _verdict(case).outcome == "held" and _verdict(_without_entry(case)).outcome == "applied"


def _without_entry(case: Case) -> Case:
    return replace(case, change=case.change.but(title="", hook=""))


def _verdict(case: Case) -> Verdict:
    for check, remedy in table.REFUSALS_OF_IMPORTS if case.context.author == "import" else table.REFUSALS:
        if reason := check(case):
            return Verdict(case.change, "refused", _shown(reason), remedy)
    quotes = tuple(_quote(text, said) for text, said in case.backing)
    for check, remedy in table.HOLDS if case.context.review != "none" else ():
        if reason := check(case):
            return Verdict(case.change, "held", _shown(reason), remedy, quotes)
    return Verdict(case.change, "applied", quotes=quotes)


def _quote(text: str, said: Said) -> Quote:
    # What backs an agreed proposal is the yes, so that is what `why` shows as the user's words.
    typed = said.text if said.proposal else text
    agreed = one_line(said.proposal[-300:] if text in said.text else text, 300) if said.proposal else ""
    return Quote(text=one_line(typed, 500), at=said.at, session=said.session, agreed=agreed)


def _shown(reason: str) -> str:
    return one_line(secrets.mask(reason), 400)
