"""The offer to bring a moved repository's memory over, its button, and what to say after a move."""

from typing import TYPE_CHECKING

from memory_core.actions import Done
from memory_core.actions.move_offer import Offer
from memory_core.base.text import count, one_line
from memory_core.claude.workspace import Workspace
from memory_core.screen import bands
from memory_core.screen.buttons import Outcome
from memory_core.screen.view import Band, Press

if TYPE_CHECKING:
    from memory_core.actions.move import Moved
    from memory_core.store.travel import merge

RELOAD = "Claude reads the index after /clear, or in the next conversation."


def offer_band(workspace: Workspace, offer: Offer) -> Band:
    old = one_line(str(offer.project))
    what = count(offer.memories, "memory", "memories") if offer.memories else "its memory"
    press = Press(folder=str(workspace.folder), verb="move", file=str(offer.folder), slot="offer")
    return bands.asking(
        "offer",
        f"This repository has moved, and left {what} behind.",
        bands.key("Bring it over", "y", press),
        more=[f"This repository was at {old}. To bring its memory over later: /dream move {old}"],
    )


def bring_over(workspace: Workspace, press: Press) -> Outcome:
    from memory_core.actions import move

    moved = move.move(workspace, move.source_of(workspace, press.file).place)
    return Outcome([Done(moved.folder, moved.outcome.run)], [*archive_rows(moved.outcome), *afterword(moved), RELOAD])


def archive_rows(outcome: "merge.Outcome") -> list[str]:
    rows = [f"Refused {notice.what}: {notice.why}." for notice in outcome.not_archived]
    if outcome.archived:
        rows.append(f"Added to the archive: {count(len(outcome.archived), 'text')}.")
    return rows


def afterword(moved: "Moved") -> list[str]:
    rows = [f"{notice.what} stayed behind: {notice.why}." for notice in moved.left_behind]
    along = {"earlier change": moved.runs, "rule": moved.rules}
    if parts := [count(number, noun) for noun, number in along.items() if number]:
        rows.append(f"{' and '.join(parts)} came along.")
    if moved.turns:
        rows.append(f"The next conversation here sees to {count(moved.turns, 'turn')} that had not been saved yet.")
    rows.append(f"The old folder, {moved.source.folder}, is as it was.")
    if not (moved.left_behind or moved.outcome.merged.refused or moved.outcome.not_archived):
        rows[-1] += " You may delete it."
    return rows
