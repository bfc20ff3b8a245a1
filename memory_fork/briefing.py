"""What the writer is shown. Its size follows the lesson, and not the folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memory_core.base.text import clip, lines, one_line, size, within
from memory_core.changes import declarations
from memory_core.folder import frontmatter, index
from memory_core.folder.names import INDEX
from memory_core.folder.ranking import Corpus
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.llm.prompts import Prompt, bearing_on, block, catalogue_line, memory_block
from memory_core.rules import proposed
from memory_core.store.waiting.queue_file import Exchange
from memory_fork import repeats
from memory_fork.exchange import prompts_shown
from memory_fork.judge import Lesson
from memory_fork.since import Since

_FEWEST_DESCRIBED = 8
_CATALOGUE_BYTES = 3_000
_LARGE_CATALOGUE_BYTES = 9_000
_LARGE_FOLDER = 200
_INDEX_BYTES = 1_200
_INDEX_LINES = 3
_RELEVANT = 3
_CLOSEST_BYTES = 8_000
_RELEVANT_BYTES = 3_500
_ASKED_FOR_BYTES = 88_000
_EXCERPT_BYTES = 16_000
_EXCERPTS = 3
_END_BYTES = 1_500


@dataclass(frozen=True)
class Briefing:
    prompt: Prompt
    # The memories that it shows, and those of them that it shows only in part.
    seen: dict[str, Note]
    in_part: frozenset[str]


def brief(
    snapshot: Snapshot, exchanges: Sequence[Exchange], lesson: Lesson, wanted: Sequence[str], later: Since, written: str
) -> Briefing:
    """`wanted` are the memories that the writer has asked to see."""
    memories = snapshot.memories
    subject = "\n".join([lesson.text, *(exchange.typed[:2_000] for exchange in exchanges)])
    corpus = Corpus((name, f"{name} {note.description} {note.body}") for name, note in memories.items())
    ranked = corpus.search(subject)
    relevant = _fitting(ranked[:1], memories, _CLOSEST_BYTES) | _fitting(ranked[:_RELEVANT], memories, _RELEVANT_BYTES)
    whole = _fitting(list(dict.fromkeys([*wanted, *relevant])), memories, _ASKED_FOR_BYTES)
    too_large = [name for name in wanted if name in memories and name not in whole]
    in_part = {name: memories[name] for name in too_large[:_EXCERPTS]}
    seen = whole | in_part

    others = [memories[name] for name in dict.fromkeys([*ranked, *memories]) if name not in seen]
    budget = _LARGE_CATALOGUE_BYTES if len(memories) > _LARGE_FOLDER else _CATALOGUE_BYTES
    later_words = (f"{quote.at.astimezone():%Y-%m-%d}: {one_line(quote.text, 300)}" for quote in reversed(later.quotes))
    prompt = _instructions(exchanges, lesson).then(
        block("other memories, not shown in full", _catalogue(others, budget)),
        block(f"lines of {INDEX} on this subject", _index_lines(snapshot.text(INDEX) or "", subject)),
        *map(memory_block, whole.values()),
        *(_excerpt(note, subject) for note in in_part.values()),
        prompts_shown(exchanges, 2_000),
        block("Claude has already written this to memory", written),
        block("the user has said this since, and it is saved", within(1_500, later_words)),
        repeats.paragraph(exchanges),
        block(_label(lesson), lesson.text),
    )
    return Briefing(prompt, seen, frozenset(in_part))


def _instructions(exchanges: Sequence[Exchange], lesson: Lesson) -> Prompt:
    """Only what a person has told Claude can become a rule."""
    paragraphs = [declarations.paragraph()]
    if not lesson.is_to_forget and any(each.is_a_persons and each.said for each in exchanges):
        paragraphs.append(proposed.paragraph())
    return Prompt(Prompt.load(__file__, "writer").fixed.replace("{more}", "\n\n".join(paragraphs)))


def _catalogue(closest_first: Sequence[Note], budget: int) -> list[str]:
    """The closest are described. A name says enough of the rest, at a fifth of the cost."""
    described = max(_FEWEST_DESCRIBED, len(closest_first) // 8)
    rows = [catalogue_line(note) for note in closest_first[:described]]
    rows += [f"{note.name} (locked)" if note.is_locked else note.name for note in closest_first[described:]]
    return sorted(within(budget, rows))


def _label(lesson: Lesson) -> str:
    if lesson.is_to_forget:
        return "what the user asked to have forgotten"
    if lesson.is_asked_for:
        return "what the user asked to have remembered"
    if lesson.kind == "again":
        return "a correction that the user seems to have given before"
    return "what seemed worth saving"


def _index_lines(text: str, subject: str) -> list[str]:
    """The lines most like the subject, then prose, whose facts no catalogue shows."""
    rows = [clip(row.rstrip(), _INDEX_BYTES // 2) for row in lines(text) if row.strip()]
    ranked = Corpus((row, row) for row in rows).search(subject)
    entries = {row.rstrip() for entry in index.entries(text) for row in lines(text[entry.start : entry.end])}
    prose = [row for row in rows if row not in entries and not row.startswith("#")]
    chosen = set(within(_INDEX_BYTES, dict.fromkeys([*ranked[:_INDEX_LINES], *prose])))
    return [row for row in dict.fromkeys(rows) if row in chosen]


def _excerpt(note: Note, subject: str) -> str:
    """Its header, the lines on the subject, and its end, where an addition can go."""
    text = note.text
    body = frontmatter.split(text).body
    header = clip(text.removesuffix(body), _END_BYTES)
    end = body.encode()[-_END_BYTES:].decode(errors="ignore")
    middle = bearing_on(subject, body.removesuffix(end), _EXCERPT_BYTES)
    return block(f"memory, too long to show whole, so use edits: {note.name}", [header, *middle, "[…]", end])


def _fitting(names: Sequence[str], memories: Mapping[str, Note], budget: int) -> dict[str, Note]:
    taken = {}
    for name in names:
        if name in memories and (cost := size(memory_block(memories[name]))) <= budget:
            taken[name] = memories[name]
            budget -= cost
    return taken
