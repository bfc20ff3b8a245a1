"""What the user typed, as a dream's evidence."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from memory_core.base.text import within
from memory_core.changes.vetoes import Vetoes
from memory_core.claude import transcripts
from memory_core.claude.origins import closest
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Note
from memory_core.llm.prompts import said_line

_RECENT_CONVERSATIONS = 5
_ORIGINS_READ = 24
# When not everything fits, messages that state a rule or a change go first.
_STATES_SOMETHING = re.compile(
    r"\b(?:always|never|no longer|any ?more|from now|instead|prefer|don'?t|do not|stop|remember|forget|actually|wrong"
    r"|moved|switched|changed|renamed|replaced|dropped|shipped|launched|finished|done|now)\b"
    r"|以后|不要|不再|总是|改|记住|已经|всегда|никогда|больше не|теперь",
    re.IGNORECASE,
)


class Evidence:
    def __init__(self, workspace: Workspace, vetoes: Vetoes, this_conversation: Sequence[Said] = ()) -> None:
        self._workspace = workspace
        self._vetoes = vetoes
        paths = list(islice(workspace.conversations(), _RECENT_CONVERSATIONS))
        self._read = {path.stem for path in paths}
        self.recent = self._usable([*transcripts.typed_in(paths), *this_conversation])
        self._origins: list[Said] = []

    @property
    def said(self) -> list[Said]:
        """Everything read so far, for checking quotes."""
        # A forked conversation repeats its parent's messages, with their times.
        return list({(said.at, said.text): said for said in [*self._origins, *self.recent]}.values())

    def excerpt(self, budget: int) -> list[str]:
        return excerpt(self.recent, budget)

    def behind(self, notes: Sequence[Note], budget: int) -> list[str]:
        """For each memory, the messages most like it in the conversations that it came from."""
        sessions = list(dict.fromkeys(origin for note in notes for origin in note.origins))[:_ORIGINS_READ]
        paths = [
            path
            for session in sessions
            if session not in self._read and (path := self._workspace.conversation(session))
        ]
        self._read.update(sessions)
        self._origins += self._usable(transcripts.typed_in(paths))
        said = self.said
        return within(
            budget,
            (f"{note.name} ← {said_line(each, 400)}" for note in notes for each in closest(note, said)),
        )

    def _usable(self, messages: Iterable[Said]) -> list[Said]:
        distinct = {(said.session, said.flat): said for said in messages if not self._vetoes.hides(said)}
        return sorted(distinct.values(), key=lambda said: said.at)


def excerpt(messages: Sequence[Said], budget: int) -> list[str]:
    """As many messages as fit, oldest first."""
    ranked = sorted(range(len(messages)), key=lambda at: (not _STATES_SOMETHING.search(messages[at].text), -at))
    taken = within(budget, (said_line(messages[at]) for at in ranked))
    return [line for _, line in sorted(zip(ranked, taken, strict=False))]
