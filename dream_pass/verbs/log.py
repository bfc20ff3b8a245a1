"""`log` and `/dream show`: each run's files, reasons, diffs and tokens, and the tokens by day."""

from typing import Any

from dream_pass.verbs import Call, Output
from memory_core.actions import log as reading
from memory_core.changes.runs import Texts
from memory_core.screen import report
from memory_core.store.folder import Store
from memory_core.store.runs.history import Past

_DAYS_SHOWN = 7
_RUNS_IN_A_SHELL = 20
_RUNS_IN_A_CONVERSATION = 5


def log(call: Call, as_json: bool, run_id: str, limit: int | None, brief: bool) -> Output:
    if call.has_screen and not as_json:
        whole_id = run_id and Store.of(call.workspace).history.find(run_id).run.id
        return Output(page=call.press("run", id=whole_id))
    if limit is None:
        limit = _RUNS_IN_A_CONVERSATION if call.host else _RUNS_IN_A_SHELL
    found = reading.log(call.workspace, run_id, limit, with_texts=not brief)
    if as_json:
        runs = [_data(past, texts) for past, texts in found.runs]
        days = {day.isoformat(): tokens.model_dump() for day, tokens in found.days.items()}
        return Output.of_json({"folder": str(call.workspace.folder), "runs": runs, "days": days})

    sections = [f"{report.byline(past)}\n{report.details(past.run, texts)}" for past, texts in found.runs]
    sections = sections or ["Nothing has changed this folder yet."]
    if found.days:
        spent = [f"  {day}  {report.cost(tokens)}" for day, tokens in list(found.days.items())[-_DAYS_SHOWN:]]
        sections.append("\n".join(["Tokens by day, in all folders:", *spent]))
    return Output("\n\n".join(sections))


def _data(past: Past, texts: Texts) -> dict[str, Any]:
    files = [
        changed.model_dump(
            mode="json", exclude={"groups", "mtime_ns", "mode", "new_mode", "personal", "proof"}, warnings=False
        )
        | {
            "proof": [each.model_dump(exclude={"fault"}, exclude_defaults=True) for each in changed.proof],
            "undone": changed.file in past.undone,
            "diff": "\n".join(report.hunks(*texts[changed.file])) if texts else None,
        }
        for changed in past.run.files
    ]
    run = past.run.model_dump(mode="json", exclude={"version", "marks", "left_for_now"}, warnings=False)
    return run | {
        "summary": report.summary(past.run),
        "undone": bool(past.undone) and past.is_undone,
        "files": files,
    }
