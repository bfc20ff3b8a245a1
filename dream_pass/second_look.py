"""One chance to mend the changes that the checks found fault with. Only their own files are sent again."""

from collections.abc import Sequence
from typing import NamedTuple

from dream_pass.briefing import Briefing
from memory_core.base.text import clip, size
from memory_core.changes import checks
from memory_core.changes.change import Change
from memory_core.changes.checks import CheckContext, Verdict
from memory_core.changes.checks.clashes import clash
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm.prompts import Prompt, block

_INDEX_BYTES = 3_000
_FAULT_BYTES = 1_500


class SecondLook(NamedTuple):
    prompt: Prompt
    sound: Sequence[Change]
    faulty: Sequence[Change]
    shown: dict[str, Note]

    def mended(self, second: Sequence[Change], snapshot: Snapshot) -> tuple[Change, ...]:
        """The first plan, with each faulty change replaced if the second has another for its files."""
        in_question = {name for change in self.faulty for name in change.files}
        new = []
        for change in second:
            is_in_the_way = any(clash(change, each, snapshot) for each in self.sound)
            if not in_question.isdisjoint(change.files) and not is_in_the_way:
                new.append(self._with_its_evidence(change))
        replaced = {name for change in new for name in change.files}
        unmended = [change for change in self.faulty if replaced.isdisjoint(change.files)]
        return (*self.sound, *new, *unmended)

    def _with_its_evidence(self, change: Change) -> Change:
        """The model no longer has the look-ups before it, so what it took from them is as it was."""
        first = next(each for each in self.faulty if not set(each.files).isdisjoint(change.files))
        copied = first.copied and tuple(words for words in first.copied if words in change.new_text)
        return change.but(proof=first.proof, copied=copied)


def prepare(briefing: Briefing, changes: Sequence[Change], context: CheckContext, limit: int) -> SecondLook | None:
    """For as many of the faulty changes as fit. None if there is nothing that the model could mend."""
    verdicts = checks.decide(changes, briefing.snapshot, context)
    look = None
    taken: list[Verdict] = []
    for verdict in verdicts:
        if _can_be_mended(verdict, briefing.snapshot):
            larger = _second_look(briefing, verdicts, [*taken, verdict])
            if size(larger.prompt.text) <= limit:
                look = larger
                taken.append(verdict)
    return look


def _can_be_mended(verdict: Verdict, snapshot: Snapshot) -> bool:
    if verdict.remedy == "show":
        return not snapshot.memories.keys().isdisjoint(verdict.change.files)
    return verdict.remedy == "mend"


def _second_look(briefing: Briefing, everything: Sequence[Verdict], verdicts: Sequence[Verdict]) -> SecondLook:
    memories = briefing.snapshot.memories
    faulty = [verdict.change for verdict in verdicts]
    shown = {name: memories[name] for change in faulty for name in change.files if name in memories}
    index_edits = [edit.old for change in faulty if change.kind == "index_edited" for edit in change.edits]
    prompt = briefing.with_memories("These are the memories in question, oldest first.", shown.values()).then(
        briefing.index_lines(shown, "\n".join(index_edits), _INDEX_BYTES),
        *(block(f"proposed: {verdict.change.label}", _described(verdict)) for verdict in verdicts),
        Prompt.load(__file__, "second_look").fixed.strip(),
        f"Today is {briefing.workspace.today}.",
    )
    return SecondLook(prompt, [each.change for each in everything if each.change not in faulty], faulty, shown)


def _described(verdict: Verdict) -> list[str]:
    change = verdict.change
    rows = [f"FAULT: {clip(verdict.reason, _FAULT_BYTES)}", f"why: {change.why}"]
    if change.dropped:
        rows.append(f"dropped: {', '.join(change.dropped)}")
    if change.quotes:
        rows.append(f"quotes: {' | '.join(change.quotes)}")
    if change.title or change.hook:
        rows.append(f"index entry: {change.title} — {change.hook}")
    for edit in change.edits:
        rows += [f"old: {edit.old}", f"new: {edit.new}"]
    if change.content is not None:
        rows += ["content:", change.content]
    for piece in change.pieces:
        rows += [f"content of {piece.file}:", piece.content]
    return rows
