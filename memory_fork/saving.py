"""From a batch of turns to a run: judge, then write."""

from collections.abc import Callable, Sequence

from memory_core.base import failures
from memory_core.base.errors import DreamPassError, ModelError
from memory_core.base.text import one_line
from memory_core.changes.runs import Run
from memory_core.claude.workspace import Workspace
from memory_core.llm.model import Model
from memory_core.store.queue import Exchange
from memory_fork.judge import judge
from memory_fork.writer import Writer

NOTHING = "nothing to remember"


def save(
    workspace: Workspace,
    model: Model,
    exchanges: Sequence[Exchange],
    on_update: Callable[[str], None] = lambda _: None,
) -> Run:
    """A failure is a run too, and has written nothing."""
    try:
        lesson = _lesson(workspace, model, exchanges)
        if lesson is None:
            return Run(kind="save", session=workspace.session, note=NOTHING, tokens=model.tokens)
        on_update(lesson)
        run = Writer(workspace, model, exchanges, lesson).save()
    except (DreamPassError, OSError) as error:
        note = failures.explain(error)
        return Run(kind="save", status="failed", session=workspace.session, note=note, tokens=model.tokens)
    if run.files or run.held or run.refused:
        return run
    is_asked = any(exchange.is_request for exchange in exchanges)
    return run.but(
        note="nothing changed: it is so in memory already, or is only for this conversation" if is_asked else NOTHING
    )


def _lesson(workspace: Workspace, model: Model, exchanges: Sequence[Exchange]) -> str | None:
    """A plain request goes to the writer whatever the judge would say, and whether or not the judge answers."""
    lessons = [one_line(exchange.typed, 300) for exchange in exchanges if exchange.is_request]
    if len(lessons) < len(exchanges):
        try:
            lessons += filter(None, [judge(model, exchanges, workspace.folder)])
        except ModelError:
            if not lessons:
                raise
            lessons.append("and anything else of lasting value in these turns")
    return " · ".join(lessons) or None
