"""The request in which a dream learns from the project's history, and what comes of its reply."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from dream_pass import history
from dream_pass.history import History
from dream_pass.plan import Plan
from memory_core.base import secrets
from memory_core.base.text import count, one_line, size, within
from memory_core.changes.change import Change, Proposal
from memory_core.changes.checks.clashes import clash
from memory_core.changes.runs import Notice
from memory_core.claude import error_lines, quotes
from memory_core.claude.error_lines import Failure
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.folder.words import share, terms
from memory_core.llm.model import Model, estimate
from memory_core.llm.prompts import Prompt, bearing_on, block, catalogue_line
from memory_core.store.folder import Store
from memory_core.store.local.learnt import Reading

# Under 100 KB as it is sent, in JSON.
REQUEST_BYTES = 94_000
_CATALOGUE_BYTES = 10_000
_CATALOGUE_LINE_BYTES = 700
_INDEX_BYTES = 5_000
_INSTRUCTION_BYTES = 9_000
_PLANNED_BYTES = 2_000
_TAG_BYTES = 100
_EXAMPLES = 3


@dataclass(frozen=True)
class Learned:
    proposal: Proposal = field(default_factory=Proposal)
    refused: tuple[Notice, ...] = ()
    # What the model found amiss in the instructions, which we never edit.
    left: tuple[Notice, ...] = ()
    reading: Reading = field(default_factory=Reading)
    said: Sequence[Said] = ()
    conversations_left: int = 0


class Learning:
    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._workspace = workspace
        self._snapshot = snapshot
        room = REQUEST_BYTES - self._most_that_is_known()
        self.history: History = history.due(workspace, Store.of(workspace).vetoes.load(), room)

    @property
    def conversations(self) -> str:
        return count(len(self.history.places), "earlier conversation")

    @property
    def tokens(self) -> int:
        """What the request would cost to send."""
        return estimate(self._prompt(())[0]).input if self.history.can_teach else 0

    def learn(self, model: Model, planned: Sequence[Change], progress: Callable[[str], None]) -> Learned:
        """`planned` is what the rest of the dream proposes, so that nothing is added twice."""
        if not self.history.can_teach:
            return Learned(reading=self.history.reading(set()))
        progress(f"learning from {self.conversations} …")
        prompt, asked = self._prompt(planned)
        proposal = model.draft(prompt, Plan, may_fork=False).proposal({})
        witness = self.history.witness
        added, refused = [], []
        for change in proposal.changes:
            if change.kind != "added":
                refused.append(Notice(what=change.label, why="history can only add a memory"))
            elif not any(self._is_the_same(change, other) for other in planned):
                added.append(witness.weighed(change.but(is_from_history=True)))
        added.sort(key=self._repeats, reverse=True)
        questions = [each for each in proposal.conflicts if not self._snapshot.notes.keys().isdisjoint(each.files)]
        left = [
            Notice(what=" and ".join(each.files), why=each.why) for each in proposal.conflicts if each not in questions
        ]
        proposal = Proposal(changes=tuple(added), conflicts=tuple(questions))
        reading = self.history.reading(asked)
        return Learned(proposal, tuple(refused), tuple(left), reading, self.history.said, self.history.left)

    def _is_the_same(self, change: Change, other: Change) -> bool:
        return clash(change, other, self._snapshot) or change.mark("dream") == other.mark("dream")

    def _repeats(self, change: Change) -> int:
        said_in = {said.session for quote in change.quotes for said in quotes.sources(quote, self.history.said)}
        return max([len(said_in), *(each.conversations for each in change.errors)])

    def _prompt(self, planned: Sequence[Change]) -> tuple[Prompt, set[str]]:
        """And the keys of the errors that it shows."""
        typed = block("typed by the user, oldest first", self._typed())
        prompt = self._what_is_known(typed, planned).then(typed)
        today = f"Today is {self._workspace.today}."
        room = REQUEST_BYTES - size(prompt.then(today).text) - _TAG_BYTES
        groups = list(self._groups())
        for examples in range(_EXAMPLES, 0, -1):
            shown = within(room, (_described(number, failures, examples) for number, failures, _ in groups))
            if len(shown) == len(groups):
                break
        asked = {key for _, _, keys in groups[: len(shown)] for key in keys}
        return prompt.then(block("errors that recur, the commonest first", shown), today), asked

    def _most_that_is_known(self) -> int:
        """In bytes. Most dreams find no history to read, so the text itself is not put together yet."""
        memories = len(self._snapshot.memories) * _CATALOGUE_LINE_BYTES
        return (
            size(Prompt.load(__file__, "learn").text)
            + min(memories, _CATALOGUE_BYTES)
            + min(size(self._snapshot.text(INDEX) or ""), _INDEX_BYTES)
            + min(size(self._instructions), _INSTRUCTION_BYTES)
            + _PLANNED_BYTES
            + 6 * _TAG_BYTES
        )

    @property
    def _instructions(self) -> str:
        files = self._workspace.instructions
        return "\n".join(f"{name}: {line}" for name in files for line in files[name].split("\n") if line)

    def _what_is_known(self, subject: str, planned: Sequence[Change]) -> Prompt:
        catalogue = "\n".join(map(catalogue_line, self._snapshot.memories.values()))
        coming = [catalogue_line(Note(each.file, each.content)) for each in planned if each.content]
        return Prompt.load(__file__, "learn").then(
            block(
                "in memory already",
                [*bearing_on(subject, catalogue, _CATALOGUE_BYTES), *within(_PLANNED_BYTES, coming)],
            ),
            block(INDEX, bearing_on(subject, self._snapshot.text(INDEX) or "", _INDEX_BYTES)),
            block("instructions", bearing_on(subject, self._instructions, _INSTRUCTION_BYTES)),
        )

    def _typed(self) -> Iterator[str]:
        by_conversation = defaultdict(list)
        for said in sorted(self.history.said, key=lambda said: said.at):
            by_conversation[said.session].append(said)
        for number, messages in enumerate(by_conversation.values(), 1):
            yield f"Conversation {number}, {messages[0].day}"
            yield from map(history.message_line, messages)

    def _groups(self) -> Iterator[tuple[int, list[Failure], list[str]]]:
        """Each recurring error that no memory has. Lines that only ever come with a commoner one are a part of it."""
        quoted = [each for note in self._snapshot.notes.values() for each in error_lines.quoted_in(note.text)]
        groups: list[tuple[int, list[Failure], list[str]]] = []
        for key, number in self.history.recurring.items():
            failures = self.history.by_key[key]
            line = next(line for line in failures[0].call.errors if error_lines.key(line) == key)
            if any(error_lines.is_part_of(each, line) for each in quoted):
                continue
            same = next((keys for _, others, keys in groups if others == failures), None)
            if same is None:
                groups.append((number, failures, [key]))
            else:
                same.append(key)
        secrets.learn(*{each.call.command for _, failures, _ in groups for each in failures[:20]})
        return iter(groups)


def _described(conversations: int, failures: Sequence[Failure], examples: int) -> str:
    """With the times at which Claude came nearest to a fix, and as many different fixes as there are."""
    rows = [f"\nIn {conversations} conversations, {count(len(failures), 'time')} here:"]
    by_fix: dict[str, Failure] = {}
    for (_, fix), failure in sorted(((_fix(each), each) for each in failures[:40]), key=lambda pair: -pair[0][0]):
        by_fix.setdefault(error_lines.blanked(fix), failure)
    for failure in list(by_fix.values())[:examples]:
        rows += failure.for_showing().rows
    return "\n".join(rows)


def _fix(failure: Failure) -> tuple[float, str]:
    """The command most like the failing one among those that then worked, and how like it that is."""
    own = terms(failure.call.command)
    worked = [call.command for call in failure.then if call.is_a_command_that_worked]
    return max(((share(own, terms(command)), one_line(command, 200)) for command in worked), default=(-1.0, ""))
