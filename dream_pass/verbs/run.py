"""`run` and `/dream`: start a dream, then say what came of it and what the user can do next."""

from dataclasses import replace
from pathlib import Path

from dream_pass import dream, events
from dream_pass import plan as plans
from dream_pass.dream import Outcome
from dream_pass.planner import Request
from dream_pass.verbs import Call, Host, Output, rule_rows, waiting_rows
from memory_core.base.errors import UsageError
from memory_core.base.text import count
from memory_core.changes.runs import Tokens
from memory_core.folder import findings
from memory_core.llm.model import Model
from memory_core.relay.messages import Result
from memory_core.screen import bands, one_screen, report
from memory_core.store.folder import Store

_FINDINGS_LISTED = 20


def run(
    call: Call, model: str | None, plan: Path | None, dry_run: bool, deep: bool, timeout: int, about: str | None
) -> Output:
    if about is not None and (deep or not about.strip()):
        raise UsageError("A dream on one subject needs some words, and cannot also be deep.")
    request = Request(is_preview=dry_run, is_deep=deep, about=about or "", reads_history=not about)
    if call.host:
        return _in_claude_code(call, call.host, request)
    if model is not None:
        return _through_the_api(call, model, timeout, request)
    if deep or about:
        raise UsageError(f"{'--deep' if deep else '--about'} needs --model.")
    return _report(
        call, dream.apply(call.workspace, plans.read(plan) if plan else None, is_preview=dry_run), is_whole=True
    )


def _through_the_api(call: Call, model: str, timeout: int, request: Request) -> Output:
    from dream_pass.sdk import Sdk

    def progress(text: str) -> None:
        call.progress(f"Dream: {text}")

    backend = Sdk(model, timeout, progress)
    return _report(call, dream.dream(call.workspace, Model(backend), replace(request, progress=progress)))


def _in_claude_code(call: Call, host: Host, request: Request) -> Output:
    steps: list[str] = []

    def progress(text: str) -> None:
        # Once the dream has begun, a screen gets the prompt back. The cost of a deep one comes first.
        # A preview keeps the command open, since the host seats only a pane that a command is waiting for.
        if not steps and call.has_screen and not request.is_preview:
            opening = f"This {text}." if request.is_deep else "Dreaming in the background."
            host.wire.send(Result(text=f"{opening} `/dream stop` cancels."))
        steps.append(text)

    outcome = events.typed_dream(call.workspace, host.facts, host.wire, replace(request, progress=progress))
    output = _report(call, outcome)
    if request.is_deep and steps:
        output = replace(output, text=f"Dream: {steps[0]}\n{output.text}")
    if outcome.run.status == "preview":
        output = replace(output, page=call.press("preview"))
    elif outcome.due and call.has_screen:
        host.wire.send(bands.aside(f"Dream: {_still_due(call, outcome)}"))
    elif outcome.conversations_due and call.has_screen:
        host.wire.send(bands.aside(f"Dream: {_history_still_due(outcome)}"))
    return output


def _report(call: Call, outcome: Outcome, *, is_whole: bool = False) -> Output:
    """A preview is asked for to be read, and whoever hands us a plan needs the fate of each of its changes."""
    run = outcome.run
    rows = []
    if run.kind == "repair" and run.status != "preview":
        rows += _left_after_repair(call)
    if run.tokens != Tokens():
        rows.append(f"Spent {report.cost_by_model(run.tokens, run.models)}.")
    if run.status == "preview":
        rows.append("\nNothing was written.")
        if run.files or run.held or outcome.rules.offers:
            rows[-1] += f" `{call.command('review --accept preview', 'review accept preview')}` applies this."
    elif run.held or outcome.rules.offers:
        rows += waiting_rows(call)
    if outcome.due:
        rows.append(_still_due(call, outcome))
    if outcome.conversations_due:
        rows.append(_history_still_due(outcome))
    if is_whole or run.status == "preview":
        text = "\n".join([report.details(run, outcome.texts), *rule_rows(outcome.rules), *rows])
    else:
        text = _on_one_screen(call, outcome, rows)
    return Output(text, int(run.status == "failed"))


def _on_one_screen(call: Call, outcome: Outcome, closing: list[str]) -> str:
    run = outcome.run
    texts = Store.of(call.workspace).history.texts_if_kept(run) if run.files else {}
    if run.files or run.refused:
        closing = [*closing, f"`{call.command('log --limit 1', 'show')}` has every file, reason and diff."]
    refusals = [f"Not offered: {notice.what}: {notice.why}" for notice in outcome.rules.refused]
    return one_screen.of_dream(run, texts, refusals, closing)


def _still_due(call: Call, outcome: Outcome) -> str:
    due = count(outcome.due, "memory is", "memories are")
    deep = call.command("run --model ID --deep", "deep")
    return f"{due} still unread, and the next dream goes on. `{deep}` would read {outcome.cost_of_deep}."


def _history_still_due(outcome: Outcome) -> str:
    due = count(outcome.conversations_due, "older conversation is", "older conversations are")
    return f"{due} still unread, and the next dream that you start goes on."


def _left_after_repair(call: Call) -> list[str]:
    snapshot = Store.of(call.workspace).read()
    left = [str(finding) for finding in findings.structural(snapshot)]
    left += [f"{name}: left alone: {why}" for name, why in snapshot.skipped.items()]
    if not left:
        return []
    return [
        f"{count(len(left), 'finding')} left for a dream or for you:",
        *(f"  {each}" for each in left[:_FINDINGS_LISTED]),
    ]
