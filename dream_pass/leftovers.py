"""Finishing a plan's corrections: the old value often stands again in a twin sentence, a description or a hook."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from dream_pass.passages import passages_of
from memory_core.base.text import one_line, within
from memory_core.changes import wording
from memory_core.changes.change import Change, Edit
from memory_core.changes.checks.clashes import clash
from memory_core.changes.proof import Proof
from memory_core.folder import literals
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import terms
from memory_core.llm.prompts import Prompt, block
from memory_core.store.seen import Seen

_PLACES_BYTES = 8_000
# A value that more passages have is a word of the project's, and no claim.
_PLACES_OF_A_VALUE = 8
_WORDS_REPLACED = 2
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][a-z]{2,}\b")


@dataclass(frozen=True)
class Leftovers:
    prompt: Prompt
    # The texts as the plan leaves them.
    after: Snapshot
    names: frozenset[str]

    def finished(self, first: Sequence[Change], more: Sequence[Change], snapshot: Snapshot) -> list[Change]:
        """The plan, with each further edit in the change that its file already has, if it has one."""
        changes = list(first)
        proof = tuple(dict.fromkeys(each for change in first for each in change.proof if not each.fault))
        copied = next((() for change in first if change.copied is not None), None)
        for extra in more:
            if extra.kind == "index_edited":
                if not any(clash(extra, each, snapshot) for each in changes):
                    changes.append(_backed_like(extra, proof, copied))
            elif extra.kind == "rewritten" and extra.edits and extra.file in self.names:
                place = next((at for at, each in enumerate(changes) if extra.file in each.files), None)
                if place is None:
                    changes.append(_backed_like(extra.shown(snapshot.notes), proof, copied))
                else:
                    changes[place] = _with_edits(changes[place], extra.edits, snapshot)
        return changes


def of(changes: Sequence[Change], snapshot: Snapshot, seen: Seen, room: int) -> Leftovers | None:
    """None if no old value stands anywhere."""
    corrections = [(edit, change) for change in changes for edit in change.edits if _old_values(edit)]
    if not corrections:
        return None
    after = _after(changes, snapshot)
    notes = [
        note
        for name, note in after.notes.items()
        if not note.is_locked and not seen.is_record(snapshot.notes.get(name, note))
    ]
    new_texts = {edit.new for edit, _ in corrections}
    places: dict[tuple[str, str], None] = {}
    rows = []
    for edit, change in corrections:
        found = [
            each
            for each in _places(edit, change, notes, snapshot)
            if not any(new and new in each[1] for new in new_texts)
        ]
        if found:
            places |= dict.fromkeys(found)
            rows.append(f"{change.file}: “{one_line(edit.old, 200)}” is now “{one_line(edit.new, 200)}”")
    blocks = within(min(room, _PLACES_BYTES), (block(f"passage of {name}", text) for name, text in places))
    if not blocks:
        return None
    prompt = Prompt.load(__file__, "leftovers").then(
        block("corrected", within(_PLACES_BYTES // 2, dict.fromkeys(rows))), *blocks
    )
    return Leftovers(prompt, after, frozenset(name for name, _ in places))


def _old_values(edit: Edit) -> list[str]:
    """What the edit takes out: its literals, and a name or two that it replaces."""
    names = [word for word in _CAPITALISED.findall(f"a {edit.old}") if word.casefold() not in edit.new.casefold()]
    return [*literals.lost(edit.old, edit.new), *(names if len(names) <= _WORDS_REPLACED else ())]


def _places(edit: Edit, change: Change, notes: Sequence[Note], before: Snapshot) -> Iterator[tuple[str, str]]:
    line = next((row for row in (before.text(change.file) or "").split("\n") if edit.old in row), edit.old)
    for value in _old_values(edit):
        subject = terms(line) - terms(value)
        found = [
            (note.name, passage)
            for note in notes
            if value.casefold() in note.text.casefold().replace(",", "")
            for passage in passages_of(
                note.text.replace("\ndescription:", "\n\ndescription:").replace("\nmetadata:", "\n\n")
            )
            if literals.Text(passage).holds(value)
            # A bare number is the same claim only beside the same words.
            and (literals.kind_of(value) != "number" or len(subject & terms(passage)) >= 1 + (note.name != change.file))
        ]
        yield from found if len(found) <= _PLACES_OF_A_VALUE else [each for each in found if each[0] == change.file]


def _after(changes: Sequence[Change], snapshot: Snapshot) -> Snapshot:
    after = snapshot
    for change in changes:
        try:
            texts: Mapping[str, str | None] = dict.fromkeys(change.departing) | wording.results(change, after, "dream")
        except (wording.EditError, KeyError):  # The checks refuse it for that.
            continue
        after = after.with_texts(texts)
    return after


def _backed_like(change: Change, proof: tuple[Proof, ...], copied: tuple[str, ...] | None) -> Change:
    """It repeats a correction, so it rests on the proofs that name what it changes."""
    words = terms("\n".join(f"{edit.old} {edit.new}" for edit in change.edits))
    own = tuple(each for each in proof if words & terms(f"{each.text} {each.gone}"))
    return change.model_copy(update={"proof": own[:3], "copied": copied})


def _with_edits(change: Change, edits: Sequence[Edit], snapshot: Snapshot) -> Change:
    """An edit that does not fit is dropped, so that it cannot spoil the correction that it was to finish."""
    for edit in edits if change.kind in {"rewritten", "merged"} else ():
        try:
            if change.content is not None:
                longer = change.model_copy(update={"content": wording.edited(change.content, edit)})
            else:
                longer = change.model_copy(update={"edits": (*change.edits, edit)})
                wording.results(longer, snapshot, "dream")
        except wording.EditError:
            continue
        change = longer
    return change
