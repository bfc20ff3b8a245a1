"""The panes that ask the user something: the inbox, a held change, a preview, and `forget`."""

from memory_core.actions import review
from memory_core.base import secrets
from memory_core.base.text import count, one_line
from memory_core.changes.change import Change
from memory_core.changes.runs import Draft
from memory_core.claude.workspace import Workspace
from memory_core.screen import panes
from memory_core.screen.panes import button, choice, close
from memory_core.screen.view import Pane, Press, Row, Text, gap, line, row
from memory_core.store.folder import Store
from memory_core.store.history import Past

_LISTED = 100
_DIFFS_SHOWN = 6


def inbox_page(workspace: Workspace, at: Press) -> Pane:
    waiting = review.waiting(workspace)
    items = [held.item for held in waiting]
    if not items:
        return Pane(title="Review", rows=[line("Nothing waits for review."), gap(), row(close())])
    if len(items) == 1:
        return _held(at, waiting[0], is_alone=True)
    actions = row(
        button(at, "Accept all", deed="accept", id="all", page="inbox"),
        button(at, "Reject all", deed="reject", id="all", page="inbox"),
        close(),
    )
    rows = [line(f"{count(len(items), 'change')} wait for review", is_bold=True), actions, gap()]
    for number, item in enumerate(items[:_LISTED], 1):
        rows.append(row(choice(at, number, one_line(item.subject.label, 56), page="held", id=item.id)))
        rows.append(line(item.reason, is_dim=True, indent=3))
    return Pane(title="Review", rows=rows)


def held_page(workspace: Workspace, at: Press) -> Pane:
    for held in review.waiting(workspace):
        if held.item.id == at.id:
            return _held(at, held, is_alone=False)
    return inbox_page(workspace, at)


def preview_page(workspace: Workspace, at: Press) -> Pane:
    draft = review.if_preview_accepted(workspace)
    if at.file in draft.texts:
        back = button(at, "Back", "b", page="preview").model_copy(update={"has_focus": True})
        rows = [
            line(at.file, is_bold=True),
            row(back, close()),
            gap(),
            *panes.diff_rows(*draft.texts[at.file]),
        ]
        return Pane(title="Preview", rows=rows)
    past = Past(draft.record)
    accept = (
        button(at, "Accept", "y", deed="accept", id="preview", page="run") if draft.writes or draft.run.held else None
    )
    note = line("Nothing has been written.", is_dim=True)
    return Pane(
        title="Preview",
        rows=[
            *panes.heading(past),
            note,
            row(accept, close()),
            gap(),
            *panes.file_rows(past, at, page="preview"),
        ],
    )


def forget_page(workspace: Workspace, at: Press) -> Pane:
    note = Store.of(workspace).read().notes.get(at.file)
    keep = close().model_copy(update={"label": "Keep it", "has_focus": True})
    rows = [
        line(f"Forget {at.file} for good?", is_bold=True),
        line("The memory, its index entry and its copies in our backups go. This cannot be undone.", "warning"),
        row(keep, button(at, "Forget it", deed="forget", file=at.file, page="run")),
        gap(),
        line(one_line(secrets.mask(note.body), 1_500) if note else "Only copies of it are left.", is_dim=True),
    ]
    return Pane(title="Forget", rows=rows)


def _held(at: Press, held: review.Held, *, is_alone: bool) -> Pane:
    item = held.item
    is_change = isinstance(item.subject, Change)
    draft = review.if_accepted(held)
    actions = row(
        button(at, "Accept", "y", deed="accept", id=item.id, page="inbox")
        if is_change and not draft.run.refused
        else None,
        button(at, "Reject" if is_change else "Dismiss", "n", deed="reject", id=item.id, page="inbox"),
        None if is_alone else button(at, "Back", "b", page="inbox"),
        close(),
    )
    rows = [
        line(item.subject.label, is_bold=True),
        line(f"Held because {item.reason}" if is_change else item.reason, "warning"),
    ]
    if isinstance(item.subject, Change) and item.subject.why:
        rows.append(line(f"The model's reason: {item.subject.why}", is_dim=True))
    if not is_change:
        rows.append(line("Tell Claude which is right, or edit either file. Then dismiss this.", is_dim=True))
    rows += [line(f"It no longer applies: {notice.why}", "error") for notice in draft.run.refused]
    return Pane(title="Review", rows=[*rows, actions, *_diffs(draft)])


def _diffs(draft: Draft) -> list[Row]:
    rows = []
    for name, texts in list(draft.texts.items())[:_DIFFS_SHOWN]:
        rows += [gap(), row(Text(text=name, is_bold=True, fit="cut")), *panes.diff_rows(*texts)]
    more = len(draft.writes) - _DIFFS_SHOWN
    return [*rows, line(f"and {count(more, 'more file')}", is_dim=True)] if more > 0 else rows
