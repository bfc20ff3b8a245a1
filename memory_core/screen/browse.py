"""The panes for browsing: the list of memories, what a search found, and one memory."""

import unicodedata

from memory_core.actions import archive, lock, restore, search, why
from memory_core.actions import list as listing
from memory_core.actions.list import Listed
from memory_core.base import secrets
from memory_core.base.errors import UsageError
from memory_core.base.text import count
from memory_core.base.values import now
from memory_core.claude.workspace import Workspace
from memory_core.screen import columns, story
from memory_core.screen.buttons import Outcome
from memory_core.screen.panes import close
from memory_core.screen.view import Button, Choice, Pane, Press, Row, Table, Text, gap, line, row

# With the columns and the marks, this fills a pane on a screen 80 wide.
_NAME_CELLS = 31
_RESULTS_SHOWN = 30
_EXCERPT_CHARACTERS = 66
_TEXT_CHARACTERS = 12_000
_CHANGES_SHOWN = 30


def memories_page(workspace: Workspace, at: Press) -> Pane:
    """Every row is sent at once, so that typing in the filter starts no process."""
    found = listing.archived(workspace) if at.is_archived else listing.memories(workspace)
    title, other = ("Archive", "Memories") if at.is_archived else ("Memories", "Archive")
    switch = _button(other, "v", Press(folder=at.folder, page="memories", is_archived=not at.is_archived))
    remarks = [line(remark, is_dim=True) for remark in columns.remarks(found)[-3:]]
    if not found.memories:
        nothing = "The archive is empty." if at.is_archived else "There are no memories yet."
        return Pane(title=title, rows=[line(nothing), *remarks, gap(), row(switch, close())])

    moment = now()
    # The archive can hold several copies of a memory. The newest is the one that `restore` brings back.
    newest = {listed.note.name: listed for listed in reversed(found.memories)}
    choices = [
        Choice(
            file=listed.note.name,
            label=columns.fitted(listed.note.name.removesuffix(".md"), _NAME_CELLS),
            facts=columns.facts(listed, moment),
            marks=columns.marks(listed),
            words=_filter_words(listed),
        )
        for listed in found.memories
        if newest[listed.note.name] is listed
    ]
    here = Press(folder=at.folder, is_archived=at.is_archived)
    filter_key = f"filter-{moment.timestamp()}"
    table = Table(
        key=at.file if at.file in newest else filter_key,
        filter_key=filter_key,
        heading=f"{title.lower():<{_NAME_CELLS}} {columns.HEADING}",
        choices=choices,
        query=at.query,
        opens=here.but(page="memory", came_from="memories"),
        searches=here.but(page="found"),
        buttons=(switch, close()),
    )
    return Pane(title=title, rows=[row(table), *remarks])


def found_page(workspace: Workspace, at: Press) -> Pane:
    found = search.search(
        workspace, at.query, _RESULTS_SHOWN, with_archive=at.is_archived, characters=_EXCERPT_CHARACTERS
    )
    here = Press(folder=at.folder, query=at.query)
    buttons = [_button("All memories", "b", Press(folder=at.folder, page="memories"))]
    if not at.is_archived:
        buttons.append(_button("Archive too", "v", here.but(page="found", is_archived=True)))
    if not found.results:
        buttons[0] = buttons[0].but(has_focus=True)
    heading = f"{count(found.total, 'match', 'matches')} for {secrets.mask(at.query)}"
    if 0 < found.with_every_word < found.total:
        heading += f" ({found.with_every_word:,} with every word)"
    if found.total > len(found.results):
        heading += f", of which these are the best {len(found.results)}"
    rows = [line(heading, is_bold=True), row(*buttons, close())]
    for number, result in enumerate(found.results, 1):
        if lesser := found.above(number - 1):
            rows.append(line(lesser, is_bold=True))
        name = result.note.name
        press = here.but(page="memory", file=name, came_from="found", is_archived=result.is_archived)
        label = columns.fitted(name, 56).rstrip()
        opener = _button(label, str(number) if number < 10 else None, press)
        archived = Text(text="archived", is_dim=True) if result.is_archived else None
        rows.append(row(opener.but(key=f"item-{number}", has_focus=number == 1), archived))
        rows.append(row(Text(text=result.line, is_dim=True, fit="cut"), indent=3))
    return Pane(title="Search", rows=rows)


def memory_page(workspace: Workspace, at: Press) -> Pane:
    here = at.but(verb=None, id="", words="")
    back = _button("Back", "b", here.but(page=at.came_from)).but(has_focus=True)
    try:
        listed = listing.one(workspace, at.file, is_archived=at.is_archived)
    except UsageError as error:  # Another conversation has removed it since the list was drawn.
        return Pane(title="Memory", rows=[line(str(error), "warning"), gap(), row(back, close())])

    rows = [line(listed.note.name, is_bold=True), line(_about(listed), is_dim=True)]
    rows.append(row(back, *_actions(listed, here), close()))
    # Findings stand in for the blank line, since a small terminal gives the pane only six rows.
    rows += [line(finding.message, "warning") for finding in listed.findings] or [gap()]
    rows += _text_rows(listed)
    if not listed.note.is_index:
        told = why.story_of(workspace, listed.note)
        sections = [story.origin(told), story.reach(told), story.changes(told, _CHANGES_SHOWN)]
        for section in filter(None, sections):
            rows += [gap(), *(line(text, is_dim=True) for text in section)]
    return Pane(title="Memory", rows=rows)


def set_lock(workspace: Workspace, press: Press) -> Outcome:
    lock.set_lock(workspace, press.file, is_locked=press.verb == "lock")
    return Outcome()


def put_away(workspace: Workspace, press: Press) -> Outcome:
    return Outcome([archive.archive(workspace, press.file)])


def bring_back(workspace: Workspace, press: Press) -> Outcome:
    return Outcome([restore.restore(workspace, press.file)])


def _actions(listed: Listed, here: Press) -> list[Button]:
    note = listed.note
    forget = _button("Forget", "f", Press(folder=here.folder, page="forget", file=note.name))
    if listed.archived_at:
        restore_it = _button("Restore", "r", here.but(verb="restore", page=here.came_from))
        return [restore_it] if note.is_index else [restore_it, forget]
    if note.is_index:
        return []
    if note.is_locked:
        buttons = [_button("Unlock", "l", here.but(verb="unlock"))]
    else:
        archive_it = _button("Archive", "a", here.but(verb="archive", page=here.came_from))
        buttons = [_button("Lock", "l", here.but(verb="lock")), archive_it, forget]
    if listed.is_promoted:
        return [*buttons, _button("Demote", "d", here.but(verb="demote"))]
    return [*buttons, _button("Promote", "p", here.but(page="promote"))]


def _about(listed: Listed) -> str:
    parts = [listed.note.type, count(listed.bytes, "byte")]
    if listed.archived_at:
        parts.append(f"archived {listed.archived_at.astimezone():%Y-%m-%d}")
    else:
        parts.append(f"changed {listed.modified.astimezone():%Y-%m-%d}")
    if listed.last_read:
        parts.append(f"Claude read it {listed.last_read.astimezone():%Y-%m-%d %H:%M}")
    return " · ".join(filter(None, [*parts, columns.marks(listed)]))


def _text_rows(listed: Listed) -> list[Row]:
    body = secrets.mask(listed.note.body).strip().expandtabs(4)
    rows = [line(listed.description, "suggestion")] if "description" in listed.note.header else []
    rows.append(line(body[:_TEXT_CHARACTERS] or "It has no text."))
    if len(body) > _TEXT_CHARACTERS:
        rows.append(line(f"… and {len(body) - _TEXT_CHARACTERS:,} more characters in the file", "warning"))
    return rows


def _filter_words(listed: Listed) -> str:
    note = listed.note
    words = [note.name, listed.title, listed.description, note.type, columns.marks(listed)]
    return unicodedata.normalize("NFC", " ".join(words)).lower()


def _button(label: str, hotkey: str | None, press: Press) -> Button:
    return Button(key=label.lower().replace(" ", "-"), label=label, hotkey=hotkey, press=press, is_plain=True)
