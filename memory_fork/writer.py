"""Drafting a save and committing it, through the same checks and store as a dream."""

from collections.abc import Mapping, Sequence
from typing import Self

from pydantic import model_validator

from memory_core.base.text import size, within
from memory_core.changes import checks
from memory_core.changes.change import Change, Edit, Proposal
from memory_core.changes.checks import CheckContext, Verdict
from memory_core.changes.runs import Run
from memory_core.claude import transcripts
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import Corpus
from memory_core.llm.model import Model
from memory_core.llm.prompts import Prompt, block, catalogue_line, memory_block
from memory_core.llm.replies import Name, Part, Reply
from memory_core.store.apply import apply_proposal
from memory_core.store.context import check_context
from memory_core.store.folder import Store
from memory_core.store.queue import Exchange
from memory_fork.exchange import shown

_CATALOGUE_BYTES = 5_000
_LARGE_CATALOGUE_BYTES = 12_000
_LARGE_FOLDER = 200
_RELEVANT = 3
_RELEVANT_BYTES = 8_000
_ASKED_FOR_BYTES = 88_000
_ROUNDS = 3


class _Written(Part):
    name: Name
    content: str | None = None
    edits: tuple[Edit, ...] = ()
    quote: str = ""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.content is not None and self.edits:
            raise ValueError("give either content or edits")
        return self


class Save(Reply):
    write: tuple[_Written, ...] = ()
    delete: tuple[Name, ...] = ()

    def proposal(self, snapshot: Snapshot, seen: Mapping[str, Note], why: str) -> Proposal:
        changes = [
            Change(
                kind="added" if item.content is not None and item.name not in snapshot.notes else "rewritten",
                file=item.name,
                content=item.content,
                edits=item.edits,
                quotes=(item.quote,) if item.quote else (),
                why=why,
            )
            for item in self.write
        ]
        changes += [Change(kind="removed", file=name, why=why) for name in dict.fromkeys(self.delete)]
        return Proposal(changes=tuple(change.shown(seen) for change in changes))


class Writer:
    def __init__(self, workspace: Workspace, model: Model, exchanges: Sequence[Exchange], lesson: str) -> None:
        self._workspace, self._model, self._exchanges, self._lesson = workspace, model, exchanges, lesson
        self._store = Store.of(workspace)
        earlier = transcripts.typed_in([workspace.transcript] if workspace.transcript else [])
        self._said = [*earlier, *(said for exchange in exchanges for said in exchange.said)]

    @property
    def _check_context(self) -> CheckContext:
        return check_context(
            self._workspace,
            "save",
            self._said,
            is_asked_for=any(exchange.is_request for exchange in self._exchanges),
            has_read_outside=any(exchange.has_read_outside for exchange in self._exchanges),
            is_asked_to_forget=any(exchange.asks_to_forget for exchange in self._exchanges),
        )

    def save(self) -> Run:
        """If the model changes a file that it has not seen as it is now, it is shown that and asked again."""
        snapshot = self._store.read()
        corpus = Corpus((name, f"{name} {note.description} {note.body}") for name, note in snapshot.memories.items())
        ranked = corpus.search("\n".join([self._lesson, *(exchange.typed[:2_000] for exchange in self._exchanges)]))
        wanted: list[str] = []
        rounds = 0
        while True:
            rounds += 1
            proposal = self._draft(snapshot, ranked, wanted)
            run = Run(kind="save", session=self._workspace.session, tokens=self._model.tokens)
            if not proposal.changes:
                return run
            with self._store.locked():
                snapshot = self._store.read(snapshot)
                unseen = _unseen(checks.decide(proposal.changes, snapshot, self._check_context), snapshot)
                if not unseen or rounds == _ROUNDS:
                    return apply_proposal(self._store, proposal, self._check_context, run, snapshot)
            wanted = list(dict.fromkeys([*unseen, *wanted]))

    def _draft(self, snapshot: Snapshot, ranked: Sequence[str], wanted: Sequence[str]) -> Proposal:
        memories = snapshot.memories
        relevant = _fitting(ranked[:_RELEVANT], memories, _RELEVANT_BYTES)
        seen = _fitting(list(dict.fromkeys([*wanted, *relevant])), memories, _ASKED_FOR_BYTES)
        others = (
            memories[name] for name in dict.fromkeys([*ranked, *memories]) if name in memories and name not in seen
        )
        budget = _LARGE_CATALOGUE_BYTES if len(memories) > _LARGE_FOLDER else _CATALOGUE_BYTES
        is_own = all(said.session == self._workspace.session for each in self._exchanges for said in each.said)
        prompt = Prompt.load(__file__, "writer").then(
            block("other memories, not shown in full", sorted(within(budget, map(catalogue_line, others)))),
            *map(memory_block, seen.values()),
            shown(self._exchanges, 2_000, 0),
            block("what seemed worth saving", self._lesson),
            f"Today is {self._workspace.today:%A %Y-%m-%d}.",
        )

        def faults_of(save: Save) -> list[str]:
            verdicts = checks.decide(save.proposal(snapshot, seen, "").changes, snapshot, self._check_context)
            return [] if _unseen(verdicts, snapshot) else checks.mendable(verdicts)

        context = shown(self._exchanges, 8_000, 6_000)
        save = self._model.draft(prompt, Save, context=context, may_fork=is_own, faults_of=faults_of)
        return save.proposal(snapshot, seen, self._lesson)


def _unseen(verdicts: Sequence[Verdict], snapshot: Snapshot) -> list[str]:
    return [each.change.file for each in verdicts if each.remedy == "show" and each.change.file in snapshot.memories]


def _fitting(names: Sequence[str], memories: Mapping[str, Note], budget: int) -> dict[str, Note]:
    taken = {}
    for name in names:
        if name in memories and (cost := size(memory_block(memories[name]))) <= budget:
            taken[name] = memories[name]
            budget -= cost
    return taken
