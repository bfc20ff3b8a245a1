"""Answering a button: do its deed, then draw its page."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from memory_core import failures
from memory_core.errors import DreamPassError
from memory_core.locate import Location
from memory_core.runs import Run
from memory_core.screen import bands, panes, questions, report
from memory_core.screen.view import Band, Pane, Press, line
from memory_core.store import forget, review, undo
from memory_core.store.folder import Store
from memory_core.workspace import Workspace


def answer(workspace: Workspace, press: Press) -> Iterator[Band | Pane]:
    # Saves and dreams may have different folders, so each button carries its own.
    workspace = replace(workspace, location=Location(Path(press.folder), "the button"))
    store = Store.of(workspace)
    news = []
    if press.deed:
        try:
            runs = _perform(workspace, store, press)
        except (DreamPassError, OSError) as error:
            message = failures.explain(error)
            news = [line(message, "error")]
            yield bands.saying(press.slot, message, "error")
        else:
            for run in runs:
                yield bands.outcome(store.folder, run)
            news = [line(report.headline(run), "success") for run in runs if press.page == "inbox"]
            press = press.model_copy(update={"id": _next_to_show(store, runs, press), "file": ""})
        yield bands.inbox(store.folder)
    if press.page:
        pane = page(workspace, press)
        yield pane.model_copy(update={"rows": [*news, *pane.rows]})


def page(workspace: Workspace, press: Press) -> Pane:
    store = Store.of(workspace)
    if press.page == "preview":
        return questions.preview_page(workspace, store, press)
    return _PAGES[press.page or "run"](store, press)


def _perform(workspace: Workspace, store: Store, press: Press) -> list[Run]:
    match press.deed:
        case "undo":
            return [undo.undo(store, press.id, press.file, workspace.session)]
        case "accept":
            return review.accept(store, store.inbox.load().pick(press.id), workspace.session)
        case "accept-preview":
            return [review.accept_preview(workspace)]
        case "forget":
            return [forget.forget(store, press.file, workspace.session)]
        case _:
            review.reject(store, store.inbox.load().pick(press.id))
            return []


def _next_to_show(store: Store, runs: list[Run], press: Press) -> str:
    """After an undo or a redo, the run that it concerned, unless files were left alone. Otherwise the new run."""
    if not runs or not runs[-1].id:
        return press.id
    return runs[-1].id if runs[-1].left else store.history.original(runs[-1]).id


_PAGES = {
    "run": panes.run_page,
    "runs": panes.runs_page,
    "diff": panes.diff_page,
    "inbox": questions.inbox_page,
    "held": questions.held_page,
    "forget": questions.forget_page,
}
