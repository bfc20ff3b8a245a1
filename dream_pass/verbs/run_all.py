"""`run --all`: a dream, or the repairs that need no model, in every folder on the machine."""

from functools import partial
from pathlib import Path
from typing import Any

from dream_pass import budget, dream
from dream_pass.dream import Outcome
from dream_pass.learning import Learning
from dream_pass.planner import Request
from dream_pass.verbs import Call, Output, Question, check_all
from memory_core.actions import check as checking
from memory_core.actions import everywhere
from memory_core.actions.everywhere import Visit
from memory_core.base.errors import UsageError
from memory_core.base.text import count
from memory_core.changes.runs import Tokens
from memory_core.claude.machine import GIT_CANNOT_TELL, Place
from memory_core.claude.workspace import Workspace
from memory_core.llm.model import Model
from memory_core.screen import report
from memory_core.store.folder import Store

_BYTES_PER_TOKEN = 3.5


def run_all(
    call: Call,
    model: str | None,
    plan: Path | None,
    dry_run: bool,
    deep: bool,
    timeout: int,
    about: str | None,
    as_json: bool,
    yes: bool,
) -> Output | Question:
    if about is not None:
        raise UsageError("A subject is of one folder, so --about and --all do not go together.")
    if plan:
        raise UsageError("A plan is for one folder, so --plan and --all do not go together.")
    if deep and model is None:
        raise UsageError("--deep needs --model.")
    places = [place for place in everywhere.places(call.workspace) if not everywhere.is_empty(place)]
    passed = {place: why for place in places if (why := _why_left_alone(place, call))}
    chosen = [place for place in places if place not in passed]
    if model is not None and chosen:
        cost = _cost(chosen, call, model, deep)
        if not yes:
            return Question(f"{cost} Go ahead?", declined="No model was asked, and nothing was written.")
        call.progress(cost)

    request = Request(
        is_preview=dry_run, is_deep=deep, reads_history=True, progress=lambda text: call.progress(f"  {text}")
    )
    work = partial(_dream, model=model, timeout=timeout, request=request)
    visits = list(everywhere.visit(chosen, call.workspace, work, call.progress))
    exit_code = int(any(map(_has_failed, visits)))
    if as_json:
        return Output.of_json({"folders": _data(places, visits, passed, call)}, exit_code)
    parts = [_text(each, call) for each in visits]
    parts += [f"{place.label}\nLeft alone: {why}." for place, why in passed.items()]
    return Output("\n\n".join([*parts, _summary(visits, len(passed), dry_run)]), exit_code)


def _why_left_alone(place: Place, call: Call) -> str | None:
    if off := everywhere.workspace_of(place, call.workspace).location.off:
        return f"auto-memory is switched off ({off})"
    if successor := everywhere.successor(place):
        return f"its project is gone, and its memory has been brought over to {successor}"
    is_checked_in = place.is_checked_in
    if is_checked_in is False:
        return None
    why = "it is checked into a repository" if is_checked_in else GIT_CANNOT_TELL
    return f"{why}. To change it, name it: `{call.command('run')} {place.folder}`"


def _dream(workspace: Workspace, model: str | None, timeout: int, request: Request) -> Outcome:
    if model is None:
        return dream.apply(workspace, None, is_preview=request.is_preview)
    from dream_pass.sdk import Sdk

    return dream.dream(workspace, Model(Sdk(model, timeout, request.progress)), request)


def _cost(places: list[Place], call: Call, model: str, deep: bool) -> str:
    def tokens_of(workspace: Workspace) -> int:
        return _estimate(workspace, deep)

    estimates = everywhere.visit(places, call.workspace, tokens_of, progress=lambda _: None)
    tokens = sum(each.result or 0 for each in estimates)
    return f"Dreaming in {count(len(places), 'folder')} with {model} will read about {round(tokens, -3):,} tokens."


def _estimate(workspace: Workspace, deep: bool) -> int:
    """What it reads. Unless it is deep, one dream reads only so much of a large folder."""
    snapshot = Store.of(workspace).read()
    sent = budget.to_hold(budget.weight(snapshot.notes.values()))
    if not deep:
        sent = min(sent, budget.DREAM_BYTES)
    return round(sent / _BYTES_PER_TOKEN) + Learning(workspace, snapshot).tokens


def _has_failed(visit: Visit[Outcome]) -> bool:
    return visit.result is None or visit.result.run.status == "failed"


def _text(visit: Visit[Outcome], call: Call) -> str:
    if visit.result is None:
        return f"{visit.place.label}\nFailed: {visit.error}"
    rows = [visit.place.label, report.details(visit.result.run, visit.result.texts)]
    if visit.result.run.held and visit.result.run.status != "preview":
        rows.append(f"`{call.command('review')} {visit.place.folder}` shows what waits.")
    return "\n".join(rows)


def _summary(visits: list[Visit[Outcome]], passed: int, dry_run: bool) -> str:
    runs = [each.result.run for each in visits if each.result]
    changed = sum(bool(run.files) for run in runs)
    failed = sum(map(_has_failed, visits))
    numbers = {
        "would change" if dry_run else "changed": changed,
        "unchanged": len(visits) - changed - failed,
        "failed": failed,
        "left alone": passed,
    }
    parts = [f"{number:,} {what}" for what, number in numbers.items() if number]
    sentence = f"{count(len(visits) + passed, 'folder')}: {', '.join(parts) or 'nothing to do'}."
    tokens = sum((run.tokens for run in runs), Tokens())
    if tokens != Tokens():
        sentence += f" Spent {report.cost(tokens)}."
    if dry_run:
        sentence += " Nothing was written."
    return sentence


def _data(
    places: list[Place], visits: list[Visit[Outcome]], passed: dict[Place, str], call: Call
) -> list[dict[str, Any]]:
    """Each folder as `check --json` finds it afterwards, and what the run did there."""
    by_place = {each.place: each for each in visits}
    folders = []
    for checked in everywhere.visit(places, call.workspace, checking.check, progress=lambda _: None):
        data = check_all.data(checked) | {"run": None, "left_alone": passed.get(checked.place)}
        visit = by_place.get(checked.place)
        if visit and visit.result:
            run = visit.result.run
            data["run"] = run.model_dump(include={"id", "status", "tokens"}) | {"summary": report.summary(run)}
        elif visit:
            data["error"] = visit.error
        folders.append(data)
    return folders
