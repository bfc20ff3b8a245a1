"""What the user typed, as a dream's evidence."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from pathlib import Path

from memory_core.base.patterns import regex
from memory_core.base.text import within
from memory_core.changes.vetoes import Vetoes
from memory_core.claude import origins, transcripts
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Note
from memory_core.llm.prompts import said_line

# Five conversations are read whatever their size, and up to twenty if they are short.
_FEWEST_CONVERSATIONS = 5
_MOST_CONVERSATIONS = 20
_TRANSCRIPT_BYTES = 100_000_000
_ORIGINS_READ = 100

_STATES_SOMETHING = regex(
    r"\b(?:always|never|no longer|any ?more|from now|instead|prefer|don'?t|do not|stop|remember|forget|actually|wrong"
    r"|moved|switched|changed|renamed|replaced|dropped|removed|deleted|raised|lowered|since|shipped|launched|finished"
    r"|done|now|siempre|nunca|ya no|ahora|desde|toujours|jamais|désormais|immer|nie|nicht mehr|jetzt|seit)\b"
    # One look at a Latin letter spares it from being compared with each of these.
    r"|(?![ -~])(?:以后|不要|不再|总是|改|记住|已经|现在|迁|всегда|никогда|больше не|теперь|вместо|переех|перешл)"
)


def states_something(text: str) -> bool:
    return bool(_STATES_SOMETHING.search(text.lower()))  # A third of the time that re.IGNORECASE takes.


class Evidence:
    def __init__(self, workspace: Workspace, vetoes: Vetoes, this_conversation: Sequence[Said] = ()) -> None:
        self._workspace = workspace
        self._vetoes = vetoes
        paths = list(_recent_conversations(workspace))
        self._read = {path.stem for path in paths}
        self.recent = self._usable([*transcripts.typed_in(paths), *this_conversation])
        self._origins: list[Said] = []

    @property
    def said(self) -> list[Said]:
        """Everything read so far, for checking quotes."""
        # A forked conversation repeats its parent's messages, with their times.
        return list({(said.at, said.text): said for said in [*self._origins, *self.recent]}.values())

    def since(self, moment: datetime | None) -> list[Said]:
        return [said for said in self.recent if _is_after(said, moment)]

    def behind(self, notes: Sequence[Note], days: Sequence[date]) -> dict[str, list[Said]]:
        """The messages that each memory came from, where a transcript has them. `days` say when each was written."""
        sessions = dict.fromkeys(origin for note in notes for origin in note.origins if origin not in self._read)
        self._read.update(sessions)
        paths = filter(None, map(self._workspace.conversation, sessions))
        self._origins += self._usable(transcripts.typed_in(islice(paths, _ORIGINS_READ)))
        said = self.said
        found = {}
        for note, day in zip(notes, days, strict=True):
            if note.origins:
                found[note.name] = origins.closest(note, said)
            elif said:
                found[note.name] = origins.closest_that_day(note, day.isoformat(), said)
        return {name: messages for name, messages in found.items() if messages}

    def _usable(self, messages: Iterable[Said]) -> list[Said]:
        distinct = {(said.session, said.flat): said for said in messages if not self._vetoes.hides(said)}
        return sorted(distinct.values(), key=lambda said: said.at)


def excerpt(messages: Sequence[Said], budget: int, last_dream: datetime | None = None) -> list[str]:
    """As many messages as fit, oldest first. Those that no dream has seen, and that state something, are preferred."""

    def rank(place: int) -> tuple[bool, bool, int]:
        said = messages[place]
        return not _is_after(said, last_dream), not states_something(said.text), -place

    ranked = sorted(range(len(messages)), key=rank)
    taken = within(budget, (said_line(messages[place], min(600, budget // 2)) for place in ranked))
    return [line for _, line in sorted(zip(ranked, taken, strict=False))]


def _is_after(said: Said, moment: datetime | None) -> bool:
    return moment is None or said.at > moment


def _recent_conversations(workspace: Workspace) -> Iterator[Path]:
    """One in which nobody typed, being empty or a program's, takes no place among them."""
    total = 0
    typed_in = filter(transcripts.is_a_persons, workspace.conversations())
    for number, path in enumerate(islice(typed_in, _MOST_CONVERSATIONS), 1):
        with suppress(OSError):
            total += path.stat().st_size
        if number > _FEWEST_CONVERSATIONS and total > _TRANSCRIPT_BYTES:
            return
        yield path
