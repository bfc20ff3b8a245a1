"""`status`: what memory did and what it cost, on one screen."""

from collections.abc import Callable
from typing import Any

from dream_pass.verbs import Call, Output
from memory_core.actions import review
from memory_core.actions import status as counting
from memory_core.actions.status import SPANS, Learnt, Span, Status
from memory_core.rules import wording
from memory_core.screen import gist, report
from memory_core.screen.columns import SCREEN_CELLS, cut, padded

_LABEL_CELLS = 36
_MODELS = 2
_LISTED = 2


def status(call: Call, as_json: bool) -> Output:
    counted = counting.status(call.workspace)
    month = counted.spans[SPANS[-1]]
    if as_json:
        shorter = {"today": _data(counted.spans[1]), "week": _data(counted.spans[7])}
        return Output.of_json({**_data(month), "waiting": counted.waiting, **shorter})
    waits = "Nothing waits for review."
    if counted.waiting:
        waits = f"{review.in_words(counted.waiting)}: `{call.command('review')}`."
    rows = [*_table(counted), "", *_examples(month), waits]
    return Output("\n".join(cut(row, SCREEN_CELLS) for row in rows))


def _data(span: Span) -> dict[str, Any]:
    return {
        "saved": len(span.saved),
        "corrected": len(span.corrected),
        "shown": span.shown.total(),
        "read": span.read.total(),
        "stopped": sum(times for _, times in span.stopped),
        "tokens": span.tokens.counted,
        "models": report.by_model(span.models),
        "share": span.share,
    }


def _table(counted: Status) -> list[str]:
    spans = [_data(span) for span in counted.spans.values()]

    def row(label: str, figure: Callable[[dict[str, Any]], object]) -> str:
        return padded(cut(label, _LABEL_CELLS), _LABEL_CELLS) + "".join(f"{figure(span):>12}" for span in spans)

    def of(key: str) -> Callable[[dict[str, Any]], str]:
        return lambda span: f"{span[key]:,}"

    def of_models(names: list[str]) -> Callable[[dict[str, Any]], str]:
        return lambda span: f"{sum(span['models'].get(name, 0) for name in names):,}"

    rows = [
        "In this project".ljust(_LABEL_CELLS) + "".join(f"{each:>12}" for each in ("today", "7 days", "30 days")),
        row("  Memories saved", of("saved")),
        row("  Memories corrected", of("corrected")),
        row("  Shown with a file or an error", of("shown")),
        row("  Read by Claude", of("read")),
        row("  Calls that a rule stopped", of("stopped")),
        row("Tokens spent, in all projects", of("tokens")),
    ]
    models = list(spans[-1]["models"])
    if len(models) > _MODELS + 1:
        rows += [row(f"  {name}", of_models([name])) for name in models[:_MODELS]]
        rows.append(row("  other models", of_models(models[_MODELS:])))
    else:
        rows += [row(f"  {name}", of_models([name])) for name in models]
    if spans[-1]["share"] is not None:
        rows.append(row("  against your conversations' own", lambda span: _percent(span["share"])))
    return rows


def _examples(span: Span) -> list[str]:
    rows = [f"Saved: {_words(each)}" for each in span.saved[:_LISTED]]
    rows += [f"Corrected: {_words(each)}" for each in span.corrected[:_LISTED]]
    for name, _ in (span.shown + span.read).most_common(_LISTED + 1):
        uses = [
            f"{how} {wording.times(by[name])}" for how, by in (("shown", span.shown), ("read", span.read)) if by[name]
        ]
        rows.append(f"{', '.join(uses).capitalize()}: {name}")
    for rule, times in span.stopped[:_LISTED]:
        rows.append(f"Stopped {wording.times(times)}: Claude {wording.in_words(rule.pattern)}")
    return rows


def _words(learnt: Learnt) -> str:
    name = learnt.changed.file
    before, after = learnt.store.history.texts_if_kept(learnt.run).get(name, (None, None))
    return (gist.of(name, before, after) if after else "") or name


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"
