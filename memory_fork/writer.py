"""Drafting a save and committing it, through the same checks and store as a dream."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from memory_core.base import failures, secrets
from memory_core.base.errors import FolderError
from memory_core.changes import checks
from memory_core.changes.change import Change, Proposal
from memory_core.changes.checks import CheckContext, Verdict
from memory_core.changes.declarations import Declaration, verified
from memory_core.changes.runs import Notice, Run
from memory_core.claude import quotes, transcripts
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm.model import Model
from memory_core.rules import offering
from memory_core.store import queue, seen
from memory_core.store.apply import apply_proposal
from memory_core.store.context import check_context
from memory_core.store.folder import Store
from memory_core.store.queue_file import Exchange
from memory_fork import known
from memory_fork.briefing import Briefing, brief
from memory_fork.exchange import require_still_said, turns_shown
from memory_fork.judge import Lesson
from memory_fork.reply import Save
from memory_fork.since import since

_ROUNDS = 4
_RULE_OFFERED = "a rule that would stop it next time waits in review"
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
    changes: list[Change]


@dataclass(frozen=True)
class _Checked:
    verdicts: list[Verdict]
    # Changes that only a save can know to be wrong, each with the reason.
    objections: list[Notice]
    # Memories that the model must be shown, as they are now, before it may change them.
    unseen: list[str]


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
        offered = offering.offer(self._workspace, reply.rules, run)
        for notice in offered.refused:
            failures.log.warning("Not offering %s: %s", notice.what, notice.why)
        if offered.offers:
            run = run.but(note="; ".join(filter(None, [run.note, _RULE_OFFERED])))
        return Saved(run, why_unsaved, has_offered_rule=bool(offered.offers))

    def _keep(self, declared: Sequence[Declaration]) -> None:
        try:
            snapshot = self._store.read()
            found = verified(declared, snapshot.memories)
            traits = {snapshot.memories[name].digest: own for name, own in found.items()}
            seen.of(self._store.folder).update(lambda stored: stored.declaring(traits, snapshot))
        except (FolderError, OSError) as error:  # The save has landed, and the next dream reads these memories anyway.
            failures.log.warning("What the writer declared was not kept: %s", error)

    def _land(self) -> tuple[Run, str, Save]:
        """Draft until the model has seen each file that it changes, as it is now, and commit.

        Writers draft side by side. One that finds its file changed keeps the others from committing while it
        drafts again, so it cannot be overtaken twice.
        """
        right_of_way = queue.right_of_way(self._workspace.folder)
        snapshot = self._store.read()
        wanted: list[str] = []
        rounds = 0
        with ExitStack() as keeping:
            while True:
                rounds += 1
                draft = self._draft(snapshot, wanted)
                require_still_said(self._exchanges)
                if draft.reply.is_empty:
                    return self._run(), self._why_unsaved([], is_known=False), draft.reply
                with right_of_way:
                    with self._store.locked():
                        before, snapshot = snapshot, self._store.read(snapshot)
                        checked = self._check(draft, snapshot)
                        if not checked.unseen or rounds == _ROUNDS:
                            return *self._commit(draft, checked, snapshot), draft.reply
                    if any(before.text(name) != snapshot.text(name) for name in checked.unseen):
                        keeping.enter_context(right_of_way)
                wanted = list(dict.fromkeys([*checked.unseen, *wanted]))

    def _draft(self, snapshot: Snapshot, wanted: Sequence[str]) -> _Draft:
        later = since(self._store, self._began, is_late=self._is_late)
        briefing = brief(snapshot, self._exchanges, self._lesson, wanted, later, self._by_claude)

        # A reason is kept with its change, and would repeat the conversation.
        why = (
            self._lesson.text
            if all(each.is_kept for each in self._exchanges)
            else "from a conversation that is not kept"
        )

        def drafted(reply: Save) -> _Draft:
            changes = reply.changes(snapshot, why)
            return _Draft(reply, briefing, [change.shown(briefing.seen) for change in changes])

        def faults_of(reply: Save) -> list[str]:
            if reply.is_empty:
                is_owed = self._lesson.kind == "remember" and not later.quotes
                return [_ASKED_OUTRIGHT] if is_owed else []
            checked = self._check(drafted(reply), snapshot)
            if checked.unseen:
                return []
            objections = [f"{notice.what}: {notice.why}" for notice in checked.objections if self._is_a_persons]
            return checks.mendable(checked.verdicts) + objections

        # A fork of this conversation shows the turn only if it is this conversation's latest.
        context = turns_shown(self._exchanges, 8_000, 6_000)
        may_fork = not self._is_late
        return drafted(
            self._model.draft(briefing.prompt, Save, context=context, may_fork=may_fork, faults_of=faults_of)
        )

    def _check(self, draft: _Draft, snapshot: Snapshot) -> _Checked:
        verdicts = []
        objections = []
        for verdict in checks.decide(draft.changes, snapshot, self._context()):
            if verdict.outcome != "refused" and (reason := self._objection(verdict.change, draft.briefing, snapshot)):
                objections.append(Notice(what=verdict.change.label, why=reason))
            else:
                verdicts.append(verdict)
        unseen = [each.change.file for each in verdicts if each.remedy == "show"]
        return _Checked(verdicts, objections, [name for name in unseen if name in snapshot.memories])

    def _objection(self, change: Change, briefing: Briefing, snapshot: Snapshot) -> str | None:
        notes = [Note(change.file, change.content or ""), snapshot.notes.get(change.file)]
        if not self._is_a_persons and any(note and note.is_personal for note in notes):
            # Refused and not held, or a nightly job would fill the inbox.
            return "it speaks for you, and a program wrote the prompt"
        if change.file in briefing.in_part and change.content is not None:
            return f"{change.file} is too long to be written whole, so it can only be edited"
        times = [said.at for quote in change.quotes for said in quotes.sources(quote, self._typed)]
        later = since(self._store, max(times, default=self._began), is_late=self._is_late)
        if later.overwritten_by(change, snapshot):
            return "it would overwrite what was said or written later"
        return None

    def _commit(self, draft: _Draft, checked: _Checked, snapshot: Snapshot) -> tuple[Run, str]:
        standing = [each.change for each in checked.verdicts if each.outcome != "refused"]
        diagnoses = known.diagnose_all(draft.reply.known, standing, snapshot, self._lesson, self._is_a_persons)
        mends = [each.mend.shown(snapshot.notes) for each in diagnoses if each.mend]
        proposal = Proposal(changes=(*(each.change for each in checked.verdicts), *mends))
        context = self._context()
        verdicts = checks.decide(proposal.changes, snapshot, context)
        applied = [each.change for each in verdicts if each.outcome == "applied"]
        run = self._run().but(refused=tuple(checked.objections), note=known.note(diagnoses, applied, self._lesson))
        run = apply_proposal(self._store, proposal, context, run, snapshot)
        if run.id:
            queue.note_saved(self._workspace.folder, run.id, self._exchanges)
        refusals = [notice.why for notice in checked.objections]
        refusals += [each.reason for each in checked.verdicts if each.outcome == "refused"]
        return run, self._why_unsaved(refusals, is_known=bool(standing or diagnoses))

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
