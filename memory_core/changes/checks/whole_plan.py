"""The checks that look at a plan as a whole, once each change has a verdict of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from memory_core.base import secrets
from memory_core.base.patterns import regex
from memory_core.changes import archiving, promises
from memory_core.changes.checks import from_history
from memory_core.changes.checks.case import Case, Verdict
from memory_core.claude.quotes import flatten
from memory_core.folder import index, names, tables
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.tables import Block
from memory_core.folder.words import share, terms

# A shorter line has words in common with any note.
_FEWEST_TERMS = 4
_MOST_FROM_HISTORY = 20
_TICK = regex(r"\[[ xX~-]\]|~~|[✅✔✓☑☐❌⏳]")


def reconsidered(cases: Sequence[Case], verdicts: list[Verdict]) -> list[Verdict]:
    if not cases:
        return verdicts
    # One more hold can take away the place where another change's text was to stay.
    while cases[0].is_dreamt:
        revised = _without_last_copies(cases, _without_half_folds(cases, verdicts))
        if revised == verdicts:
            break
        verdicts = revised
    if cases[0].context.review == "none":
        return verdicts
    verdicts = _with_a_large_clean_up_held(cases, _with_the_least_repeated_held(cases, verdicts))
    return _without_half_folds(cases, verdicts) if cases[0].is_dreamt else verdicts


def _without_half_folds(cases: Sequence[Case], verdicts: list[Verdict]) -> list[Verdict]:
    """A plan may copy a memory's facts into another and then remove it. The removal must not land alone."""
    stopped = [(case, verdict) for case, verdict in zip(cases, verdicts, strict=True) if verdict.outcome != "applied"]
    revised = []
    for case, verdict in zip(cases, verdicts, strict=True):
        needed = []
        if case.change.kind == "removed" and verdict.outcome != "refused":
            needed = [each for other, each in stopped if _takes_in(other, case)]
        needs = tuple(each.change for each in needed if each.outcome == "held")
        if needed and verdict.outcome == "applied":
            reason = f"its facts were to move to {needed[0].change.file}, and that change is {needed[0].outcome}"
            is_accepted = case.context.review == "none"
            revised.append(replace(verdict, outcome="refused" if is_accepted else "held", reason=reason, needs=needs))
        else:
            revised.append(replace(verdict, needs=needs))
    return revised


def _takes_in(other: Case, removal: Case) -> bool:
    change = other.change
    if not change.has_text or removal.change.file in change.files:
        return False
    if names.base(change.file) in removal.change.why or names.base(removal.change.file) in change.why:
        return True
    removed = terms(removal.parts[0].body)
    had = terms("\n".join(other.snapshot.text(name) or "" for name in change.files))
    for line in change.new_text.splitlines():
        new = terms(line) - had
        if len(new) >= _FEWEST_TERMS and share(new, removed) >= 2 / 3:
            return True
    return False


def _without_last_copies(cases: Sequence[Case], verdicts: list[Verdict]) -> list[Verdict]:
    """Claude never reads the archive, so a table or a list must stay somewhere in the folder."""
    if cases[0].context.review == "none":
        return verdicts
    applied = [case for case, verdict in zip(cases, verdicts, strict=True) if verdict.outcome == "applied"]
    after = _after(cases[0].snapshot, applied)
    words_of = cache(tables.words_of)
    revised = []
    for case, verdict in zip(cases, verdicts, strict=True):
        lost = []
        for note, block in _at_stake(case) if verdict.outcome == "applied" else ():
            others = [*case.results, *after.notes.values()]
            is_kept = tables.is_kept(block, (words_of(other.text) for other in others))
            if not is_kept and not _has_later_version(block, note, after):
                lost.append(f"only {note.name} has {block.label}")
        if lost:
            reason = secrets.mask("; ".join(lost[:3]))
            revised.append(replace(verdict, outcome="held", reason=reason, remedy="mend"))
        else:
            revised.append(verdict)
    return revised


def _at_stake(case: Case) -> Iterator[tuple[Note, Block]]:
    if case.change.kind in {"renamed", "indexed"}:
        return
    for note in case.parts:
        for block in tables.blocks(note.body):
            # To reword a list where it stands is a correction. An index's entries are kept in step elsewhere.
            is_in_place = case.change.kind == "rewritten" or bool(index.entries(f"- {block.rows[0]}"))
            if not (is_in_place and block.kind == "list") and not _tracks_work(block, note, case):
                yield note, block


def _tracks_work(block: Block, note: Note, case: Case) -> bool:
    """A to-do list has ticks, or else the model names it as dropped, from a note that tells how work stood."""
    if sum(bool(_TICK.search(row)) for row in block.rows) > len(block.rows) / 2:
        return True
    if block.kind == "table" or {"record", "status"}.isdisjoint(case.change.declared.get(note.name, ())):
        return False
    caption = flatten(block.caption or block.rows[0])
    return bool(caption) and caption in map(flatten, case.change.dropped)


def _has_later_version(block: Block, note: Note, after: Snapshot) -> bool:
    if block.kind != "table":
        return False
    for other in after.notes.values():
        is_later = (
            not other.mtime_ns or other.mtime_ns >= note.mtime_ns
        )  # A text that is yet to be written has no time.
        if (
            is_later
            and "|" in other.text
            and any(tables.is_version_of(block, each) for each in tables.blocks(other.body))
        ):
            return True
    return False


def _after(snapshot: Snapshot, cases: Sequence[Case]) -> Snapshot:
    texts: dict[str, str | None] = {}
    for case in cases:
        if case.change.kind != "renamed":
            texts |= dict.fromkeys(case.change.departing)
            texts |= {note.name: note.text for note in case.results}
    return snapshot.with_texts(texts)


def _with_the_least_repeated_held(cases: Sequence[Case], verdicts: list[Verdict]) -> list[Verdict]:
    """They wait and are not dropped, since their conversations will not be read again."""
    learnt = [
        place
        for place, case in enumerate(cases)
        if verdicts[place].outcome == "applied" and (case.change.is_from_history or case.change.errors)
    ]
    learnt.sort(key=lambda place: -from_history.conversations_behind(cases[place]))
    revised = list(verdicts)
    for place in learnt[_MOST_FROM_HISTORY:]:
        reason = f"one dream adds at most {_MOST_FROM_HISTORY} memories from history, the most repeated first"
        revised[place] = replace(verdicts[place], outcome="held", reason=reason)
    return revised


def _with_a_large_clean_up_held(cases: Sequence[Case], verdicts: list[Verdict]) -> list[Verdict]:
    standing = [case for case, verdict in zip(cases, verdicts, strict=True) if verdict.outcome != "refused"]
    going = sum(map(_taken_out, standing))
    total = len(cases[0].snapshot.memories)
    removed = sum(case.change.kind == "removed" for case in standing)
    how_many = promises.large_clean_up(going, cases[0].snapshot)
    # Where every change is reviewed, a few removals are held already, and are easier to answer one by one.
    is_held_anyway = cases[0].context.review == "all" and not how_many
    if cases[0].is_dreamt and 0 < removed == total and not is_held_anyway:
        reason = "the plan would leave the folder empty"
    elif how_many:
        reason = f"the plan {how_many}"
    else:
        return verdicts
    revised = []
    for case, verdict in zip(cases, verdicts, strict=True):
        if verdict.outcome != "refused" and _taken_out(case):
            revised.append(replace(verdict, outcome="held", reason=verdict.reason or reason, clean_up=reason))
        else:
            revised.append(verdict)
    return revised


def _taken_out(case: Case) -> int:
    """Merging memories away, or cutting them down, is no way round the hold on many removals."""
    change = case.change
    if change.kind in {"removed", "merged"}:
        return len(change.departing) - len(case.created)
    if change.kind == "rewritten" and case.is_dreamt:
        return int(archiving.is_cut_down(case.parts[0], case.result_text))
    return 0
