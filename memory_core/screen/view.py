"""The few things that the relay can draw. Text is made safe here, on its way in."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator

from memory_core.base.text import printable
from memory_core.base.values import Value

Safe = Annotated[str, AfterValidator(printable)]
Colour = Literal["success", "error", "warning", "suggestion"]
Slot = Literal["dream", "memory", "review", "notice", "welcome", "offer", "purged", "rule", "harm"]
Page = Literal["run", "runs", "diff", "inbox", "held", "preview", "forget", "memories", "found", "memory", "promote"]
Verb = Literal[
    "hide",
    "undo",
    "move",
    "delete-left-over",
    "accept",
    "reject",
    "answer",
    "forget",
    "lock",
    "unlock",
    "archive",
    "restore",
    "promote",
    "promote-with-rules",
    "demote",
    "remind",
    "ask",
    "decline",
]


class Press(Value):
    """What a button asks for. The relay hands it back unread."""

    folder: str
    # Something to do, and then a page to show. With no page, the outcome goes to the band.
    verb: Verb | None = None
    page: Page | None = None
    id: str = ""
    file: str = ""
    slot: Slot = "dream"
    # While browsing: the filter or the search, whether the archive is meant, and the page that Back leads to.
    query: str = ""
    is_archived: bool = False
    came_from: Page = "memories"
    # The wording of a preference to promote, or what was typed in a field.
    words: str = ""


class Text(Value):
    type: Literal["text"] = "text"
    text: Safe
    colour: Colour | None = None
    is_dim: bool = False
    is_bold: bool = False
    # How it gives way in a narrow row.
    fit: Literal["keep", "cut", "wrap"] = "keep"


class Button(Value):
    type: Literal["button"] = "button"
    key: str
    label: Safe
    # With nothing to ask for, it closes the pane that it is in.
    press: Press | None = None
    hotkey: str | None = None
    # A hotkey works from anywhere. It is left off in a pane too low to show this many rows, which the user must see.
    rows_to_read: int = 0
    is_plain: bool = False
    has_focus: bool = False


class Diff(Value):
    type: Literal["diff"] = "diff"
    source: Safe


class Choice(Value):
    """One row of a table."""

    file: str
    label: Safe
    facts: Safe
    marks: Safe
    # In lower case. The row shows while every word of the filter is somewhere in this.
    words: str


class Table(Value):
    """A filter over many rows. The relay draws as many as fit, and adds `file` and `query` to what is pressed."""

    type: Literal["table"] = "table"
    # What has the focus: the filter's key, or a row's file.
    key: str
    # New for each table. The host keeps a field's text by its key, and would show that instead of `query`.
    filter_key: str
    has_focus: bool = True
    heading: Safe
    choices: Sequence[Choice]
    query: Safe
    opens: Press
    searches: Press
    buttons: tuple[Button, ...]


class Field(Value):
    """A line for the user to type. Enter hands back `press`, with the line as its `words`."""

    type: Literal["field"] = "field"
    # The host keeps a field's text by its key.
    key: str
    label: Safe
    placeholder: Safe
    submit_label: Safe
    press: Press


Cell = Text | Button | Diff | Table | Field


class Row(Value):
    cells: tuple[Cell, ...]
    indent: int = 0
    may_wrap: bool = False


def row(*cells: Cell | None, indent: int = 0) -> Row:
    present = tuple(filter(None, cells))
    return Row(cells=present, indent=indent, may_wrap=all(isinstance(cell, Button) for cell in present))


def line(
    text: str, colour: Colour | None = None, *, is_dim: bool = False, is_bold: bool = False, indent: int = 0
) -> Row:
    return row(Text(text=text, colour=colour, is_dim=is_dim, is_bold=is_bold, fit="wrap"), indent=indent)


def gap() -> Row:
    return line(" ")


class Band(Value):
    type: Literal["band"] = "band"
    slot: Slot
    rows: Sequence[Row] = ()
    # `bands.py` has the table of these two. One that does not stay goes with the next prompt.
    rank: int = 0
    stays: bool = False
    # What Hide asks for, besides taking it off the screen.
    on_hide: Press | None = None
    # What to show instead, should the job end without another word for this slot.
    if_abandoned: Sequence[Row] | None = None


class Pane(Value):
    type: Literal["pane"] = "pane"
    title: Safe
    rows: Sequence[Row]
