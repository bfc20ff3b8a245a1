"""From some turns to a run: judge, then write. A request of which nothing comes is put in review."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memory_core.base import failures
from memory_core.base.errors import DreamPassError
from memory_core.base.text import one_line
from memory_core.changes.runs import Notice, Run
from memory_core.claude.workspace import Workspace
from memory_core.llm.model import Model
from memory_core.store.erasing.owed import Owed
from memory_core.store.folder import Store
from memory_core.store.waiting.queue_file import Exchange
from memory_fork import repeats, written
from memory_fork.exchange import require_still_said
from memory_fork.judge import Lesson, judge

_NOTHING = "nothing to remember"


class Outcome(NamedTuple):
    # A failure is a run too, and has written nothing.
    run: Run
    lesson: Lesson | None = None
    error: Exception | None = None
    is_worth_showing: bool = True
    is_request_in_review: bool = False
    has_offered_rule: bool = False


def attempt(
    workspace: Workspace,
    model: Model,
    exchanges: Sequence[Exchange],
    on_update: Callable[[str], None] = lambda _: None,
) -> Outcome:
    run = Run(kind="save", session=workspace.session, note=_NOTHING)
    lesson = None
    try:
        by_claude = written.by_claude(workspace, exchanges)
        lesson = _lesson(workspace, model, exchanges, by_claude)
        if lesson and lesson.is_asked_for:  # A request goes alone, so that it is known what came of it.
            exchanges = [each.but(repeated=()) for each in exchanges]
        elif repeated := repeats.lesson(exchanges):
            lesson = lesson._replace(text=f"{lesson.text}; and {repeated}") if lesson else Lesson(repeated)
        if lesson is None:
            return Outcome(run.but(tokens=model.tokens, models=model.by_model), is_worth_showing=False)
        require_still_said(exchanges)
        on_update(lesson.text)
        return _write(workspace, model, exchanges, lesson, by_claude)
    except (DreamPassError, OSError) as error:
        failed = run.but(status="failed", note=failures.explain(error), tokens=model.tokens, models=model.by_model)
        return Outcome(failed, lesson, error)


def hold(workspace: Workspace, exchanges: Sequence[Exchange], reason: str, *, is_to_forget: bool) -> tuple[Notice, ...]:
    """Put what the user typed in review, as they typed it."""
    from memory_core.store.apply import hold_request

    store = Store.of(workspace)
    messages = [said for exchange in exchanges for said in exchange.asking]
    return tuple(hold_request(store, said, reason, is_to_forget=is_to_forget) for said in messages)


def in_review(run: Run, held: Sequence[Notice], lesson: Lesson | None = None) -> Outcome:
    run = run.but(held=(*run.held, *held), note="your request waits in review")
    return Outcome(run, lesson, is_request_in_review=True)


def _lesson(workspace: Workspace, model: Model, exchanges: Sequence[Exchange], by_claude: str) -> Lesson | None:
    if all(each.is_request for each in exchanges):
        words = " · ".join(one_line(each.typed, 300) for each in exchanges)
        return Lesson(words, "forget" if any(each.asks_to_forget for each in exchanges) else "remember")
    lesson = judge(model, exchanges, workspace.folder, by_claude)
    if lesson and not any(each.is_a_persons and each.said for each in exchanges):
        return Lesson(lesson.text)  # Only a person can ask, or repeat themselves.
    return lesson


def _write(
    workspace: Workspace, model: Model, exchanges: Sequence[Exchange], lesson: Lesson, by_claude: str
) -> Outcome:
    from memory_fork.writer import Writer  # Most turns teach nothing, and need none of what this imports.

    saved = Writer(workspace, model, exchanges, lesson, by_claude).save()
    run = saved.run
    repeats.note_asked(workspace, exchanges)
    if lesson.is_to_forget:
        _offer_to_erase(workspace, exchanges, run)
    if lesson.is_asked_for and saved.why_unsaved:
        return in_review(run, hold(workspace, exchanges, saved.why_unsaved, is_to_forget=lesson.is_to_forget), lesson)
    if run.files or run.held or run.refused or run.note:
        return Outcome(run, lesson, has_offered_rule=saved.has_offered_rule)
    if lesson.is_asked_for:
        return Outcome(run.but(note="Claude has seen to that itself"), lesson, has_offered_rule=saved.has_offered_rule)
    return Outcome(run.but(note=_NOTHING), lesson, is_worth_showing=False, has_offered_rule=saved.has_offered_rule)


def _offer_to_erase(workspace: Workspace, exchanges: Sequence[Exchange], run: Run) -> None:
    """A model chose what to take out, so the copies that an undo needs stay until the user says that they may go."""
    runs = [each for each in [run, *written.runs_by_claude(workspace, exchanges)] if each.id]
    labels = {notice.what for notice in run.held}
    held = [item.mark for item in Store.of(workspace).inbox.load().items if item.subject.label in labels]
    took_out = [each.id for each in runs if any(changed.removed for changed in each.files)]
    Owed(workspace.folder, "spoken").add([*took_out, *held])
