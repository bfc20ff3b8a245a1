"""Haiku's quick look at a turn: is there anything to save?"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memory_core.base import limits
from memory_core.folder.names import INDEX
from memory_core.llm.model import Model
from memory_core.llm.prompts import Prompt, bearing_on, block
from memory_core.store.queue_file import Exchange
from memory_fork import reach, verdict
from memory_fork.exchange import turns_shown
from memory_fork.verdict import Lesson

_INDEX_BYTES = 1_400
_TYPED_BYTES = 4_000
_ANSWER_BYTES = 1_500


def judge(model: Model, exchanges: Sequence[Exchange], folder: Path, written: str) -> Lesson | None:
    """What to save, or None. It runs after every turn, so it reads the index and not the folder.

    It is shown only the part that Claude Code loads: a line past the cut is not "already in memory".
    """
    subject = "\n".join(exchange.typed + exchange.answer[:_ANSWER_BYTES] for exchange in exchanges)
    prompt = Prompt.load(__file__, "judge").then(
        block(INDEX, bearing_on(subject, reach.loaded(_index(folder)), _INDEX_BYTES)),
        turns_shown(exchanges, _TYPED_BYTES, _ANSWER_BYTES),
        block("Claude has already written this to memory", written),
    )
    return verdict.read(model.quick(prompt))


def _index(folder: Path) -> str:
    with suppress(FileNotFoundError), (folder / INDEX).open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(limits.FILE_BYTES)
    return ""
