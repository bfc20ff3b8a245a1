"""`log`: each run's files, reasons, diffs and tokens, and the tokens by day."""

from contextlib import suppress
from itertools import islice
from typing import Any

from dream_pass.commands import Output
from memory_core import spending
from memory_core.errors import FolderError
from memory_core.runs import Texts
from memory_core.screen import report
from memory_core.store.folder import Store
from memory_core.store.history import Past
from memory_core.store.timeline import notable
from memory_core.workspace import Workspace

_DAYS_SHOWN = 7


def log(
    workspace: Workspace, *, run_id: str = "", limit: int = 20, with_diffs: bool = True, as_json: bool = False
) -> Output:
    store = Store.of(workspace)
    runs = [store.history.find(run_id)] if run_id else list(islice(notable(store), limit or None))
    shown = [(past, _texts(store, past) if with_diffs else {}) for past in runs]
    days = spending.ledger().load().days
    if as_json:
        by_day = {day.isoformat(): tokens.model_dump() for day, tokens in days.items()}
        return Output.of_json({"folder": str(store.folder), "runs": [_data(*each) for each in shown], "days": by_day})
    sections = [f"{report.byline(past)}\n{report.details(past.run, texts)}" for past, texts in shown]
    spent = [f"  {day}  {report.cost(tokens)}" for day, tokens in list(days.items())[-_DAYS_SHOWN:]]
    totals = ["\n".join(["Tokens by day, in all folders:", *spent])] if spent else []
    return Output("\n\n".join([*(sections or ["No run has changed this folder yet."]), *totals]))


def _texts(store: Store, past: Past) -> Texts:
    with suppress(FolderError):  # Pruned.
        if past.run.id and past.run.files and past.run.kind != "forget":
            return store.history.texts(past.run)
    return {}


def _data(past: Past, texts: Texts) -> dict[str, Any]:
    files = [
        touch.model_dump(mode="json", exclude={"groups", "mtime_ns", "mode"})
        | {
            "undone": touch.file in past.undone,
            "diff": "\n".join(report.hunks(*texts[touch.file])) if texts else None,
        }
        for touch in past.run.files
    ]
    run = past.run.model_dump(mode="json", exclude={"version", "marks"})
    return run | {
        "summary": report.summary(past.run),
        "undone": bool(past.undone) and past.is_undone,
        "files": files,
    }
