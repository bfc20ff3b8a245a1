"""The part of a dream that talks to the model: its requests, and what it proposes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from dream_pass import budget, leftovers, looking, second_look, subject
from dream_pass.agenda import Agenda
from dream_pass.briefing import Briefing, Part, about_rivals
from dream_pass.evidence import Evidence
from dream_pass.looking import Looking
from dream_pass.plan import News, Plan
from dream_pass.related import Related
from dream_pass.survey import Survey
from memory_core.actions import rival_preferences
from memory_core.base import log
from memory_core.base.errors import CutOffError, ModelError, ThrottledError, TooLargeError
from memory_core.base.text import count, digest, one_line, size
from memory_core.changes.change import Change, Conflict, Proposal
from memory_core.changes.checks import CheckContext
from memory_core.changes.checks.clashes import clash
from memory_core.changes.declarations import Declaration
from memory_core.changes.runs import Notice
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.folder import literals
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm.model import Model
from memory_core.llm.prompts import Prompt, block
from memory_core.rules import offering
from memory_core.rules.proposed import Malformed, Proposed
from memory_core.store.context import check_context
from memory_core.store.folder import Store
from memory_core.store.local import seen

# A fork runs on the conversation's model, so a larger prompt costs more there than the cache saves.
_WORTH_A_FORK = 40_000

# "if cheap" is for a conversation that is in the API's cache. It is forked only if it has something new to show.
Forking = Literal["never", "if cheap", "always"]


@dataclass(frozen=True)
class Request:
    is_preview: bool = False
    is_deep: bool = False
    # Only a dream that the user starts pays for the project's history.
    reads_history: bool = False
    # A dream on one subject reads the memories that bear on these words, or these files, and not all that is due.
    about: str = ""
    files: Sequence[str] = ()
    # The latest messages, which the transcripts may not hold yet.
    said: Sequence[Said] = ()
    # What to show of the conversation when it is not forked.
    context: str = ""
    fork: Forking = "never"
    progress: Callable[[str], None] = lambda _: None

    @property
    def has_subject(self) -> bool:
        return bool(self.about or self.files)


class Planner:
    def __init__(self, workspace: Workspace, store: Store, snapshot: Snapshot, model: Model, request: Request) -> None:
        self._workspace = workspace
        self._snapshot = snapshot
        self._model = model
        self._request = request
        self.seen = seen.of(workspace.folder).load()
        related = Related(snapshot)
        on_the_subject = subject.memories(snapshot, request.about, request.files)
        self.agenda = Agenda(workspace, snapshot, self.seen, related, request.is_deep, on_the_subject)
        evidence = Evidence(workspace, store.vetoes.load(), request.said)
        settled = _already_put_to_the_user(workspace, store)
        self._briefing = Briefing(workspace, snapshot, self.seen, related, evidence, self.agenda.findings, settled)
        self._bytes_sent = size(request.context)
        # The memories that the model has read in full, and why others that it should have read were not.
        self.read: set[str] = set()
        self.unread: list[Notice] = []
        # Those that it has had its chance to check against the code.
        self.checked: set[str] = set()
        self.rules: list[Proposed | Malformed] = []
        self.declared: list[Declaration] = []
        # Asked until a dream has answered it for the promoted preferences as they now stand.
        self._promoted = rival_preferences.promoted(workspace)
        self._about_rivals = ""
        if len(self._promoted) > 1:
            question = about_rivals([item.words for item in self._promoted])
            if request.is_deep or digest(question) != self.seen.preferences:
                self._about_rivals = question
        self.has_found_rivals = False

    def context(self, tried_on: Snapshot | None = None) -> CheckContext:
        return check_context(self._workspace, "dream", self._briefing.evidence.said, tried_on=tried_on)

    def propose(self) -> Proposal:
        agenda = self.agenda
        if self._request.is_deep:
            self._request.progress(f"will read {agenda.cost_of_everything}")
            for name, note in self._snapshot.memories.items():
                if not budget.is_readable(note):
                    self.unread.append(Notice(what=f"read {name}", why="it is too large for one request"))
        if agenda.due or agenda.holds_everything(agenda.limit):
            return self._read_in_parts()
        if self._briefing.news or self._request.context:
            return self._read_in_parts(self._surveyed())
        if agenda.new_findings or self._about_rivals:
            return self._read_in_parts()
        return Proposal()

    def _surveyed(self) -> list[Note]:
        self._request.progress("looking for what your words bear on …")
        prompt = self._briefing.for_survey()
        self._bytes_sent += size(prompt.text)
        survey = self._model.draft(prompt, Survey, context=self._request.context, may_fork=self._may_fork(prompt))
        return survey.memories(self._snapshot)

    def _read_in_parts(self, asked_for: Sequence[Note] = ()) -> Proposal:
        """One part, unless the dream is deep or the model refuses the size or runs out of room for its reply."""
        proposal = Proposal()
        waiting = self.agenda.due
        limit = self.agenda.limit
        number = 1
        while True:
            part = self.agenda.part(waiting, limit, asked_for)
            prompt, glimpsed = self._briefing.for_plan(part, self._about_rivals, self._told_besides(part))
            self._request.progress(self._progress(part, number, len(waiting)))
            written = self._model.tokens.output
            try:
                proposal = self._joined(proposal, self._plan(part, prompt, glimpsed))
            except ModelError as error:
                # A reply that began and came to nothing was paid for, and was most likely too long.
                if self._model.tokens.output > written and not isinstance(error, ThrottledError):
                    self._send_no_more_than(size(prompt.text) // 2)
                if smaller := _smaller(part, prompt, type(error)):
                    limit = smaller
                    continue
                if number == 1:
                    raise
                self.unread.append(Notice(what=f"read {_memories(len(waiting))} more", why=str(error)))
                return proposal
            if limit < self.agenda.limit:
                self._send_no_more_than(limit)
            number += 1
            unread = [note for note in waiting if note.name not in self.read]
            is_stuck = len(unread) == len(waiting)
            waiting = unread
            if not waiting or is_stuck or not self._may_go_on(limit):
                return proposal

    def _send_no_more_than(self, limit: int) -> None:
        """For later dreams, until nothing is due."""
        if limit >= budget.SMALLEST_REQUEST and not self._request.is_preview:
            self.seen = self.seen.but(request_limit=limit)
            seen.of(self._workspace.folder).set(request_limit=limit)

    def _may_go_on(self, limit: int) -> bool:
        if self._request.is_deep:
            return True
        was_cut_up = limit < self.agenda.limit
        return was_cut_up and self._bytes_sent + limit <= budget.DREAM_BYTES

    def _progress(self, part: Part, number: int, waiting: int) -> str:
        if self._request.is_deep:
            return f"reading part {number}, with {_memories(waiting)} to go …"
        if len(part.notes) == len(self._snapshot.memories):
            return "dreaming …"
        return f"reading {_memories(len(part.notes))} …"

    def _told_besides(self, part: Part) -> str:
        told = [self._about_the_code(part), *subject.paragraphs(self._request.about, part.notes)]
        return "\n\n".join(filter(None, told))

    def _about_the_code(self, part: Part) -> str:
        checking = self.agenda.checking
        expired = block("past their last day", [note.name for note in part.notes if note.name in self.agenda.expired])
        about_expired = expired and f"{expired}\n{Prompt.load(__file__, 'expired').fixed.strip()}"
        return "\n\n".join(filter(None, [looking.paragraph(checking, checking.among(part.notes)), about_expired]))

    def _plan(self, part: Part, prompt: Prompt, glimpsed: Sequence[Note]) -> Proposal:
        is_only_request = not self._request.is_deep or len(part.notes) == len(self.agenda.due)
        # Each fork of a deep dream would carry the whole conversation again.
        may_fork = is_only_request and self._may_fork(prompt)
        can_halve = _smaller(part, prompt, CutOffError) is not None
        to_check = self.agenda.checking.among(part.notes)

        def ask(asked: Prompt, faults_of: Callable[[Plan], list[str]]) -> Plan:
            context = self._request.context
            return self._model.draft(
                asked, Plan, context=context, may_fork=may_fork, can_ask_for_less=can_halve, faults_of=faults_of
            )

        code = Looking(self.agenda.checking, self._snapshot, self._request.progress)
        plan = code.plan(prompt._replace(is_cached=bool(to_check)), ask)
        self._bytes_sent += size(prompt.text)
        self.checked |= code.checked(part.notes, plan)
        self.rules += plan.rules
        self.declared += plan.declared
        if self._about_rivals and self._about_rivals in prompt.data:
            self._note_rivals(plan)
        shown = {note.name: note for note in part.notes}
        self.read.update(shown)

        proposal = plan.proposal(shown)
        in_passages = {note.name: note for note in glimpsed}
        changes = []
        for change in proposal.changes:
            if not part.may_edit_passages and not in_passages.keys().isdisjoint(change.files):
                continue
            # An edit replaces only text that the model has quoted, so it need not have seen the rest.
            if change.kind == "rewritten" and change.edits and change.file in in_passages:
                changes.append(change.shown(in_passages))
            else:
                changes.append(change)
        mended = self._mended([code.weighed(change) for change in changes], part, may_fork)
        told = literals.Text(prompt.data)
        news = [each for each in plan.outdates if each.now.strip() and told.holds(each.now)]
        return Proposal(changes=self._finished(mended, news, part), conflicts=proposal.conflicts)

    def _finished(self, changes: tuple[Change, ...], news: Sequence[News], part: Part) -> tuple[Change, ...]:
        left = leftovers.of(changes, self._snapshot, self.seen, part.limit, self._briefing.outdated_by(news, part))
        if left is None:
            return changes
        self._request.progress("looking for the old values elsewhere …")
        self._bytes_sent += size(left.prompt.text)
        try:
            plan = self._model.draft(left.prompt, Plan, may_fork=False)
        except ModelError as error:
            log.warning(f"The corrections stand as they were first proposed: {error}")
            return changes
        return tuple(left.finished(changes, plan.proposal({}).changes, self._snapshot))

    def _note_rivals(self, plan: Plan) -> None:
        pairs = rival_preferences.unanswered(self._workspace, rival_preferences.verified(plan.rivals, self._promoted))
        self.seen = self.seen.but(preferences=digest(self._about_rivals), rivals=tuple(pairs))
        self.has_found_rivals = bool(pairs)
        self._about_rivals = ""

    def _mended(self, changes: Sequence[Change], part: Part, may_fork: bool) -> tuple[Change, ...]:
        limit = budget.DREAM_BYTES - self._bytes_sent
        if self._request.is_deep:
            limit = part.limit
        look = second_look.prepare(self._briefing, changes, self.context(self._briefing.snapshot), limit)
        if look is None:
            return tuple(changes)
        self._request.progress(f"taking a second look at {count(len(look.faulty), 'change')} …")
        self._bytes_sent += size(look.prompt.text)
        try:
            plan = self._model.draft(look.prompt, Plan, may_fork=may_fork and self._request.fork == "always")
        except ModelError as error:
            log.warning(f"The second look failed, so the first plan stands: {error}")
            return tuple(changes)
        self.declared += plan.declared
        return look.mended(plan.proposal(look.shown, self.declared).changes, self._snapshot)

    def _joined(self, earlier: Proposal, later: Proposal) -> Proposal:
        """Every part sees the index, so two may mend the same line. The checks would refuse both."""
        new = []
        for change in later.changes:
            if not any(clash(change, other, self._snapshot) for other in earlier.changes):
                new.append(change)
        return earlier + Proposal(changes=tuple(new), conflicts=later.conflicts)

    def _may_fork(self, prompt: Prompt) -> bool:
        request = self._request
        if request.fork == "if cheap":
            is_the_evidence = bool(request.context) or any(
                said.session == self._workspace.session for said in request.said
            )
            return is_the_evidence and size(prompt.text) <= _WORTH_A_FORK
        return request.fork == "always"


def _smaller(part: Part, prompt: Prompt, failure: type[ModelError]) -> int | None:
    """The size to try next, if a smaller part could get past this failure."""
    if failure is TooLargeError:
        least = budget.SMALLEST_REQUEST
    elif failure is CutOffError and len(part.notes) > 1:
        least = budget.SMALLEST_AFTER_A_CUT
    else:
        return None
    sent = min(part.limit, size(prompt.text))
    return max(sent // 2, least) if sent > least else None


def _already_put_to_the_user(workspace: Workspace, store: Store) -> list[str]:
    rows = []
    for item in store.inbox.load().items:
        if isinstance(item.subject, Conflict):
            rows.append(f"{item.subject.label}: {one_line(item.reason, 160)}")
        else:
            rows.append(item.subject.label)
    rows += reversed(store.vetoes.load().declined.values())
    return rows + [f"a rule for {name}" for name in offering.already_answered(workspace)]


def _memories(number: int) -> str:
    return count(number, "memory", "memories")
