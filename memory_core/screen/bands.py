"""The band above the prompt. This file decides what may interrupt, what comes first, and how long it shows.

Rank      What                                                               Shows until
TROUBLE   A failure, or harm such as a stored secret                         the next prompt
QUESTION  A rule that answers this conversation's correction or was          it is answered or hidden
          suspended, and the offers that are made only once
WARNING   Something that is no longer as the user would expect               the next prompt
OUTCOME   What a save, a dream or a button did                               the next prompt
ASIDE     Work in progress, and the greeting                                 the work ends, or the next prompt
COUNT     How much waits in review. Beside other words it is only a button   the next prompt

All else waits in review. The relay draws at most two rows of what has been sent, highest rank first, and adds Hide.
Only a band's first text is sure of a place there. The rest is behind More.
"""

from collections.abc import Sequence
from pathlib import Path

from memory_core.base.text import digest, one_line
from memory_core.changes.runs import Run
from memory_core.claude.workspace import Workspace
from memory_core.rules import places
from memory_core.screen.view import Band, Button, Colour, Press, Row, Slot, Text, line, row
from memory_core.store.erasing.owed import Owed, offer_id
from memory_core.store.folder import Store
from memory_core.store.local import activity

COUNT, ASIDE, OUTCOME, WARNING, QUESTION, TROUBLE = range(6)
_RANKS: dict[Colour | None, int] = {"error": TROUBLE, "warning": WARNING}
_LONGEST = 600


def key(label: str, hotkey: str, press: Press) -> Button:
    """Its letter works once the band has the keyboard. A digit would work from the prompt too, so none has one."""
    name = f"{press.slot}-{label.lower().replace(' ', '-')}"
    return Button(key=name, label=label, hotkey=hotkey, press=press, is_plain=True)


def working(slot: Slot, text: str) -> Band:
    stopped = line(f"{text.partition(':')[0]}: stopped before it finished", "warning")
    return Band(slot=slot, rows=[_progress(text)], rank=ASIDE, if_abandoned=[stopped])


def passing(text: str) -> Band:
    """Progress that goes away when its job ends."""
    return Band(slot="notice", rows=[_progress(text)], rank=ASIDE, if_abandoned=[])


def saying(slot: Slot, text: str, colour: Colour | None = None, *buttons: Button) -> Band:
    words = Text(text=one_line(text, _LONGEST), colour=colour, fit="wrap")
    return Band(slot=slot, rows=[row(words, *buttons)], rank=_RANKS.get(colour, OUTCOME))


def aside(text: str) -> Band:
    """A remark that must not take the place of the outcome that it goes with."""
    return saying("notice", text).but(rank=ASIDE)


def asking(slot: Slot, question: str, *answers: Button, more: Sequence[str] = ()) -> Band:
    """A question that does not fit in a row can be answered only where all of it shows."""
    words = Text(text=one_line(question), colour="suggestion", fit="wrap")
    return Band(slot=slot, rows=[row(words, *answers), *map(line, more)], rank=QUESTION, stays=True)


def unless_hidden(folder: Path, band: Band, about: Sequence[str]) -> Band:
    """For what would be said again. Once it is hidden, it comes back only when it is `about` something new."""
    marks = [digest(each) for each in about]
    if activity.are_hidden(folder, marks):
        return Band(slot=band.slot)
    return band.but(on_hide=Press(folder=str(folder), verb="hide", words=" ".join(marks)))


def outcome(folder: Path, run: Run) -> Band:
    """An undo or a redo takes the place of the run that it concerns, so that no spent button is left."""
    from memory_core.screen import report

    history = Store(folder).history
    slot: Slot = "memory" if history.original(run).kind in {"save", "forget"} else "dream"
    if run.status == "failed":
        return saying(slot, report.headline(run), "error")

    at = Press(folder=str(folder), id=run.id, slot=slot)
    buttons = []
    if run.status == "preview":
        buttons = [key("Open", "o", at.but(page="preview")), key("Accept", "y", at.but(verb="accept", id="preview"))]
    elif run.status == "applied":
        buttons = [key("Open", "o", at.but(page="run"))]
        if run.files and run.kind != "forget":
            buttons.append(key("Redo" if run.kind == "undo" else "Undo", "u", at.but(verb="undo")))
    elif run.refused:
        buttons = [key("Open", "o", at.but(page="run", id=run.at.isoformat()))]
    texts = history.texts_if_kept(run) if run.kind == "save" and run.files else {}
    words = Text(text=one_line(report.headline(run, texts), _LONGEST), fit="cut" if buttons else "wrap")
    return with_erasing(Band(slot=slot, rows=[row(words, *buttons)], rank=OUTCOME), folder, run)


def with_erasing(band: Band, folder: Path, run: Run) -> Band:
    """If the run took out what the user asked Claude to forget. Its button has no letter, since nothing undoes it."""
    if not Owed(folder, "spoken").marks_of(run):
        return band
    press = Press(folder=str(folder), verb="accept", id=offer_id(run), slot="memory")
    erase = Button(key=f"memory-erase-{press.id}", label="Erase for good", press=press)
    words, *buttons = band.rows[0].cells
    if isinstance(words, Text) and band.rank < WARNING:
        words = Text(text=f"{words.text}, but copies of it remain in our backups", colour="warning", fit="wrap")
    return band.but(rows=[row(words, *buttons, erase), *band.rows[1:]], rank=max(band.rank, WARNING))


def standing(workspace: Workspace) -> list[Band]:
    """What stays so until the user acts. Send it whenever that may have changed."""
    if not places.may_have_rules(workspace):
        return [inbox(workspace), Band(slot="rule")]
    from memory_core.screen import rules

    return [inbox(workspace), rules.question(workspace)]


def inbox(workspace: Workspace) -> Band:
    """Offers are in the count, but only a change or a question brings it up."""
    from memory_core.actions import review  # It brings all the checks, and most jobs show no inbox.

    ids = [held.id for held in review.waiting(workspace)]
    band = unless_hidden(workspace.folder, Band(slot="review", rank=COUNT), ids)
    if not band.on_hide:
        return band
    total = review.total(workspace)
    opener = key(f"Review ({total:,})", "r", Press(folder=str(workspace.folder), page="inbox"))
    return band.but(rows=[row(Text(text=f"Memory: {review.in_words(total)}", fit="cut"), opener)])


def harm(workspace: Workspace) -> Band:
    from memory_core.actions import check

    snapshot, found = check.harms(workspace)
    if not found:
        return Band(slot="harm")
    text = f"{found[0].file} {found[0].message}"
    if len(found) > 1:
        text += f" (and {len(found) - 1:,} more: /dream check)"
    opener = key("Open", "o", Press(folder=str(workspace.folder), page="memory", file=found[0].file, slot="harm"))
    band = saying("harm", text, "warning", opener).but(rank=TROUBLE)
    return unless_hidden(workspace.folder, band, [finding.key(snapshot) for finding in found])


def _progress(text: str) -> Row:
    return row(Text(text=one_line(text), is_dim=True, fit="cut"))
