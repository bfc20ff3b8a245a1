"""Passages of other memories that bear on those being read.

A correction hides in a note on another subject, and one sentence of the note that it outdates shows the clash.
Ten such sentences cost what one whole memory does.
"""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence

from dream_pass.evidence import states_something
from memory_core.base import secrets, sentences
from memory_core.base.text import size
from memory_core.folder.ranking import Corpus
from memory_core.folder.snapshot import Note

_LONGEST = 200
_BREAK = re.compile(r"\n\s*\n|\n(?=[ \t]*(?:[-*+|#>]|\d+[.)]))")
_MATCHES_PER_PASSAGE = 3
# Words such as "moved" and "no longer" are how a correction shows.
_STATES_SOMETHING_WEIGHT = 1.5
# Most claims that go stale give a number, and so do their corrections.
_NUMBERS_WEIGHT = 1.5
_DIGIT = re.compile(r"\d")
# A sentence's best match counts for more than its second, so that one subject does not take all the room.
_NEXT_MATCH_WEIGHT = 0.75
# For the tags and the date that go around one memory's passages.
_WRAPPING_BYTES = 75


def bearing_on(texts: Iterable[str], others: Sequence[Note], room: int) -> dict[str, list[str]]:
    """Each memory's passages, word for word and in their own order."""
    passages: dict[str, tuple[str, str]] = {}
    for note in others:
        for passage in passages_of(f"{note.header.get('description', '')}\n\n{note.body}"):
            passages[f"{len(passages):07}"] = (note.name, passage)
    if not passages:
        return {}
    scores = _scores(texts, {key: passage for key, (_, passage) in passages.items()})

    chosen = []
    named = set()
    for key in sorted(scores, key=lambda key: (-scores[key], key)):
        name, passage = passages[key]
        cost = size(passage) + len("\n[…]\n".encode())
        if name not in named:
            cost += _WRAPPING_BYTES + size(name)
        if cost <= room:
            room -= cost
            chosen.append(key)
            named.add(name)
    found: dict[str, list[str]] = {}
    for key in sorted(chosen):
        name, passage = passages[key]
        found.setdefault(name, []).append(passage)
    return found


def passages_of(text: str) -> Iterator[str]:
    """Paragraphs and list items, with long ones cut between sentences."""
    # A secret that was cut in two would no longer be recognised.
    for paragraph in _BREAK.split(secrets.mask(text)):
        ends = sentences.ends(paragraph)
        start = 0
        while start < len(paragraph):
            end = start + _LONGEST
            if end < len(paragraph):
                space = paragraph.rfind(" ", start + _LONGEST // 2, end)
                end = max(ends[bisect(ends, start) : bisect(ends, end)], default=end if space < 0 else space)
            if passage := paragraph[start:end].strip():
                yield passage
            start = end


def _scores(texts: Iterable[str], passages: Mapping[str, str]) -> dict[str, float]:
    corpus = Corpus(passages.items())
    scores: dict[str, float] = {}
    for text in texts:
        for query in passages_of(text):
            matches = corpus.matches(query)
            weight = _STATES_SOMETHING_WEIGHT if matches and states_something(query) else 1
            for key in sorted(matches, key=matches.__getitem__, reverse=True)[:_MATCHES_PER_PASSAGE]:
                score = matches[key] * weight
                if _DIGIT.search(query) and _DIGIT.search(passages[key]):
                    score *= _NUMBERS_WEIGHT
                scores[key] = max(scores.get(key, 0), score)
                weight *= _NEXT_MATCH_WEIGHT
    return scores
