"""Answering a button: do its verb, then draw its page."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from memory_core.actions import Done
from memory_core.base import failures
from memory_core.base.errors import DreamPassError
from memory_core.claude.workspace import Workspace
from memory_core.screen import bands, browse, buttons, moving, panes, promotion, purged, questions, report, rules
from memory_core.screen.view import Band, Page, Pane, Press, Verb, line
from memory_core.store.folder import Store
from memory_core.store.local import activity
from memory_core.store.runs.history import Past
from memory_core.store.runs.timeline import handle

_VERBS: dict[Verb, Callable[[Workspace, Press], buttons.Outcome]] = {
    "undo": buttons.undo,
    "accept": buttons.accept,
    "reject": buttons.reject,
    "answer": buttons.answer,
    "forget": buttons.forget,
    "lock": browse.set_lock,
    "unlock": browse.set_lock,
    "archive": browse.put_away,
    "restore": browse.bring_back,
    "promote": promotion.agree,
    "promote-with-rules": promotion.agree,
    "demote": promotion.demote,
    "remind": rules.answer,
    "ask": rules.answer,
    "decline": rules.answer,
    "move": moving.bring_over,
    "delete-left-over": purged.delete,
}
_PAGES: dict[Page, Callable[[Workspace, Press], Pane]] = {
    "run": panes.run_page,
    "runs": panes.runs_page,
    "diff": panes.diff_page,
    "inbox": questions.inbox_page,
    "held": questions.held_page,
    "preview": questions.preview_page,
    "forget": questions.forget_page,
    "memories": browse.memories_page,
    "found": browse.found_page,
    "memory": browse.memory_page,
    "promote": promotion.page,
}


def answer(workspace: Workspace, press: Press) -> Iterator[Band | Pane]:
    # Saves and dreams may have different folders, so each button carries its own.
    workspace = workspace.at(Path(press.folder), "the button")
    if press.verb == "hide":
        activity.hide(workspace.folder, press.words.split())
        return
    news = []
    if press.verb:
        try:
            outcome = _VERBS[press.verb](workspace, press)
        except (DreamPassError, OSError) as error:
            message = failures.explain(error)
            news = [line(message, "error")]
            yield bands.saying(press.slot, message, "error")
        else:
            yield from (bands.outcome(done.folder, done.run) for done in outcome.runs)
            if press.slot in {"offer", "purged"}:
                yield Band(slot=press.slot)
            if press.page == "inbox":
                news += [line(report.headline(done.run), "success") for done in outcome.runs]
            news += [line(notice, "warning") for notice in outcome.notices]
            if outcome.notices and not press.page:
                remark = " ".join(outcome.notices)
                yield bands.aside(remark) if outcome.runs else bands.saying("notice", remark)
            if press.page == "run":
                press = press.but(id=_next_to_show(outcome.runs, press), file="")
        yield from bands.standing(workspace)
    if press.page:
        pane = page(workspace, press)
        yield pane.but(rows=[*news, *pane.rows])


def page(workspace: Workspace, press: Press) -> Pane:
    return _PAGES[press.page or "run"](workspace, press)


def _next_to_show(runs: Sequence[Done], press: Press) -> str:
    """After an undo or a redo, the run that it concerned, unless files were left alone. Otherwise the new run."""
    if runs and press.verb == "accept":
        return handle(Past(runs[-1].run))
    if not runs or not runs[-1].run.id:
        return press.id
    last = runs[-1]
    if last.run.left:
        return last.run.id
    return Store(last.folder).history.original(last.run).id
