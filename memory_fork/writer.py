"""Drafting a save and committing it, through the same checks and store as a dream."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from memory_core.base import log, secrets
from memory_core.base.errors import FolderError, ModelError
from memory_core.changes import checks
from memory_core.changes.change import Change, Proposal
from memory_core.changes.checks import CheckContext
from memory_core.changes.declarations import Declaration, verified
from memory_core.changes.runs import Run
from memory_core.claude import quotes, transcripts
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Snapshot
from memory_core.llm import about_rules
from memory_core.llm.model import Model
from memory_core.llm.prompts import Prompt
from memory_core.rules import offering
from memory_core.store.apply import Rehearsal, apply_rehearsed, rehearse
from memory_core.store.context import check_context
from memory_core.store.folder import Store
from memory_core.store.local import seen
from memory_core.store.waiting import queue
from memory_core.store.waiting.queue_file import Exchange
from memory_fork import known, repeats
from memory_fork.briefing import Briefing, brief
from memory_fork.exchange import require_still_said, turns_shown
from memory_fork.judge import Lesson
from memory_fork.reply import Save
from memory_fork.since import since

_ROUNDS = 4
_ASKED_OUTRIGHT = 'The user asked for this outright. Do it, or name under "known" the memory that says it already.'


@dataclass(frozen=True)
class Saved:
    run: Run
    # Why the lesson is not in memory, if it is neither there nor held.
    why_unsaved: str
    has_offered_rule: bool = False


@dataclass(frozen=True)
class _Draft:
    reply: Save
    briefing: Briefing
    # The folder as the model was shown it.
    snapshot: Snapshot
    # False once the model has had its one chance.
    may_be_mended: bool = True


class _SentBackError(Exception):
    """Nothing was written, since the model can do better: once it is shown these memories, or told these faults."""

    def __init__(self, unseen: Sequence[str] = (), faults: Sequence[str] = ()) -> None:
        super().__init__()
        self.unseen = unseen
        self.faults = faults


class Writer:
    def __init__(
        self, workspace: Workspace, model: Model, exchanges: Sequence[Exchange], lesson: Lesson, by_claude: str
    ) -> None:
        self._workspace = workspace
        self._model = model
        self._exchanges = exchanges
        self._lesson = lesson
        self._by_claude = by_claude
        self._store = Store.of(workspace)
        self._is_a_persons = any(each.is_a_persons for each in exchanges)
        self._is_late = any(each.is_late for each in exchanges)
        # A fork of this conversation shows the turn only if it is this conversation's latest.
        self._may_fork = not self._is_late
        self._turns = turns_shown(exchanges, 8_000, 6_000)
        self._began = min(each.at for each in exchanges)
        self._typed = [said for each in exchanges if each.is_a_persons for said in each.said]
        # What was typed since is another turn's, and must not lend its later time to this one.
        earlier = transcripts.typed_in([workspace.transcript] if workspace.transcript else [])
        self._said = [*(said for said in earlier if said.at <= self._began), *self._typed]

    def save(self) -> Saved:
        run, why_unsaved, reply = self._land()
        if reply.declared:
            self._keep(reply.declared)
        if not (reply.rules and self._is_a_persons):
            return Saved(run, why_unsaved)
        # After the commit, so that the memory does not wait for it.
        rules = about_rules.after_second_look(
            reply.rules, self._workspace, self._model, Prompt.load(__file__, "writer")
        )
        offered = offering.offer(self._workspace, rules, run)
        for notice in offered.refused:
            log.warning(f"Not offering {notice.what}: {notice.why}")
        return Saved(run, why_unsaved, has_offered_rule=bool(offered.offers))

    def _keep(self, declared: Sequence[Declaration]) -> None:
        try:
            snapshot = self._store.read()
            found = verified(declared, snapshot.memories)
            traits = {snapshot.memories[name].digest: own for name, own in found.items()}
            seen.of(self._store.folder).update(lambda stored: stored.declaring(traits, snapshot))
        except (FolderError, OSError) as error:  # The save has landed, and the next dream reads these memories anyway.
            log.warning(f"What the writer declared was not kept: {error}")

    def _land(self) -> tuple[Run, str, Save]:
        """Each draft goes to the store once, and either lands or is sent back.

        Writers draft side by side. One that finds its file changed keeps the others from committing while it
        drafts again, so it cannot be overtaken twice.
        """
        right_of_way = queue.right_of_way(self._workspace.folder)
        wanted: list[str] = []
        draft = self._draft(self._store.read(), wanted)
        rounds = 1
        with ExitStack() as keeping:
            while True:
                require_still_said(self._exchanges)
                with right_of_way:
                    try:
                        return *self._commit(draft, may_show=rounds < _ROUNDS), draft.reply
                    except _SentBackError as sent_back:
                        unseen, faults = sent_back.unseen, sent_back.faults
                    snapshot = self._store.read(draft.snapshot)
                    if any(draft.snapshot.text(name) != snapshot.text(name) for name in unseen):
                        keeping.enter_context(right_of_way)
                if unseen:
                    rounds += 1
                    wanted = list(dict.fromkeys([*unseen, *wanted]))
                    draft = self._draft(snapshot, wanted)
                else:
                    draft = self._mended(draft, faults)

    def _draft(self, snapshot: Snapshot, wanted: Sequence[str]) -> _Draft:
        later = since(self._store, self._began, is_late=self._is_late)
        briefing = brief(snapshot, self._exchanges, self._lesson, wanted, later, self._by_claude)
        rules = about_rules.shown(about_rules.switched_on(self._workspace), briefing.seen)
        briefing = replace(briefing, prompt=briefing.prompt.then(*rules))
        reply = self._model.draft(briefing.prompt, Save, context=self._turns, may_fork=self._may_fork)
        draft = _Draft(reply, briefing, snapshot)
        if reply.is_empty and self._lesson.kind == "remember" and not later.quotes:
            return self._mended(draft, [_ASKED_OUTRIGHT])
        return draft

    def _mended(self, draft: _Draft, faults: Sequence[str]) -> _Draft:
        reply = draft.reply
        try:
            reply = self._model.mend(draft.briefing.prompt, Save, faults, context=self._turns, may_fork=self._may_fork)
        except ModelError as error:
            log.warning(f"The writer did not mend its draft, so the first one stands: {error}")
        return replace(draft, reply=reply, may_be_mended=False)

    def _commit(self, draft: _Draft, *, may_show: bool) -> tuple[Run, str]:
        if draft.reply.is_empty:
            return self._run(), self._why_unsaved([], is_known=False)
        # A reason is kept with its change, and would repeat the conversation.
        is_kept = all(each.is_kept for each in self._exchanges)
        why = self._lesson.text if is_kept else "from a conversation that is not kept"
        changes = [each.shown(draft.briefing.seen) for each in draft.reply.changes(draft.snapshot, why)]
        changes = repeats.weighed(changes, self._exchanges, self._workspace)
        why_unsaved = ""

        def rehearsed(snapshot: Snapshot) -> Rehearsal:
            nonlocal why_unsaved
            rehearsal = rehearse(snapshot, Proposal(changes=tuple(changes)), context, self._run())
            wanting = [each.change.file for each in rehearsal.verdicts if each.remedy == "show"]
            if may_show and (unseen := [name for name in wanting if name in snapshot.memories]):
                raise _SentBackError(unseen=unseen)
            if draft.may_be_mended and (faults := checks.mendable(rehearsal.verdicts)):
                raise _SentBackError(faults=faults)

            standing = [each.change for each in rehearsal.verdicts if each.outcome != "refused"]
            refusals = [each.reason for each in rehearsal.verdicts if each.outcome == "refused"]
            diagnoses = known.diagnose_all(draft.reply.known, standing, snapshot, self._lesson, self._is_a_persons)
            why_unsaved = self._why_unsaved(refusals, is_known=bool(standing or diagnoses))
            # A memory that the index does not reach needs an entry too, which joins the proposal.
            if entries := [each.mend.shown(snapshot.notes) for each in diagnoses if each.mend]:
                rehearsal = rehearse(snapshot, Proposal(changes=(*changes, *entries)), context, self._run())
            applied = [each.change for each in rehearsal.verdicts if each.outcome == "applied"]
            run = rehearsal.draft.run.but(note=known.note(diagnoses, applied, self._lesson))
            return replace(rehearsal, draft=replace(rehearsal.draft, run=run))

        with self._store.locked():
            context = replace(self._context(), shown_in_part=draft.briefing.in_part, is_overtaken=self._is_overtaken)
            run = apply_rehearsed(self._store, rehearsed, context, draft.snapshot)
            if run.id:
                queue.note_saved(self._workspace.folder, run.id, self._exchanges)
        return run, why_unsaved

    def _is_overtaken(self, change: Change, snapshot: Snapshot) -> bool:
        times = [said.at for quote in change.quotes for said in quotes.sources(quote, self._typed)]
        later = since(self._store, max(times, default=self._began), is_late=self._is_late)
        return later.overwritten_by(change, snapshot)

    def _why_unsaved(self, refusals: Sequence[str], *, is_known: bool) -> str:
        if refusals and any(secrets.MASK in said.text for said in self._typed):
            return ""  # The words are a secret, which may not be saved from review either.
        if refusals:
            return f"its change was refused: {refusals[0]}"
        if is_known:
            return ""
        if not self._lesson.is_to_forget:
            # What Claude wrote in the turn may be about something else, so it counts only if the writer names it.
            return "the writer saved nothing of it"
        if self._by_claude:
            return ""
        return "the writer found nothing in memory to remove"

    def _run(self) -> Run:
        return Run(kind="save", session=self._workspace.session, tokens=self._model.tokens, models=self._model.by_model)

    def _context(self) -> CheckContext:
        return check_context(
            self._workspace,
            "save",
            self._said,
            is_asked_for=self._lesson.is_asked_for,
            has_read_outside=any(each.has_read_outside for each in self._exchanges),
            is_asked_to_forget=self._lesson.is_to_forget,
            is_attended=self._is_a_persons,
        )
