"""From some turns to a run: judge, then write. A request of which nothing comes is put in review."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from memory_core.base import failures
from memory_core.base.errors import DreamPassError
from memory_core.base.text import one_line
from memory_core.changes.runs import Notice, Run
from memory_core.claude.quotes import Said
from memory_core.claude.workspace import Workspace
from memory_core.llm.model import Model
from memory_core.store.erasing.owed import Owed
from memory_core.store.folder import Store
from memory_core.store.queue_file import Exchange
from memory_fork import written
from memory_fork.exchange import require_still_said
from memory_fork.judge import judge
from memory_fork.notes import IN_REVIEW, NOTHING
from memory_fork.verdict import Lesson


@dataclass(frozen=True)
class Outcome:
    # A failure is a run too, and has written nothing.
    run: Run
    lesson: Lesson | None = None
    error: Exception | None = None


def attempt(
    workspace: Workspace,
    model: Model,
    exchanges: Sequence[Exchange],
    on_update: Callable[[str], None] = lambda _: None,
) -> Outcome:
    run = Run(kind="save", session=workspace.session, note=NOTHING)
    lesson = None
    try:
        by_claude = written.by_claude(workspace, exchanges)
        lesson = _lesson(workspace, model, exchanges, by_claude)
        if lesson is None:
            return Outcome(run.but(tokens=model.tokens, models=model.by_model))
        require_still_said(exchanges)
        on_update(lesson.text)
        return Outcome(_write(workspace, model, exchanges, lesson, by_claude), lesson)
    except (DreamPassError, OSError) as error:
        failed = run.but(status="failed", note=failures.explain(error), tokens=model.tokens, models=model.by_model)
        return Outcome(failed, lesson, error)


def hold(workspace: Workspace, exchanges: Sequence[Exchange], reason: str, *, is_to_forget: bool) -> tuple[Notice, ...]:
    """Put what the user typed in review, as they typed it."""
    from memory_core.store.apply import hold_request

    store = Store.of(workspace)
    messages = [said for exchange in exchanges for said in _asking(exchange)]
    return tuple(hold_request(store, said, reason, is_to_forget=is_to_forget) for said in messages)


def _asking(exchange: Exchange) -> Sequence[Said]:
    """A turn can have several prompts, of which one asks."""
    asking = [said for said in exchange.said if exchange.but(said=(said,)).may_be_request]
    return asking or exchange.said


def _lesson(workspace: Workspace, model: Model, exchanges: Sequence[Exchange], by_claude: str) -> Lesson | None:
    if all(each.is_request for each in exchanges):
        words = " · ".join(one_line(each.typed, 300) for each in exchanges)
        return Lesson(words, "forget" if any(each.asks_to_forget for each in exchanges) else "remember")
    lesson = judge(model, exchanges, workspace.folder, by_claude)
    if lesson and not any(each.is_a_persons and each.said for each in exchanges):
        return Lesson(lesson.text)  # Only a person can ask, or repeat themselves.
    return lesson


def _write(workspace: Workspace, model: Model, exchanges: Sequence[Exchange], lesson: Lesson, by_claude: str) -> Run:
    from memory_fork.writer import Writer  # Most turns teach nothing, and need none of what this imports.

    run, why_unsaved = Writer(workspace, model, exchanges, lesson, by_claude).save()
    if lesson.is_to_forget:
        _offer_to_erase(workspace, exchanges, run)
    if lesson.is_asked_for and why_unsaved:
        held = hold(workspace, exchanges, why_unsaved, is_to_forget=lesson.is_to_forget)
        return run.but(held=(*run.held, *held), note=IN_REVIEW)
    if run.files or run.held or run.refused or run.note:
        return run
    return run.but(note="Claude has seen to that itself" if lesson.is_asked_for else NOTHING)


def _offer_to_erase(workspace: Workspace, exchanges: Sequence[Exchange], run: Run) -> None:
    """A model chose what to take out, so the copies that an undo needs stay until the user says that they may go."""
    runs = [each for each in [run, *written.runs_by_claude(workspace, exchanges)] if each.id]
    labels = {notice.what for notice in run.held}
    held = [item.mark for item in Store.of(workspace).inbox.load().items if item.subject.label in labels]
    took_out = [each.id for each in runs if any(changed.removed for changed in each.files)]
    Owed(workspace.folder, "spoken").add([*took_out, *held])
