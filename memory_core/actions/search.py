"""Searching the memories, the index's own prose and, on request, the archive."""

from dataclasses import dataclass

from memory_core.base import secrets
from memory_core.base.text import count
from memory_core.claude.workspace import Workspace
from memory_core.folder import frontmatter, index, links
from memory_core.folder.links import Links
from memory_core.folder.search import Query, Text
from memory_core.folder.snapshot import Note, Snapshot
from memory_core.store import archive
from memory_core.store.folder import Store

_LINE_CHARACTERS = 200


@dataclass(frozen=True)
class Result:
    note: Note
    score: float
    line: str
    # None if the match is in the file's name or its index entry.
    line_number: int | None
    is_archived: bool


@dataclass(frozen=True)
class Found:
    results: list[Result]
    # How many match, past the limit too.
    total: int
    # How many of them have every word. They come first.
    with_every_word: int

    def above(self, place: int) -> str:
        """What to say before the result at this place, if the lesser matches begin there."""
        if place != self.with_every_word:
            return ""
        if not place:
            return "No memory has every word. These have some:"
        return f"{count(self.total - place, 'more has', 'more have')} only some of the words:"


def search(
    workspace: Workspace, typed: str, limit: int, *, with_archive: bool = False, characters: int = _LINE_CHARACTERS
) -> Found:
    """Best first. A limit of 0 is none."""
    query = Query(typed)
    store = Store.of(workspace)
    snapshot = store.read()
    texts = _texts(snapshot)
    in_folder = len(texts)
    if with_archive:
        texts += [Text(each.note) for each in archive.listed(store, snapshot)]
    ranked = query.rank(texts)
    whole = {place for place, _ in ranked if len(query.terms) == 1 or query.is_all_in(texts[place])}
    best_of_the_rest = max((score for place, score in ranked if place not in whole), default=0)
    ranked = [(place, score + best_of_the_rest * (place in whole)) for place, score in ranked]
    ranked.sort(key=lambda each: -each[1])
    results = []
    for place, score in ranked[: limit or None]:
        number, line = _matching_line(query, texts[place])
        results.append(Result(texts[place].note, score, query.excerpt(line, characters), number, place >= in_folder))
    return Found(results, len(ranked), len(whole))


def _texts(snapshot: Snapshot) -> list[Text]:
    """An entry's words count for its memory. The rest of an index can hold facts that are in no file."""
    known = Links(snapshot)
    listed_as = {}
    indexes = []
    for source, note in snapshot.indexes.items():
        blanks = []
        for name, entry in index.listed(note.text, source, known).items():
            if name in snapshot.memories:
                listed_as[name] = f"{entry.title} — {entry.hook}".removesuffix(" — ")
                blanks.append((entry.start, entry.end, "\n" * note.text.count("\n", entry.start, entry.end)))
        indexes.append(Text(Note(source, links.splice(note.text, blanks)), is_named=False))
    return [*(Text(note, listed_as.get(name, "")) for name, note in snapshot.memories.items()), *indexes]


def _matching_line(query: Query, text: Text) -> tuple[int | None, str]:
    """From the body if it has one, then from the description, then from the index."""
    whole = text.note.text
    lines = dict(enumerate(whole.split("\n"), 1))
    header_lines = whole.count("\n") - frontmatter.split(whole).body.count("\n")
    number = query.best_line({number: line for number, line in lines.items() if number > header_lines})
    if number:
        return number, _masked(lines[number], whole)
    description = secrets.mask(text.note.description)
    if query.best_line({1: description}):
        stated = (number for number, line in lines.items() if line.lower().startswith("description"))
        return next(stated, None), description
    if query.best_line({1: text.listed_as}):
        return None, secrets.mask(text.listed_as)
    return None, description


def _masked(line: str, whole: str) -> str:
    """A line of a private key, or of a table of passwords, is known for a secret only by the lines above it."""
    masked = secrets.mask(whole)
    for candidate in (line, secrets.mask(line)):
        if candidate in masked:
            return candidate
    return secrets.MASK
