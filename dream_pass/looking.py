"""A request for a plan in which the model may look at the code first, and the evidence that the plan then carries."""

from collections.abc import Callable, Sequence
from functools import partial

from dream_pass.checking import Checking
from dream_pass.plan import Plan
from memory_core.base import limits
from memory_core.base.patterns import regex
from memory_core.base.text import count, size
from memory_core.changes.change import Change
from memory_core.code import clues, look_ups
from memory_core.code.look_ups import Looker
from memory_core.code.proofs import Verifier
from memory_core.folder import literals
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm.prompts import Prompt, block

Ask = Callable[[Prompt, Callable[[Plan], list[str]]], Plan]

# Of a request's limit, this is kept for the model's own replies and for a last complaint.
_ROOM_FOR_REPLIES = 15_000
# So many plain words in a row are a sentence that was copied, and no chance.
_WORDS_COPIED = 8
_PROSE = regex(r"[^\W\d_]+")


def paragraph(checking: Checking, to_check: Sequence[Note]) -> str:
    """With no memory to check it is short, and what a proof is comes only with the first results."""
    if checking.checkout is None:
        return ""
    if not to_check:
        return _text("look")
    changed, lost = clues.since_written(checking.checkout, checking.anchors, to_check)
    blocks = [
        block("check these against the code, the likeliest to be false first", [note.name for note in to_check]),
        block("files changed since these were written, with lines added and removed", changed),
        block("words of theirs that the code had then, and lacks now", lost),
    ]
    return "\n\n".join(filter(None, [_text("look"), _text("check"), _text("proof"), *blocks]))


def _text(name: str) -> str:
    return Prompt.load(__file__, name).fixed.strip()


class Looking:
    def __init__(
        self, checking: Checking, snapshot: Snapshot, progress: Callable[[str], None] = lambda _: None
    ) -> None:
        self._checking = checking
        self._checkout = checking.checkout
        self._verifier = Verifier(checking.checkout, checking.anchors)
        self._snapshot = snapshot
        self._progress = progress
        # What the model has been shown of the repository. None until it has looked.
        self.shown: str | None = None

    def plan(self, prompt: Prompt, ask: Ask) -> Plan:
        looker = None
        if self._checkout:
            looker = Looker(self._checkout, limits.REQUEST_BYTES - size(prompt.text) - _ROOM_FOR_REPLIES)
        faults_of = partial(self._faults, prompt)
        first = plan = ask(prompt, faults_of)
        is_told_to_stop = False
        while plan.look and not is_told_to_stop:
            results = self._results(looker, plan) if looker and not looker.is_spent else []
            is_told_to_stop = looker is None or looker.is_spent
            reply = plan.model_dump_json(include={"look"}, exclude_defaults=True, by_alias=True)
            of_proofs = _text("proof") if results and _text("proof") not in prompt.text else ""
            prompt = prompt.continued(reply, *results, of_proofs, _what_is_left(looker))
            plan = ask(prompt, faults_of)
        return plan.but(declared=plan.declared or first.declared)

    def checked(self, shown: Sequence[Note], plan: Plan) -> set[str]:
        """Which of a request's memories need not be checked again until the code moves."""
        names = {note.name for note in shown}
        # A model that saw no need to look would see none the next time either.
        if self.shown is None:
            return names
        asked = [note.name for note in self._checking.among(shown)]
        # Every request finishes one at least, or the same would be paid for again and again.
        finished = set(asked) - set(plan.unchecked) or set(asked[:1])
        return names - {note.name for note in self._checking.due} | finished

    def _results(self, looker: Looker, plan: Plan) -> list[str]:
        self._progress(f"looking at the code, {count(len(plan.look), 'look-up')} …")
        results = looker.answer(plan.look)
        self.shown = "\n".join([self.shown or "", *(text for _, text in results)])
        return [block(label, text) for label, text in results]

    def weighed(self, change: Change) -> Change:
        """With each proof verified or faulted, and with what it copies from the look-ups."""
        notes = [self._snapshot.memories[name] for name in change.files if name in self._snapshot.memories]
        elsewhere = [note.name for note in notes if change.proof and self._verifier.is_of_another_branch(note)]
        fault = f"{elsewhere[0]} was written on a branch that this one lacks" if elsewhere else None
        proof = tuple(each.with_fault(fault or self._verifier.fault_of(each)) for each in change.proof)
        copied = None if self.shown is None else _copied(change.new_text, self.shown)
        return change.but(proof=proof, copied=copied)

    def _faults(self, prompt: Prompt, plan: Plan) -> list[str]:
        """The model can mend a proof only while the look-ups are still before it."""
        if plan.look or self.shown is None:
            return []
        faults = []
        given, seen = literals.Text(prompt.fixed + prompt.data), literals.Text(self.shown)
        for change in plan.proposal({}).changes:
            faults += [f"{change.label}: {fault}" for fault in map(self._verifier.fault_of, change.proof) if fault]
            learnt = [each for each in literals.found_in(change.new_text) if seen.holds(each) and not given.holds(each)]
            if learnt and not change.proof and change.kind != "index_edited":
                faults.append(f"{change.label}: only the code says {learnt[0]}, so it needs a proof")
        return faults


def _what_is_left(looker: Looker | None) -> str:
    if looker is None:
        return "There is no code to look at. Give your plan now."
    if looker.is_spent:
        return "There are no more look-ups. Give your plan now."
    return (
        f"You have {count(looker.look_ups_left, 'look-up')} and {looker.bytes_left // 1000} KB left, "
        f"in {looker.rounds_left} of {look_ups.ROUNDS} rounds. Look again, or give your plan."
    )


def _copied(text: str, shown: str) -> tuple[str, ...]:
    """The first run of words, in each line, that stands so in the look-ups."""
    theirs = f" {' '.join(_PROSE.findall(shown.casefold()))} "
    found = []
    for line in text.split("\n"):
        words = list(_PROSE.finditer(line))
        for start in range(len(words) - _WORDS_COPIED + 1):
            run = words[start : start + _WORDS_COPIED]
            passage = line[run[0].start() : run[-1].end()]
            if passage.count(" ") >= _WORDS_COPIED - 1 and f" {' '.join(w[0].casefold() for w in run)} " in theirs:
                found.append(passage)
                break
    return tuple(found)
