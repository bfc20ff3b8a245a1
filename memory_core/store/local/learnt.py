"""Which conversations have been learnt from, and a tally of their error lines, which outlasts their transcripts.

It holds only hashes. It is kept for the folder that Claude Code reads, wherever `memoryDir` sends dreams.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal, TypeVar

from pydantic import AwareDatetime, Field

from memory_core.base import failures, state
from memory_core.base.records import Record
from memory_core.base.text import digest
from memory_core.base.values import Stored, Value
from memory_core.claude import error_lines
from memory_core.claude.error_lines import Call
from memory_core.claude.workspace import Workspace

# What became of a conversation's turns as they ended. One turn of a later kind decides for the whole conversation.
Saving = Literal["judged", "missed", "off"]
_BY_WEIGHT = (None, "judged", "missed", "off")
_CONVERSATIONS_KEPT = 5_000
_LINES_KEPT = 1_000
# A memory was asked for while no fix was known. It is asked for once more.
_MOST_ASKINGS = 2
_T = TypeVar("_T")


class Place(Value):
    """How far a dream has read a conversation."""

    until: AwareDatetime
    # The size of its transcript then, or 0 if some of that is still to be read.
    size: int


class Line(Value):
    # The first two conversations that printed it, and those in which its memory was asked for.
    printed_in: tuple[str, ...] = ()
    asked_in: tuple[str, ...] = ()
    is_settled: bool = False


class Reading(Value):
    """What one reading adds to the record. Conversations are by their ids, and lines by their keys."""

    read: dict[str, Place] = Field(default_factory=dict)
    printed: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    settled: frozenset[str] = frozenset()

    @classmethod
    def of_calls(cls, calls: Collection[Call], conversation: str) -> "Reading":
        printed: dict[str, tuple[str, ...]] = {
            error_lines.key(line): (conversation,) for call in calls for line in call.errors
        }
        return cls(
            printed=printed, settled=frozenset(error_lines.key(line) for call in calls for line in call.harmless)
        )


class Learnt(Stored):
    saving: dict[str, Saving] = Field(default_factory=dict)
    read: dict[str, Place] = Field(default_factory=dict)
    lines: dict[str, Line] = Field(default_factory=dict)

    def saving_in(self, conversation: str) -> Saving | None:
        own = digest(conversation)
        if own in self.saving or own in self.read:
            return self.saving.get(own)
        # An earlier release counted its turns, and did not note whether it judged them or was switched off.
        return "judged" if state.of_conversation(conversation, "turns.json").exists() else None

    def place_in(self, conversation: str) -> Place | None:
        return self.read.get(digest(conversation))

    def conversations_with(self, keys: Iterable[str], besides: Iterable[str] = ()) -> int:
        """How many have printed one of these lines, counting the conversations `besides`."""
        tallied = {each for key in keys for each in self.lines.get(key, Line()).printed_in}
        return len(tallied | set(map(digest, besides)))

    def is_settled(self, key: str) -> bool:
        return self.lines.get(key, Line()).is_settled

    def wants_memory(self, key: str, conversation: str) -> bool:
        line = self.lines.get(key, Line())
        return len(line.printed_in) > 1 and not line.is_settled and digest(conversation) not in line.asked_in

    def with_reading(self, reading: Reading) -> "Learnt":
        lines = dict(self.lines)
        for key in dict.fromkeys([*reading.printed, *sorted(reading.settled)]):
            line = lines.pop(key, Line())  # It goes to the end, and so is the last to be dropped.
            printed_in = tuple(dict.fromkeys([*line.printed_in, *map(digest, reading.printed.get(key, ()))]))[:2]
            is_settled = line.is_settled or key in reading.settled
            lines[key] = Line(printed_in=printed_in, asked_in=line.asked_in, is_settled=is_settled)
        read = self.read | {digest(conversation): place for conversation, place in reading.read.items()}
        return Learnt(saving=self.saving, read=_last(read, _CONVERSATIONS_KEPT), lines=_last(lines, _LINES_KEPT))

    def having_asked(self, keys: Collection[str], conversation: str, *, has_fix: bool) -> "Learnt":
        lines = dict(self.lines)
        for key in lines.keys() & keys:
            asked_in = (*lines[key].asked_in, digest(conversation))
            is_settled = lines[key].is_settled or has_fix or len(asked_in) >= _MOST_ASKINGS
            lines[key] = Line(printed_in=lines[key].printed_in, asked_in=asked_in, is_settled=is_settled)
        return self.but(lines=lines)


def of(workspace: Workspace) -> Record[Learnt]:
    return Record(state.of_folder(workspace.for_saves().folder, "learnt.json"), Learnt)


def note(workspace: Workspace, reading: Reading) -> None:
    if reading != Reading():
        with failures.going_on("The next dream will read the same conversations again"):
            of(workspace).update(lambda old: old.with_reading(reading))


def note_saving(workspace: Workspace, saving: Saving, *, has_earlier_turns: bool = False) -> None:
    """Of this conversation. After its first turn there is seldom anything to write."""
    own = digest(workspace.session)

    def noted(old: Learnt) -> Learnt:
        known = old.saving | {own: saving}
        recent = _last(known, _CONVERSATIONS_KEPT)
        return old.but(saving={each: was for each, was in known.items() if was == "off"} | recent)

    with failures.going_on("A dream may read this conversation"):
        so_far = of(workspace).load().saving.get(own)
        if so_far is None and saving == "judged" and has_earlier_turns:  # It began without us, and was resumed.
            saving = "missed"
        if _BY_WEIGHT.index(so_far) < _BY_WEIGHT.index(saving):
            of(workspace).update(noted)


def _last(items: Mapping[str, _T], number: int) -> dict[str, _T]:
    return dict(list(items.items())[-number:])
