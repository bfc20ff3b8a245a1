"""What waits in `review` besides the inbox: things that need the user's consent one by one.

`accept all` and `reject all` never reach an offer. Each feature keeps its own, and has a row in `_SOURCES`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module

from memory_core.actions import Done
from memory_core.claude.workspace import Workspace

# Modules of this folder that have `offers(workspace) -> list[Offer]`. They are imported when review is opened.
_SOURCES = (
    "forget_offer",
    "forgotten_elsewhere",
    "rules",
    "suggest",
    "rival_preferences",
    "imported_preferences",
)


@dataclass(frozen=True)
class Offer:
    # It begins with a letter past `f`, so that it is never the id of a held change.
    id: str
    label: str
    # All that the user must read before they accept. The first line also stands in the list.
    lines: Sequence[str]
    accept: Callable[[], list[Done]]
    reject: Callable[[], None]
    # What to say once it is accepted, besides its runs.
    accepted: str = ""
    # A rule is answered with `remind`, `ask` or `no`. Each of these gives that answer, and returns what to say.
    answers: Mapping[str, Callable[[], str]] = field(default_factory=dict)


def waiting(workspace: Workspace) -> list[Offer]:
    found: list[Offer] = []
    for source in _SOURCES:
        found += import_module(f"memory_core.actions.{source}").offers(workspace)
    return found


def find(workspace: Workspace, offer_id: str) -> Offer | None:
    wanted = offer_id.lower()
    if wanted in {"all", "preview"} or wanted[:1] <= "f":
        return None
    return next((offer for offer in waiting(workspace) if offer.id == wanted), None)
