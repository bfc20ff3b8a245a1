"""The band above the prompt: one row for dreams, one for saves, one for the inbox."""

from pathlib import Path

from memory_core.base.text import count, one_line
from memory_core.changes.runs import Run
from memory_core.claude.workspace import Workspace
from memory_core.rules import places
from memory_core.screen.view import Band, Button, Colour, Press, Row, Slot, Text, row
from memory_core.store.erasing.owed import Owed, offer_id
from memory_core.store.folder import Store


def working(slot: Slot, text: str) -> Band:
    stopped = f"{text.partition(':')[0]}: stopped before it finished"
    return Band(
        slot=slot,
        rows=[row(Text(text=one_line(text), is_dim=True, fit="cut"))],
        if_abandoned=[_row(slot, stopped, "warning")],
    )


def passing(text: str) -> Band:
    """Progress that goes away when its job ends."""
    return Band(slot="notice", rows=[row(Text(text=one_line(text), is_dim=True, fit="cut"))], if_abandoned=[])


def saying(slot: Slot, text: str, colour: Colour | None = None) -> Band:
    return Band(slot=slot, rows=[_row(slot, text, colour)])


def outcome(folder: Path, run: Run) -> Band:
    """An undo or a redo takes the row of the run that it concerns, so that no row is left with a spent button."""
    from memory_core.screen import report

    slot: Slot = "memory" if Store(folder).history.original(run).kind in {"save", "forget"} else "dream"
    if run.status == "failed":
        return saying(slot, report.headline(run), "error")

    def button(label: str, **asked: object) -> Button:
        press = Press.model_validate({"folder": str(folder), "id": run.id, "slot": slot} | asked)
        return Button(key=f"{slot}-{label.lower()}", label=label, press=press)

    buttons = []
    if run.status == "preview":
        buttons = [button("Open", page="preview"), button("Accept", verb="accept", id="preview")]
    elif run.status == "applied":
        buttons = [button("Open", page="run")]
        if run.files and run.kind != "forget":
            buttons.append(button("Redo" if run.kind == "undo" else "Undo", verb="undo"))
    elif run.refused:
        buttons = [button("Open", page="run", id=run.at.isoformat())]
    rows = [_row(slot, report.headline(run), None, *buttons)]
    return Band(slot=slot, rows=[*rows, *copies_remain(folder, run)])


def copies_remain(folder: Path, run: Run) -> list[Row]:
    """If the run took out what the user asked Claude to forget."""
    if not Owed(folder, "spoken").marks_of(run):
        return []
    press = Press(folder=str(folder), verb="accept", id=offer_id(run), slot="memory")
    text = Text(text="Memory: copies of it remain, and wait in /dream review", colour="warning", fit="wrap")
    return [row(text, Button(key=f"memory-erase-{press.id}", label="Erase for good", press=press))]


def inbox(workspace: Workspace) -> Band:
    from memory_core.actions import review  # It brings all the checks, and most jobs show no inbox.

    waiting = len(review.waiting(workspace))
    offer = _rule_offer(workspace)
    if not waiting:
        return Band(slot="review", rows=offer)
    opener = Button(key="review-open", label="Review", press=Press(folder=str(workspace.folder), page="inbox"))
    text = f"Memory: {count(waiting, 'change waits', 'changes wait')} for review"
    return Band(slot="review", rows=[_row("review", text, "warning", opener), *offer])


def _rule_offer(workspace: Workspace) -> list[Row]:
    if not places.may_have_rules(workspace):
        return []
    from memory_core.screen import rules

    return rules.band_rows(workspace)


def _row(slot: Slot, text: str, colour: Colour | None, *buttons: Button) -> Row:
    words = Text(text=one_line(text, 140 if buttons else 400), colour=colour, fit="wrap")
    return row(words, *buttons, Button(key=f"{slot}-hide", label="Hide"))
