"""The conversations that are due: those that neither a dream nor the judge has read, newest first."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from memory_core.base.text import clip, one_line, size
from memory_core.changes.traps import Witness
from memory_core.changes.vetoes import Vetoes
from memory_core.claude import error_lines, noted, transcripts
from memory_core.claude.error_lines import Failure
from memory_core.claude.past import Conversation, Reader
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.store.local import learnt, switch
from memory_core.store.local.learnt import Learnt, Place, Reading

_MESSAGE_BYTES = 1_500
_HEADING_BYTES = 40
# Room is kept for each error that recurs, up to a part of the whole.
_ERROR_BYTES = 900
_MOST_FOR_ERRORS = 0.4
# A longer conversation is read in parts, each with room for another beside it.
_MOST_FOR_ONE = 0.75
_BEFORE_ALL = datetime.min.replace(tzinfo=UTC)


@dataclass
class History:
    """As much of it as has been read."""

    workspace: Workspace
    known: Learnt
    said: list[Said] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    worked: set[str] = field(default_factory=set)
    harmless: set[str] = field(default_factory=set)
    by_key: dict[str, list[Failure]] = field(default_factory=lambda: defaultdict(list))
    places: dict[str, Place] = field(default_factory=dict)
    # How many conversations are left for the next dream.
    left: int = 0

    def add(self, conversation: Conversation) -> None:
        self.said += conversation.said
        self.failures += conversation.failures
        self.worked |= conversation.worked
        self.harmless |= conversation.harmless
        for failure in conversation.failures:
            for line in failure.call.errors:
                self.by_key[error_lines.key(line)].append(failure)

    @property
    def recurring(self) -> dict[str, int]:
        """In how many conversations each line has come up that no model has been asked about, the most first."""
        found = {
            key: self.known.conversations_with([key], {each.conversation for each in failures})
            for key, failures in self.by_key.items()
            if key not in self.harmless and not self.known.is_settled(key)
        }
        return {key: found[key] for key in sorted(found, key=lambda key: -found[key]) if found[key] > 1}

    @property
    def can_teach(self) -> bool:
        """Only what two conversations share can back a memory."""
        return len({said.session for said in self.said}) > 1 or bool(self.recurring)

    @property
    def witness(self) -> Witness:
        return Witness(self.failures, self.worked, self.workspace.instructions, self.known.conversations_with)

    def reading(self, asked: set[str]) -> Reading:
        """If no model was asked, the user's words stay due until another conversation joins them."""
        waiting = set() if self.can_teach else {said.session for said in self.said}
        return Reading(
            read={name: place for name, place in self.places.items() if name not in waiting},
            printed={key: tuple({each.conversation for each in some}) for key, some in self.by_key.items()},
            settled=frozenset(asked | self.harmless),
        )


def due(workspace: Workspace, vetoes: Vetoes, room: int) -> History:
    """As many conversations as can be shown in so many bytes. The rest are not opened."""
    history = History(workspace, learnt.of(workspace).load())
    reader = Reader()
    sizes = dict(_unread(workspace, history.known))
    history.left = len(sizes)
    used = 0
    for path, bytes_long in sizes.items():
        place = history.known.place_in(path.stem)
        conversation = _usable(reader.read(path), vetoes, place.until if place else _BEFORE_ALL)
        judged = set(noted.of(path.stem).load().judged)
        conversation.said = [said for said in conversation.said if said.row not in judged]
        reserved = min(_ERROR_BYTES * sum(len(each) > 1 for each in history.by_key.values()), room * _MOST_FOR_ERRORS)
        costs = [size(message_line(said)) + 1 for said in conversation.said]
        free = min(room - reserved - used, (room - reserved) * _MOST_FOR_ONE) - _HEADING_BYTES
        if sum(costs) > free:
            if len({said.session for said in history.said}) > 1:
                break
            conversation.said = _beginning(conversation.said, costs, free)
            bytes_long = 0
        history.add(conversation)
        used += sum(costs[: len(conversation.said)]) + _HEADING_BYTES * bool(conversation.said)
        times = [each.at for each in conversation.said]
        if bytes_long:
            times += [each.at for each in conversation.failures]
            history.left -= 1
        until = max(times, default=place.until if place else _BEFORE_ALL)
        history.places[path.stem] = Place(until=until, size=bytes_long)
    return history


def whole(workspace: Workspace, vetoes: Vetoes) -> History:
    """For verifying the evidence of a plan that was not made from the history."""
    history = History(workspace, learnt.of(workspace).load())
    reader = Reader()
    for path in _allowed(workspace, history.known):
        history.add(_usable(reader.read(path), vetoes, _BEFORE_ALL))
    return history


def all_said(workspace: Workspace, vetoes: Vetoes) -> list[Said]:
    paths = _allowed(workspace, learnt.of(workspace).load())
    return [said for said in transcripts.typed_in(paths) if not vetoes.hides(said)]


def message_line(said: Said) -> str:
    agreed = f" (answering Claude's: {one_line(said.proposal[-200:])})" if said.proposal else ""
    return f"> {clip(one_line(said.text, len(said.text)), _MESSAGE_BYTES)}{agreed}"


def _allowed(workspace: Workspace, known: Learnt) -> Iterator[Path]:
    """Not those in which saving was off. Nor any for a subagent's folder, since they were not its conversations."""
    if workspace.folder.parent.name.startswith("agent-memory"):
        return
    switched = switch.of(workspace.for_saves().folder)
    off_since = switched.path.stat().st_mtime if switched.load().is_on is False else None
    for path in workspace.conversations():
        try:
            is_since = off_since is not None and path.stat().st_mtime >= off_since
        except FileNotFoundError:
            continue
        if not is_since and known.saving_in(path.stem) != "off":
            yield path


def _unread(workspace: Workspace, known: Learnt) -> Iterator[tuple[Path, int]]:
    for path in _allowed(workspace, known):
        place = known.place_in(path.stem)
        try:
            bytes_long = path.stat().st_size
        except FileNotFoundError:
            continue
        if bytes_long and known.saving_in(path.stem) != "judged" and not (place and place.size == bytes_long):
            yield path, bytes_long


def _usable(conversation: Conversation, vetoes: Vetoes, after: datetime) -> Conversation:
    """Less what has been read, and what the user has had forgotten since."""

    def is_forgotten(failure: Failure) -> bool:
        return any(vetoes.hides(Said(text=line, at=failure.at)) for line in failure.call.errors)

    said = {each.flat: each for each in conversation.said if each.at > after and not vetoes.hides(each)}
    conversation.said = sorted(said.values(), key=lambda each: each.at)
    conversation.failures = [each for each in conversation.failures if each.at > after and not is_forgotten(each)]
    return conversation


def _beginning(messages: list[Said], costs: list[int], room: float) -> list[Said]:
    taken = []
    for said, cost in zip(messages, costs, strict=True):
        room -= cost
        if room < 0:
            break
        taken.append(said)
    return taken
