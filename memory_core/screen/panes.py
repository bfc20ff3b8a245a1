"""The panes of the history: one run, one file's diff, the list of runs, and this conversation's saves."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import islice
from typing import Any

from memory_core.base.errors import FolderError
from memory_core.base.text import count, one_line
from memory_core.changes.runs import ChangedFile
from memory_core.claude.workspace import Workspace
from memory_core.llm import spending
from memory_core.screen import columns, one_screen, report
from memory_core.screen.view import Button, Colour, Diff, Pane, Press, Row, Text, gap, line, row
from memory_core.store import personal
from memory_core.store.folder import Store
from memory_core.store.local import seen
from memory_core.store.runs.history import Past
from memory_core.store.runs.timeline import handle, notable, saves_of

RUNS_LISTED = 20
_FILES_LISTED = 200
_NEWS_CELLS = 70
# The host draws at most 100,000 characters of a diff.
_DIFF_CHARACTERS = 40_000
_COLOURS: dict[str, Colour] = {
    "added": "success",
    "restored": "success",
    "removed": "error",
    "waits": "warning",
    "refused": "error",
}


def button(at: Press, label: str, hotkey: str | None = None, **asked: Any) -> Button:
    """A button that asks for something else in the same folder."""
    press = Press(folder=at.folder, slot=at.slot, **asked)
    return Button(key=label.lower().replace(" ", "-"), label=label, hotkey=hotkey, press=press, is_plain=True)


def choice(at: Press, number: int, label: str, **asked: Any) -> Button:
    """One of a list. The first nine answer to their digit."""
    chosen = button(at, label, str(number) if number < 10 else None, **asked)
    return chosen.but(key=f"item-{number}", has_focus=number == 1)


def close() -> Button:
    return Button(key="close", label="Close", hotkey="q", is_plain=True)


def run_page(workspace: Workspace, at: Press) -> Pane:
    store = Store.of(workspace)
    newer, past, older = _with_neighbours(store, at.id)
    if past is None:
        return Pane(title="Dream Pass", rows=[line("Nothing has changed this folder yet."), gap(), row(close())])
    run = past.run
    buttons = []
    if past.standing and not past.is_undone and run.kind != "forget" and run.status != "preview":
        label = "Redo" if run.kind == "undo" else "Undo"
        buttons.append(button(at, label, "u", verb="undo", id=run.id, page="run"))
    if undoing := _undo_of(store, past):
        buttons.append(button(at, "Redo", "r", verb="undo", id=undoing.run.id, page="run"))
    if run.held:
        buttons.append(button(at, "Review", "v", page="inbox"))
    if older:
        buttons.append(button(at, "Older", "o", page="run", id=handle(older)))
    if newer:
        buttons.append(button(at, "Newer", "n", page="run", id=handle(newer)))
    buttons += [button(at, "History", "a", page="runs"), close()]
    news = one_screen.now_true(run, store.history.texts_if_kept(run)) if run.files and run.kind == "dream" else {}
    rows = [*heading(past), row(*buttons), *file_rows(past, at, news, page="diff", id=run.id)]
    if run.kind == "dream":
        rows.append(_how_much_is_read(store))
    return Pane(title="Dream Pass", rows=rows)


def _how_much_is_read(store: Store) -> Row:
    snapshot = store.read()
    total = len(snapshot.memories)
    read = total - len(seen.unread(snapshot))
    return line(f"Dreams have read {read:,} of {count(total, 'memory', 'memories')}.", is_dim=True)


def heading(past: Past) -> list[Row]:
    colour: Colour | None = "error" if past.run.status == "failed" else None
    return [line(report.headline(past.run), colour, is_bold=True), line(report.byline(past), is_dim=True)]


def file_rows(past: Past, at: Press, news: Mapping[str, str], **asked: Any) -> Iterator[Row]:
    """`news` is what files say now that they did not say before. Those come first, and a file's page has its reason."""
    files = sorted(past.run.files, key=lambda changed: changed.file not in news)
    for number, changed in enumerate(files[:_FILES_LISTED], 1):
        opener = choice(at, number, _short(changed.file), file=changed.file, **asked)
        if changed.file in news and changed in past.standing:
            yield row(opener.but(label=columns.cut(news[changed.file], _NEWS_CELLS)))
            continue
        yield row(opener, _outcome(changed, past))
        if changed.why:
            yield row(Text(text=one_line(changed.why), is_dim=True, fit="cut"), indent=3)
    if len(files) > _FILES_LISTED:
        yield line(f"and {len(files) - _FILES_LISTED:,} more, which `dream-pass log` lists", is_dim=True)
    for outcome, notice in islice(report.notices(past.run), _FILES_LISTED):
        yield row(
            Text(text=outcome, colour=_COLOURS.get(outcome)),
            Text(text=notice, fit="cut" if outcome == "waits" else "wrap"),
        )


def diff_page(workspace: Workspace, at: Press) -> Pane:
    store = Store.of(workspace)
    past = store.history.find(at.id)
    names = [changed.file for changed in past.run.files]
    if at.file not in names:
        return run_page(workspace, at)
    place = names.index(at.file)
    changed = past.run.files[place]
    try:
        texts = personal.texts(past.run) or store.history.texts(past.run)
        body = diff_rows(*texts[at.file])
    except FolderError as error:
        body = [line(str(error), "warning")]
    buttons = [button(at, "Back", "b", page="run", id=at.id).but(has_focus=True)]
    if changed in past.standing and past.run.kind != "forget":
        buttons.append(button(at, "Undo this file", "u", verb="undo", id=at.id, file=at.file, page="run"))
    if place > 0:
        buttons.append(button(at, "Previous", "p", page="diff", id=at.id, file=names[place - 1]))
    if place + 1 < len(names):
        buttons.append(button(at, "Next", "n", page="diff", id=at.id, file=names[place + 1]))
    rows = [row(Text(text=changed.file, is_bold=True, fit="cut"), _outcome(changed, past))]
    if changed.why:
        rows.append(line(changed.why, is_dim=True))
    return Pane(title="Dream Pass", rows=[*rows, row(*buttons, close()), gap(), *body])


def diff_rows(before: str | None, after: str | None) -> list[Row]:
    """Hunk by hunk, since a diff that is cut short must still have true line counts."""
    old, new = before or "", after or ""
    source = "\n".join(report.hunks(old, new))
    if not source:
        return [line("The text is the same.", is_dim=True)]
    if len(source) <= _DIFF_CHARACTERS:
        return [row(Diff(source=source))]
    whole = source[: max(0, source.rfind("\n@@", 0, _DIFF_CHARACTERS))]
    rest = line("The diff is too long to draw whole. `dream-pass log` prints it.", is_dim=True)
    return [row(Diff(source=whole)), rest] if whole else [rest]


def runs_page(workspace: Workspace, at: Press) -> Pane:
    store = Store.of(workspace)
    rows = [_spent_today(), row(close()), gap()]
    for number, past in enumerate(islice(notable(store), 2 * RUNS_LISTED), 1):
        opener = choice(at, number, f"{past.run.at.astimezone():%b %d %H:%M}", page="run", id=handle(past))
        rows.append(row(opener, Text(text=report.headline(past.run), fit="cut"), _undone(past)))
    return Pane(title="Dream Pass", rows=rows)


def saves_page(store: Store, at: Press, session: str, status: str) -> Pane:
    saves, skipped = saves_of(store, session)
    rows = [line(status, is_bold=True), row(close())]
    for number, past in enumerate(saves[:RUNS_LISTED], 1):
        run = past.run
        opener = choice(at, number, f"{run.at.astimezone():%H:%M}", page="run", id=handle(past))
        words = report.headline(run, store.history.texts_if_kept(run) if run.files else None)
        colour: Colour | None = "error" if run.status == "failed" else None
        rows.append(row(opener, Text(text=words, colour=colour, fit="cut" if run.files else "wrap"), _undone(past)))
    return Pane(
        title="Saves", rows=[*rows, *(line(each, is_dim=True) for each in after_saves(saves, skipped)), _spent_today()]
    )


def after_saves(saves: Sequence[Past], skipped: int) -> list[str]:
    rows = [] if saves else ["Nothing has been saved in this conversation yet."]
    if len(saves) > RUNS_LISTED:
        rows.append(f"`/dream show` has {count(len(saves) - RUNS_LISTED, 'earlier one')}.")
    if skipped:
        rows.append(f"{count(skipped, 'turn')} had nothing to remember.")
    return rows


def _spent_today() -> Row:
    spent = spending.ledger().load()
    return line(f"Today: {report.cost_by_model(spent.today, spent.models.get(date.today(), {}))}", is_dim=True)


def _outcome(changed: ChangedFile, past: Past) -> Text:
    action = "deleted" if changed.action == "removed" else changed.action
    text = f"{action} {report.tally(changed)}"
    if changed not in past.standing:
        text += " · undone"
    return Text(text=text, colour=_COLOURS.get(changed.action), is_dim=changed.is_upkeep, fit="cut")


def _undone(past: Past) -> Text | None:
    return Text(text="undone", is_dim=True) if past.undone and past.is_undone else None


def _short(name: str) -> str:
    return one_line(name, 40)


def _with_neighbours(store: Store, wanted: str) -> Sequence[Past | None]:
    """The run, or else the last dream with something to show, between its newer and older neighbours."""
    newer = first = None
    runs = notable(store)
    for past in runs:
        first = first or past
        has_news = past.run.files or past.run.held or past.run.refused
        is_a_dream = past.run.is_dream and past.run.status != "preview"
        if handle(past) == wanted or (not wanted and has_news and is_a_dream):
            return newer, past, next(runs, None)
        newer = past
    return _with_neighbours(store, handle(first)) if first else (None, None, None)


def _undo_of(store: Store, past: Past) -> Past | None:
    if not past.undone or past.run.kind == "undo":
        return None
    return next((each for each in store.history if each.run.undoes == past.run.id and not each.is_undone), None)
