"""The data that a dream's prompts carry, each piece within a budget of bytes."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dream_pass import evidence, passages
from dream_pass.evidence import Evidence
from dream_pass.plan import News
from dream_pass.related import Related
from memory_core.base import secrets
from memory_core.base.text import clip, count, lines, one_line, plain, size, within
from memory_core.changes import declarations
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.folder import index, literals
from memory_core.folder.findings import Finding
from memory_core.folder.links import Links
from memory_core.folder.names import INDEX
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm import about_rules
from memory_core.llm.prompts import Prompt, bearing_on, block, catalogue_line, memory_block, said_line
from memory_core.rules import proposed
from memory_core.rules.book import Rule
from memory_core.store.local.seen import Seen

_CATALOGUE_BYTES = 10_000
_SURVEY_SAID_BYTES = 4_000
_INDEX_BYTES = 40_000
# In a small request, passages find more for their bytes than the whole index does.
_KEPT_FROM_THE_INDEX = 12_000
_MEMORIES_SEARCHED = 160
_TAG_BYTES = 80
_LEFT_BY_A_QUESTION = 2_000
# The most that each piece may take: a part of the room that the memories leave, and a number of bytes.
_LIMITS = {
    "index": (0.2, 20_000),
    "said": (0.25, 24_000),
    "origins": (0.15, 16_000),
    "instructions": (0.15, 16_000),
    "findings": (0.12, 8_000),
    "settled": (0.08, 4_000),
}


class Part(NamedTuple):
    """What one request shows in full, and how large the request may be."""

    notes: Sequence[Note]
    limit: int
    # Whether memories that are shown only in passages may be edited. In a deep dream each has a part of its own.
    may_edit_passages: bool = True
    # Those that a later dream will read in full, beside passages of these. No passage of them is paid for now.
    left_for_later: Set[str] = frozenset()


@dataclass(frozen=True)
class Briefing:
    workspace: Workspace
    snapshot: Snapshot
    seen: Seen
    related: Related
    evidence: Evidence
    findings: Sequence[Finding]
    # Changes and rules that the user turned down or has yet to review.
    settled: Sequence[str]

    @cached_property
    def news(self) -> list[Said]:
        """What the user has typed since the last dream."""
        return self.evidence.since(self.seen.began_at)

    def for_survey(self) -> Prompt:
        typed = evidence.excerpt(self.news, _SURVEY_SAID_BYTES)
        memories = self.snapshot.memories
        likeliest_first = dict.fromkeys([*self.related.search("\n".join(typed)), *memories])
        catalogue = within(_CATALOGUE_BYTES, (catalogue_line(memories[name]) for name in likeliest_first))
        return Prompt.load(__file__, "survey").then(
            block("catalogue", sorted(catalogue)), block("typed by the user lately", typed)
        )

    def for_plan(self, part: Part, question: str = "", about_the_code: str = "") -> tuple[Prompt, list[Note]]:
        """The prompt, and the memories of which it shows passages. The `question` is left out if there is no room."""
        total = len(self.snapshot.memories)
        is_whole = len(part.notes) == total
        opening = "These are all the memories" if is_whole else f"These are {len(part.notes)} of {total} memories"
        prompt = self.with_memories(f"{opening}, oldest first.", part.notes).then(about_the_code)
        today = f"Today is {self.workspace.today}."
        if size(prompt.then(question, today).text) <= part.limit - _LEFT_BY_A_QUESTION:
            prompt = prompt.then(question)
        room = part.limit - size(prompt.then(today).text)

        indexes = self._whole_indexes(room * 0.8 if is_whole else min(room / 2, room - _KEPT_FROM_THE_INDEX))
        room -= size(indexes)
        limits = {name: max(0, min(int(room * share), most) - _TAG_BYTES) for name, (share, most) in _LIMITS.items()}
        shown = {note.name for note in part.notes}
        subject = "\n".join([*(note.text for note in part.notes), *(said.text for said in self.news[-50:])])
        prompt = prompt.then(
            indexes or self.index_lines(shown, subject, limits["index"]),
            self._instructions(subject, limits["instructions"]),
            block("findings", within(limits["findings"], self._findings(shown))),
            block("already put to the user", within(limits["settled"], self.settled)),
            block("typed by the user where these memories began", self._origins(part.notes, limits["origins"])),
            block("typed by the user lately", self._typed(limits["said"], is_whole)),
        )
        if is_whole:
            return prompt.then(today), []

        if part.may_edit_passages:
            prompt = prompt.then(Prompt.load(__file__, "outdates").fixed.strip())
        heading = (_EDITABLE_PASSAGES if part.may_edit_passages else _PASSAGES_AS_EVIDENCE).strip()
        found = self._passages(part, part.limit - size(prompt.then(heading, today).text))
        if found:
            prompt = prompt.then(heading, *(self._passage_block(name, some) for name, some in found.items()))
        return prompt.then(today), [self.snapshot.memories[name] for name in found]

    def with_memories(self, opening: str, notes: Iterable[Note]) -> Prompt:
        instructions = Prompt.load(__file__, "plan").fixed.replace("{rules}", proposed.paragraph())
        instructions = instructions.replace("{declarations}", declarations.paragraph())
        oldest_first = sorted(notes, key=lambda note: (self.seen.day_written(note), note.name))
        return Prompt(instructions).then(
            opening,
            *(f"{self._about(note)}\n{memory_block(note)}" for note in oldest_first),
            *about_rules.shown(self._rules, {note.name for note in oldest_first}),
        )

    def index_lines(self, shown: Collection[str], subject: str, room: int) -> str:
        """These memories' entries, and then the lines most like the subject, since a line can state a fact."""
        known = Links(self.snapshot)
        own = []
        for source, note in self.snapshot.indexes.items():
            own += [line.rstrip() for line in index.lines_about(note.text, source, shown, known)]
        rows = within(room, dict.fromkeys(own))
        room -= sum(size(row) + 1 for row in rows)
        if room > _TAG_BYTES:
            rows += bearing_on(subject, self.snapshot.notes[INDEX].text, room)
        return block("index lines", dict.fromkeys(rows))

    def _about(self, note: Note) -> str:
        day = self.seen.day_written(note)
        remarks = [f"Written {day}, {count(max(0, (self.workspace.today - day).days), 'day')} ago"]
        if size(note.text) > 6_000:
            remarks.append(f"{size(note.text) // 1000} KB")
        if note.name in self._unlisted:
            remarks.append("unlisted")
        if note.is_locked or note.has_conflict_markers:
            remarks.append("locked")
        return "; ".join(remarks) + ":"

    @cached_property
    def _rules(self) -> list[Rule]:
        return about_rules.switched_on(self.workspace)

    @cached_property
    def _unlisted(self) -> set[str]:
        return {finding.file for finding in self.findings if finding.kind == "unlisted"}

    def _whole_indexes(self, room: float) -> str:
        """Nothing if even the main one does not fit."""
        room = min(room, _INDEX_BYTES)
        others = [name for name in self.snapshot.indexes if name != INDEX]
        return "\n".join(within(int(room), (block(name, self.snapshot.notes[name].text) for name in [INDEX, *others])))

    def _findings(self, shown: Collection[str]) -> list[str]:
        """Those that a model can do something about. Code itself mends the rest."""
        about_shown, about_others = [], []
        for finding in self.findings:
            is_new = finding.key(self.snapshot) not in self.seen.left
            if finding.file in shown:
                # The line above a memory says if it is unlisted.
                if finding.kind != "unlisted":
                    about_shown.append(str(finding))
            elif finding.kind == "unlisted" and is_new:
                about_others.append(f"{finding} ({self.snapshot.notes[finding.file].description[:140]})")
            elif finding.kind == "long-line" and is_new:
                about_others.append(str(finding))
        return about_shown + about_others

    def _instructions(self, subject: str, room: int) -> str:
        """All of them if they fit, and otherwise the lines most like the subject, whichever file they are in."""
        files = self.workspace.instructions
        for_text = room - min(sum(size(label) + _TAG_BYTES // 2 for label in files), room // 3)
        if for_text < _TAG_BYTES:
            return ""
        rows = {}
        for label, text in files.items():
            rows[label] = [clip(row.rstrip(), for_text // 2) for row in lines(secrets.mask(plain(text)))]
        chosen = set(bearing_on(subject, "\n".join(row for own in rows.values() for row in own), for_text))
        blocks = [block(label, [row for row in dict.fromkeys(own) if row in chosen]) for label, own in rows.items()]
        return "\n".join(within(room, filter(None, blocks)))

    def _typed(self, room: int, is_whole: bool) -> list[str]:
        """What an earlier dream has seen gives way to passages. A little stays, to show what was said twice."""
        if not is_whole:
            new = evidence.excerpt(self.news, room)
            room = min(room, sum(size(row) + 1 for row in new) + room // 3)
        return evidence.excerpt(self.evidence.recent, room, self.seen.began_at)

    def _origins(self, notes: Sequence[Note], room: int) -> list[str]:
        """Every memory gets one message, cut short if it must be, before any gets a second."""
        behind = self.evidence.behind(notes, [self.seen.day_written(note) for note in notes])
        longest = min(400, max(80, room // max(1, len(behind)) - 60))
        rows = []
        for place in (0, 1):
            for name, messages in behind.items():
                if place < len(messages):
                    rows.append(f"{name} ← {said_line(messages[place], longest)}")
        return sorted(within(room, rows))

    def _passages(self, part: Part, room: int) -> Mapping[str, list[str]]:
        memories = self.snapshot.memories
        typed = [said.text for said in self.news[-50:]]
        candidates = list(memories)
        if len(memories) > _MEMORIES_SEARCHED:
            candidates = self.related.search("\n".join(typed))[: _MEMORIES_SEARCHED // 4] if typed else []
            candidates += [note.name for note in self.related.around(part.notes)]
        passed_over = {note.name for note in part.notes} | part.left_for_later
        others = [memories[name] for name in dict.fromkeys(candidates) if name not in passed_over]
        if not others:
            return {}
        texts = [*(note.body for note in part.notes), *typed]
        return passages.bearing_on(texts, others[:_MEMORIES_SEARCHED], room)

    def outdated_by(self, news: Sequence[News], part: Part) -> dict[str, list[tuple[str, str]]]:
        """For each piece of news, with its day: the likeliest sentences of other memories, each with its file."""
        if not news:
            return {}
        memories, shown = self.snapshot.memories, {note.name for note in part.notes}
        likeliest = self.related.search("\n".join(f"{each.now} {each.old}" for each in news))
        others = [memories[name] for name in likeliest if name not in shown and not self.seen.is_record(memories[name])]
        claims = passages.Claims(others[:_MEMORIES_SEARCHED])
        found = {}
        for each in news:
            source = next((note for note in part.notes if literals.Text(note.text).holds(each.now)), None)
            who = f"{source.name}, written {self.seen.day_written(source)}," if source else "What you were shown"
            found[f"{who} says: “{one_line(each.now, 400)}”"] = claims.like(each.old, each.now)
        return found

    def _passage_block(self, name: str, some: list[str]) -> str:
        day = self.seen.day_written(self.snapshot.memories[name])
        return block(f"passages of {name}, written {day}", "\n[…]\n".join(some))


def about_rivals(preferences: Sequence[str]) -> str:
    listed = block("promoted preferences", [f"- {words}" for words in preferences])
    return f"{listed}\n{Prompt.load(__file__, 'rivals').fixed.strip()}"


_EDITABLE_PASSAGES = """
Passages of other memories follow. Correct one with "edits". To merge or remove such a memory, propose that as best \
you can, and you will be shown all of it first.
"""
_PASSAGES_AS_EVIDENCE = """
Passages of other memories follow, as evidence only. Another request deals with those memories.
"""
