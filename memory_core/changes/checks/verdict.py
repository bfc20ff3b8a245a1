"""What the checks make of one change."""

from dataclasses import dataclass
from typing import Literal

from memory_core.changes.change import Change
from memory_core.changes.checks.case import Remedy
from memory_core.changes.runs import Quote


@dataclass(frozen=True)
class Verdict:
    change: Change
    outcome: Literal["applied", "held", "refused"]
    reason: str = ""
    remedy: Remedy = ""
    # Those of its quotes that the user really typed.
    quotes: tuple[Quote, ...] = ()
    # If it is held as a part of a large clean-up: why that is held.
    clean_up: str = ""
    # The held changes that take in its facts.
    needs: tuple[Change, ...] = ()
