"""Haiku's quick look at a turn: is there anything to save?"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memory_core.base import limits
from memory_core.base.errors import ReplyError
from memory_core.base.secrets import mask
from memory_core.base.text import one_line
from memory_core.folder.names import INDEX
from memory_core.llm.model import Model
from memory_core.llm.prompts import Prompt, bearing_on, block
from memory_core.store.queue import Exchange
from memory_fork.exchange import shown

_INDEX_BYTES = 4_000
_TYPED_BYTES = 4_000
_ANSWER_BYTES = 1_500
_UPDATE = re.compile(r"^[\W_]*UPDATE\b[\W_]*?[:：\n][\s*_]*(.*)", re.IGNORECASE | re.DOTALL | re.MULTILINE)
_SKIP = re.compile(r"[\W_]*SKIP\b", re.IGNORECASE)


def judge(model: Model, exchanges: Sequence[Exchange], folder: Path) -> str | None:
    """What to save, or None. It runs after every turn, so it reads the index and not the folder."""
    subject = "\n".join(exchange.typed + exchange.answer[:_ANSWER_BYTES] for exchange in exchanges)
    prompt = Prompt.load(__file__, "judge").then(
        block(INDEX, bearing_on(subject, _index(folder), _INDEX_BYTES)),
        shown(exchanges, _TYPED_BYTES, _ANSWER_BYTES),
    )
    reply = model.quick(prompt)
    if update := _UPDATE.search(reply):
        return one_line(mask(update[1]), 600) or "what this turn taught"
    if _SKIP.match(reply):
        return None
    raise ReplyError("haiku: answered neither SKIP nor UPDATE")


def _index(folder: Path) -> str:
    with suppress(FileNotFoundError), (folder / INDEX).open(encoding="utf-8", errors="replace") as file:
        return file.read(limits.FILE_BYTES)
    return ""
