"""The last preview, kept so that accepting it takes no second dream."""

from pathlib import Path
from typing import Any

from pydantic import Field

from memory_core.base import state
from memory_core.base.records import Record
from memory_core.base.values import Stored
from memory_core.changes.change import Proposal
from memory_core.changes.runs import Quote, Run


class Preview(Stored):
    run: Run | None = None
    proposal: Proposal = Field(default_factory=Proposal)
    quotes: tuple[Quote, ...] = ()
    # The proposed rules that passed their tests. As JSON, since their model lives in a layer above.
    rules: tuple[dict[str, Any], ...] = ()
    # Whether the user handed us the plan, which outweighs their having rejected or undone it before.
    is_asked_for: bool = False


def of(folder: Path) -> Record[Preview]:
    return Record(state.of_folder(folder, "preview.json"), Preview)
