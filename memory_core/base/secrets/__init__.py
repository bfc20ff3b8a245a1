"""Finding and masking credentials.

Some give themselves away by their format (`formats`). The rest are found by a word near them (`labels`): in a sentence
or a setting (`statements`), in a table (`tables`) or on a command line (`commands`). `values` tells a password from
the other things that stand in such places.

Whole folders pass through here. One scan finds the labels, and each looks only a bounded way around itself.
"""

from collections.abc import Iterator
from typing import Annotated

from pydantic import AfterValidator

from memory_core.base.secrets import commands, formats, labels, statements
from memory_core.base.secrets.tables import Tables
from memory_core.base.secrets.values import MASK, Span

__all__ = ["MASK", "Masked", "kind_in", "mask"]

# A mask changes the length of its line, which can bring another value within a label's reach.
_ROUNDS = 8


def kind_in(text: str) -> str | None:
    """What sort of secret the text holds, if any. Safe to print."""
    for kind, _ in _secrets(text):
        return kind
    return None


def mask(text: str) -> str:
    """Mask before shortening: half a key no longer looks like one."""
    for _ in range(_ROUNDS):
        spans = sorted(span for _, span in _secrets(text))
        if not spans:
            break
        text = _covered(text, spans)
    return text


Masked = Annotated[str, AfterValidator(mask)]


def _secrets(text: str) -> Iterator[tuple[str, Span]]:
    yield from formats.find(text)
    tables = Tables(text)
    for label in labels.find(text):
        if label.role == "command":
            spans = commands.passwords(text, label)
        else:
            spans = [*tables.values(label), *statements.values(text, label)]
        for span in spans:
            yield "a credential", span


def _covered(text: str, spans: list[Span]) -> str:
    pieces = []
    done = 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + text[done:]
