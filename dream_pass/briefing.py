"""The data that a dream's prompts carry, each piece within a budget of bytes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from dream_pass.evidence import Evidence
from memory_core.base.text import size, within
from memory_core.claude.workspace import Workspace
from memory_core.folder import index
from memory_core.folder.findings import Finding
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm.prompts import Prompt, bearing_on, block, catalogue_line, memory_block

_INDEX_BYTES = 10_000
_FINDINGS_BYTES = 3_000
_INSTRUCTIONS_BYTES = 3_000
_EXCERPT_BYTES = 4_500
_ORIGINS_BYTES = 3_000
_SETTLED_BYTES = 1_000


@dataclass(frozen=True)
class Briefing:
    workspace: Workspace
    snapshot: Snapshot
    evidence: Evidence
    findings: Sequence[Finding]
    pairs: Sequence[tuple[str, str]]
    # Changes that the user turned down or has yet to review.
    settled: Sequence[str]

    def for_survey(self, part: Sequence[Note]) -> Prompt:
        catalogue = [catalogue_line(note) for note in part]
        return Prompt.load(__file__, "survey").then(
            block("catalogue", catalogue),
            self._instructions("\n".join(catalogue)),
            block("findings", self._findings({note.name for note in part})),
            *self._closing(),
        )

    def for_plan(self, notes: Sequence[Note], suspects: Collection[str]) -> Prompt:
        shown = {note.name for note in notes}
        is_whole = len(shown) == len(self.snapshot.memories)
        pairs = (f"{one} and {other} share many words" for one, other in self.pairs if {one, other} <= shown)
        return Prompt.load(__file__, "plan").then(
            "These are all the memories."
            if is_whole
            else f"These are {len(notes)} of {len(self.snapshot.memories)} memories.",
            *map(memory_block, notes),
            block(INDEX if is_whole else "index lines", self._index(shown, is_whole)),
            self._instructions("\n".join(note.text for note in notes)),
            block("findings", [*self._findings(shown, with_unlisted=True), *within(1_000, pairs)]),
            block("already put to the user", within(_SETTLED_BYTES, self.settled)),
            block(
                "typed by the user where these memories began",
                self.evidence.behind([note for note in notes if note.name in suspects], _ORIGINS_BYTES),
            ),
            *self._closing(),
        )

    def _closing(self) -> list[str]:
        return [
            block("typed by the user lately", self.evidence.excerpt(_EXCERPT_BYTES)),
            f"Today is {self.workspace.today}.",
        ]

    def _findings(self, about: Collection[str], *, with_unlisted: bool = False) -> list[str]:
        """Those that a model can do something about. Code itself mends the rest."""
        told = []
        for finding in self.findings:
            if finding.kind == "unlisted" and with_unlisted:
                told.append(f"{finding} ({catalogue_line(self.snapshot.notes[finding.file]).partition(': ')[2]})")
            elif finding.kind == "long-line" or finding.file in about:
                told.append(str(finding))
        return within(_FINDINGS_BYTES, sorted(told, key=lambda line: line.partition(":")[0] not in about))

    def _index(self, shown: Collection[str], is_whole: bool) -> list[str]:
        text = self.snapshot.notes[INDEX].text
        if is_whole and size(text) <= _INDEX_BYTES:
            return [text]
        known = Links(self.snapshot)
        own = [
            line
            for source, note in self.snapshot.indexes.items()
            for line in index.lines_about(note.text, source, shown, known)
        ]
        return within(
            _INDEX_BYTES,
            dict.fromkeys(line.rstrip() for line in [*own, *within(2_000, index.long_lines(text))]),
        )

    def _instructions(self, subject: str) -> str:
        files = self.workspace.instructions
        return "\n".join(
            block(label, bearing_on(subject, text, _INSTRUCTIONS_BYTES // len(files))) for label, text in files.items()
        )
