"""The panes that ask the user something: the inbox, a held change, a preview, and `forget`."""

from memory_core.actions import forget, offers, review
from memory_core.actions.offers import Offer
from memory_core.actions.review import Held
from memory_core.base import secrets
from memory_core.base.text import count, one_line
from memory_core.changes.runs import Draft
from memory_core.claude.workspace import Workspace
from memory_core.folder.snapshot import Note
from memory_core.screen import held as wording
from memory_core.screen import one_screen, panes
from memory_core.screen.panes import button, choice, close
from memory_core.screen.view import Button, Diff, Field, Pane, Press, Row, Text, gap, line, row
from memory_core.store.folder import Store
from memory_core.store.runs.history import Past

_LISTED = 100
_DIFFS_SHOWN = 6
# About what a pane shows in a terminal of 80 by 45.
_ROWS_IN_SIGHT = 12
_NARROW_COLUMNS = 72
_STAMPS = {"node_type", "originsessionid", "modified"}


def inbox_page(workspace: Workspace, at: Press) -> Pane:
    waiting = review.waiting(workspace)
    offered = offers.waiting(workspace)
    everything: list[Held | Offer] = [*waiting, *offered]
    if not everything:
        return Pane(title="Review", rows=[line("Nothing waits for review."), gap(), row(close())])
    if len(everything) == 1:
        return _one(at, everything[0], None)
    later = review.later_questions(workspace)
    rows = [line(review.in_words(len(everything) + later), is_bold=True), gap()]
    for number, each in enumerate(everything[:_LISTED], 1):
        rows.append(row(choice(at, number, one_line(each.label, 56), page="held", id=each.id)))
        about = each.lines[:1] if isinstance(each, Offer) else [each.reason, wording.gist(each)]
        rows += [line(text, is_dim=True, indent=3) for text in about if text]
    if later:
        rows.append(line(f"{count(later, 'more question')} will follow these.", is_dim=True))
    actions = []
    if any(held.item.can_be_accepted for held in waiting):
        actions.append(button(at, "Accept all", verb="accept", id="all", page="inbox"))
    if waiting:
        actions.append(button(at, "Reject all", verb="reject", id="all", page="inbox"))
    if waiting and offered:
        rows.append(line("“All” leaves out rules, promotions and erasing. Open each to answer it.", is_dim=True))
    return Pane(title="Review", rows=[*rows, gap(), row(*actions, close())])


def held_page(workspace: Workspace, at: Press) -> Pane:
    found = offers.find(workspace, at.id) or review.find(workspace, at.id)
    if found is None:
        return inbox_page(workspace, at)
    back = button(at, "Back", "b", page="inbox")
    if isinstance(found, Held) and found.item.clean_up and not found.is_clean_up:
        whole = review.find(workspace, found.item.clean_up[:6])
        if whole and whole.is_clean_up:
            back = button(at, "Back", "b", page="held", id=whole.id)
    return _one(at, found, back)


def preview_page(workspace: Workspace, at: Press) -> Pane:
    from memory_core.rules import offering  # Late, since every button imports this file.

    draft = review.if_preview_accepted(workspace)
    if at.file in draft.texts:
        back = button(at, "Back", "b", page="preview").but(has_focus=True)
        rows = [
            line(at.file, is_bold=True),
            row(back, close()),
            gap(),
            *panes.diff_rows(*draft.texts[at.file]),
        ]
        return Pane(title="Preview", rows=rows)
    past = Past(draft.record)
    rules = offering.previewed(workspace)
    accept = None
    if draft.writes or draft.run.held or rules:
        accept = button(at, "Accept", "y", verb="accept", id="preview", page="run")
    note = line("Nothing has been written.", is_dim=True)
    return Pane(
        title="Preview",
        rows=[
            *panes.heading(past),
            note,
            row(accept, close()),
            gap(),
            *panes.file_rows(past, at, one_screen.now_true(past.run, draft.texts), page="preview"),
            *(line(f"A rule for {rule.memory} would wait in review: {rule.label}") for rule in rules),
        ],
    )


def forget_page(workspace: Workspace, at: Press) -> Pane:
    note = Store.of(workspace).read().notes.get(at.file)
    keep = close().but(label="Keep it", has_focus=True)
    rows = [
        line(f"Forget {at.file} for good?", is_bold=True),
        line("The memory, its index entry and its copies in our backups go. This cannot be undone.", "warning"),
        *(line(each, "warning") for each in forget.warnings(workspace, at.file)),
        row(keep, button(at, "Forget it", verb="forget", file=at.file, page="run")),
        gap(),
        line(one_line(secrets.mask(note.body), 1_500) if note else "Only copies of it are left.", is_dim=True),
    ]
    return Pane(title="Forget", rows=rows)


def _one(at: Press, each: Held | Offer, back: Button | None) -> Pane:
    rows = [line(each.label, is_bold=True)]
    if isinstance(each, Offer) and each.answers:
        from memory_core.screen import rules  # Every job imports this file, and few have a rule.

        answers = rules.buttons(at.but(id=each.id, page="inbox"))
        return Pane(title="Review", rows=[*rows, *map(line, each.lines), row(*answers, back, close())])
    accept, reject = "Accept", "Reject"
    yes, no = "y", "n"
    if isinstance(each, Offer):
        rows += map(line, each.lines)
    else:
        rows.append(line(wording.why_it_waits(each), "warning"))
        rows += [line(text, is_dim=True) for text in wording.background(each)]
        if each.is_question:
            rows += [*_choices(at, each), row(_answer_field(at, each))]
        if each.item.can_be_accepted:
            draft = review.if_accepted(each)
            rows += [line(f"It no longer applies: {notice.why}", "error") for notice in draft.run.refused]
            rows += _parts(at, each) if each.is_clean_up else _diffs(draft)
            if each.is_clean_up:
                accept, reject = "Accept all parts", "Reject all parts"
                # This page follows the answer to one part, and a key pressed twice must not answer for all.
                yes, no = "a", "r"
            if draft.run.refused and not draft.writes:
                accept = ""
        else:
            accept, reject = "", "Dismiss"
    actions = [button(at, reject, no, verb="reject", id=each.id, page="inbox"), back, close()]
    if accept:
        agree = button(at, accept, yes, verb="accept", id=each.id, page="inbox")
        actions.insert(0, agree.but(rows_to_read=_height(rows)))
    if _height(rows) > _ROWS_IN_SIGHT:
        title = Text(text=each.label, is_bold=True, fit="wrap")
        rows[0] = row(title, Text(text="↓ the buttons follow the text", is_dim=True))
    return Pane(title="Review", rows=[*rows, row(*actions)])


def _choices(at: Press, question: Held) -> list[Row]:
    """They have no digits, since an answer may begin with one."""
    rows = []
    for number, side in enumerate(question.sides(), 1):
        press = Press(folder=at.folder, slot=at.slot, verb="answer", id=question.id, words=side.says, page="inbox")
        chosen = Button(key=f"side-{number}", label="Right", press=press)
        rows.append(row(chosen, Text(text=f"{side.file} says: {side.says}", fit="wrap")))
    return rows


def _answer_field(at: Press, question: Held) -> Field:
    press = Press(folder=at.folder, slot=at.slot, verb="answer", id=question.id, page="inbox")
    hint = "say in a line what is true, or Tab to choose"
    return Field(key=f"answer-{question.id}", label="Answer", placeholder=hint, submit_label="save", press=press)


def _parts(at: Press, whole: Held) -> list[Row]:
    rows = [line("Open a part to see its diff, and to accept or reject it alone.", is_dim=True)]
    for number, part in enumerate(whole.parts[:_LISTED], 1):
        opener = choice(at, number, one_line(part.label, 56), page="held", id=part.id)
        rows.append(row(opener, Text(text=wording.models_reason(part), is_dim=True, fit="cut")))
        if also := wording.further_reason(part):
            rows.append(line(also, "warning", indent=3))
    if len(whole.items) > _LISTED:
        rows.append(line(f"and {len(whole.items) - _LISTED:,} more, which `dream-pass review` lists", is_dim=True))
    return rows


def _diffs(draft: Draft) -> list[Row]:
    rows = []
    for name, texts in list(draft.texts.items())[:_DIFFS_SHOWN]:
        rows += [row(Text(text=name, is_bold=True, fit="cut")), *_text_first(name, *texts)]
    more = len(draft.writes) - _DIFFS_SHOWN
    return [*rows, line(f"and {count(more, 'more file')}", is_dim=True)] if more > 0 else rows


def _text_first(name: str, before: str | None, after: str | None) -> list[Row]:
    """In a low pane, a header drawn line by line would push the text out of sight."""
    old, new = Note(name, before or ""), Note(name, after or "")
    if before is None or after is None:
        note = new if before is None else old
        header = " · ".join(f"{key}: {value}" for key, value in _unstamped(note).items())
        rows = panes.diff_rows(old.body.lstrip("\n"), new.body.lstrip("\n"))
        return [*rows, line(secrets.mask(header), is_dim=True)] if header else rows
    if old.body != new.body and _unstamped(old) == _unstamped(new):
        return panes.diff_rows(before, before.removesuffix(old.body) + new.body)
    return panes.diff_rows(before, after)


def _unstamped(note: Note) -> dict[str, str]:
    return {key: value for key, value in note.header.items() if value and key not in _STAMPS}


def _height(rows: list[Row]) -> int:
    """Roughly, in a narrow terminal."""
    height = 0
    for each in rows:
        cell = each.cells[0]
        # The host does not draw the opening line of a diff.
        text = cell.source.partition("\n")[2] if isinstance(cell, Diff) else getattr(cell, "text", "")
        height += sum(1 + len(part) // _NARROW_COLUMNS for part in text.split("\n"))
    return height
