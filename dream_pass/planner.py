"""The part of a dream that talks to the model: what to show it, and what it proposes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dream_pass import survey
from dream_pass.briefing import Briefing
from dream_pass.evidence import Evidence
from dream_pass.plan import Plan
from dream_pass.survey import Survey
from memory_core.base.errors import ModelError
from memory_core.base.text import count, digest, size
from memory_core.base.values import now
from memory_core.changes import checks
from memory_core.changes.change import Proposal
from memory_core.changes.checks import CheckContext
from memory_core.changes.runs import Notice, Run
from memory_core.claude.quotes import Said
from memory_core.claude.stale import stale
from memory_core.claude.workspace import Workspace
from memory_core.folder import findings
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import Corpus
from memory_core.llm.model import Model
from memory_core.store import seen
from memory_core.store.context import check_context
from memory_core.store.folder import Store

_LOOK_ALIKE = 0.3
_PAIRS_READ = 6
_STALE_READ = 6
_BYTES_PER_TOKEN = 3.5
_BRIEFING_BYTES = 14_000


@dataclass(frozen=True)
class Request:
    is_preview: bool = False
    is_deep: bool = False
    # This conversation's messages, which its transcript may not hold yet.
    said: Sequence[Said] = ()
    # What to show of the conversation when it cannot be forked.
    context: str = ""
    progress: Callable[[str], None] = lambda _: None


class Planner:
    def __init__(self, workspace: Workspace, store: Store, snapshot: Snapshot, model: Model, request: Request) -> None:
        self._workspace, self._store, self._snapshot = workspace, store, snapshot
        self._model, self._request = model, request
        self._seen = seen.of(workspace.folder).load()
        self._vetoes = store.vetoes.load()
        self.unread: list[Notice] = []

        memories = snapshot.memories
        self._is_whole = request.is_deep or survey.is_small(snapshot)
        self._parts = [] if self._is_whole else survey.parts(self._seen.by_need(memories.values()))
        self._scope = memories if self._is_whole else {note.name: note for part in self._parts for note in part}
        pairs = Corpus((name, note.description + note.body) for name, note in memories.items()).pairs(
            self._scope, _LOOK_ALIKE
        )
        outdated = stale(self._scope.values(), snapshot, workspace)
        # What code suspects, by a key that changes when the files do.
        self._hints: dict[str, Sequence[str]] = {_pair_key(pair, snapshot): pair for pair in pairs}
        self._hints |= {finding.key(snapshot): [finding.file] for finding in outdated}
        waiting = [item.subject.label for item in store.inbox.load().items]
        self._briefing = Briefing(
            workspace,
            snapshot,
            Evidence(workspace, self._vetoes, request.said),
            [*outdated, *findings.structural(snapshot)],
            pairs,
            [*waiting, *reversed(self._vetoes.declined.values())],
        )
        self._suspects = {name for pair in pairs for name in pair}
        self._examined: set[str] = set()

    def propose(self) -> Proposal:
        return self._read_everything() if self._is_whole else self._read_what_matters()

    def _read_everything(self) -> Proposal:
        memories = self._snapshot.memories
        self.unread += [
            Notice(what=f"read {name}", why="it is too large for one request")
            for name, note in memories.items()
            if not survey.is_readable(note)
        ]
        batches = list(survey.batches([*self._briefing.pairs, *([name] for name in memories)], self._snapshot))
        cost = _cost(batches) if self._request.is_deep else ""
        if cost:
            self._request.progress(f"will read {cost}")
        proposal = Proposal()
        for number, batch in enumerate(batches, 1):
            self._request.progress(f"reading part {number} of {len(batches)} ({cost})" if cost else "dreaming …")
            try:
                # Each fork would carry the whole conversation again.
                proposal += self._plan(batch, may_fork=len(batches) == 1)
            except ModelError as error:
                if number == 1:
                    raise
                self.unread.append(Notice(what=f"read parts {number} to {len(batches)}", why=str(error)))
                break
        return proposal

    def _read_what_matters(self) -> Proposal:
        groups: list[Sequence[str]] = []
        searches: list[str] = []
        for part in self._parts:
            self._request.progress(f"surveying {count(len(self._scope), 'memory', 'memories')} …")
            asked = self._model.draft(self._briefing.for_survey(part), Survey, context=self._request.context)
            groups += asked.groups
            searches += asked.search
        self._suspects.update(name for group in groups if len(group) > 1 for name in group)
        snapshot = self._snapshot
        fresh = [files for key, files in self._hints.items() if key not in self._seen.left]
        groups += [files for files in fresh if len(files) > 1][:_PAIRS_READ]
        groups += [files for files in fresh if len(files) == 1][:_STALE_READ]
        notes = next(survey.batches([*groups, *survey.hits(searches, snapshot)], snapshot))
        if not (notes or self._briefing.findings or self._briefing.evidence.recent):
            return Proposal()
        self._request.progress(f"reading {count(len(notes), 'memory', 'memories')} …")
        return self._plan(notes, may_fork=True)

    def _plan(self, notes: Sequence[Note], *, may_fork: bool) -> Proposal:
        shown = {note.name: note for note in sorted(notes, key=lambda note: note.name)}

        def faults_of(plan: Plan) -> list[str]:
            verdicts = checks.decide(plan.proposal(shown).changes, self._snapshot, self.context())
            return checks.mendable(verdicts)

        prompt = self._briefing.for_plan(list(shown.values()), self._suspects)
        plan = self._model.draft(prompt, Plan, context=self._request.context, may_fork=may_fork, faults_of=faults_of)
        self._examined.update(shown)
        return plan.proposal(shown)

    def context(self) -> CheckContext:
        return check_context(self._workspace, "dream", self._briefing.evidence.said)

    def remember(self, run: Run) -> None:
        """Note what was seen and left. A file that someone else saved meanwhile has not been seen."""
        before = self._snapshot
        texts = self._store.history.texts(run) if run.files else {}
        after = before.with_texts({name: new for name, (_, new) in texts.items()})
        # A hint about files that this dream did not read is still owed a look.
        hints = {
            key: files
            for key, files in self._hints.items()
            if key in self._seen.left or self._examined.issuperset(files)
        }
        left = {finding.key(after) for finding in findings.structural(after)} | hints.keys()
        covered = self._seen.covering({*self._scope, *(changed.file for changed in run.files)}, after)
        examined = self._examined | {changed.file for changed in run.files if not changed.is_upkeep}
        read = self._seen.read | {name: note.digest for name, note in after.memories.items() if name in examined}
        updated = seen.Seen(
            digest=after.digest, left=frozenset(left), covered=covered, read=read, dreamt_at=now(), dreamer=run.session
        )
        seen.of(before.folder).update(lambda _: updated)


def _cost(batches: Sequence[Sequence[Note]]) -> str:
    notes = [note for batch in batches for note in batch]
    tokens = (sum(size(note.text) for note in notes) + _BRIEFING_BYTES * len(batches)) / _BYTES_PER_TOKEN
    what = f"{count(len(notes), 'memory', 'memories')} in {count(len(batches), 'request')}"
    return f"{what}, about {round(tokens, -3):,.0f} tokens"


def _pair_key(pair: tuple[str, str], snapshot: Snapshot) -> str:
    return digest("".join(snapshot.notes[name].digest for name in pair))
