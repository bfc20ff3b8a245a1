"""Finding and masking credentials.

Some give themselves away by their format (`formats`). The rest are found by a word near them (`labels`): in a sentence
or a setting (`statements`), in a table (`tables`) or on a command line (`commands`). `values` tells a password from
the other things that stand in such places.

A random-looking value that has been found once is a secret wherever it stands for the rest of the job (`known`). A job
is one process, so those values are kept here, end with it, and are never written down.

Whole folders pass through here. One scan finds the labels, and each looks only a bounded way around itself.
"""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Annotated

from pydantic import AfterValidator

from memory_core.base.secrets import commands, formats, known, labels, statements
from memory_core.base.secrets.tables import Tables
from memory_core.base.secrets.values import MASK, Span

__all__ = ["MASK", "Masked"]

# A mask changes the length of its line, which can bring another value within a label's reach.
_ROUNDS = 8

_known = known.Values()
_unread: dict[str, Callable[[], Iterable[str]]] = {}


def kind_in(text: str) -> str | None:
    """What sort of secret the text holds, if any. Safe to print."""
    for kind, _ in _secrets(text):
        return kind
    return None


def mask(text: str) -> str:
    """Mask before shortening: half a key no longer looks like one."""
    for _ in range(_ROUNDS):
        spans = [span for _, span in _secrets(text)]
        if not spans:
            break
        text = _covered(text, spans)
    return text


Masked = Annotated[str, AfterValidator(mask)]


def mask_known(text: str) -> str:
    """For a text whose parts were masked one by one, when a later part may have given away a value in an earlier."""
    return _covered(text, _known_in(text))


def learn(*texts: str) -> None:
    """Take note of their secrets, before any of them is masked or shortened."""
    for text in texts:
        for value in values_in(text):
            _known.add(value)


def look_in(place: str, texts: Callable[[], Iterable[str]]) -> None:
    """As `learn`, but the texts are read only if this job goes on to look for a secret."""
    _unread[place] = texts


def start_afresh() -> None:
    _known.clear()
    _unread.clear()


def values_in(text: str) -> set[str]:
    """The secrets that their format or a label gives away."""
    return {text[start:end] for _, (start, end) in _given_away(text)}


def gives_away_a_random_one(text: str) -> bool:
    return known.may_hold_one(text) and any(map(known.looks_random, values_in(text)))


def holds(text: str, value: str) -> bool:
    """Whether the text has this secret. One that could be an ordinary word counts only where a label gives it away."""
    return value in text and (known.looks_random(value) or value in values_in(text))


def without(text: str, values: Collection[str], gap: str = MASK) -> str:
    """With `gap` in place of these secrets, wherever the text `holds` them."""
    present = [value for value in values if value in text]
    if not present:
        return text
    labelled = [(start, end) for _, (start, end) in _given_away(text) if text[start:end] in present]
    return _covered(text, [*labelled, *known.Values(present).find(text)], gap)


def _secrets(text: str) -> Iterator[tuple[str, Span]]:
    found = list(_given_away(text))
    for _, (start, end) in found:
        _known.add(text[start:end])
    yield from found
    for span in _known_in(text):
        yield "a credential", span


def _known_in(text: str) -> Iterator[Span]:
    while _unread:
        learn(*_unread.popitem()[1]())
    return _known.find(text)


def _given_away(text: str) -> Iterator[tuple[str, Span]]:
    yield from formats.find(text)
    tables = Tables(text)
    for label in labels.find(text):
        if label.role == "command":
            spans = commands.passwords(text, label)
        else:
            spans = [*tables.values(label), *statements.values(text, label)]
        for span in spans:
            yield "a credential", span


def _covered(text: str, spans: Iterable[Span], gap: str = MASK) -> str:
    pieces = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], gap]
        done = max(done, end)
    return "".join(pieces) + text[done:]
