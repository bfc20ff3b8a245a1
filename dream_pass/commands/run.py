"""`run` and `/dream`: what came of a dream, and what the user can do next."""

from dream_pass import findings
from dream_pass.commands import Output
from dream_pass.dream import Outcome
from memory_core.runs import Tokens
from memory_core.screen.report import cost, details
from memory_core.store.folder import Store
from memory_core.text import count
from memory_core.workspace import Workspace

_LISTED = 20


def report(workspace: Workspace, outcome: Outcome, *, accept: str, review: str) -> Output:
    """`accept` and `review` are how the user types those commands where they are."""
    run = outcome.run
    rows = [details(run, outcome.texts)]
    if run.kind == "repair" and run.status != "preview":
        snapshot = Store.of(workspace).read()
        rest = [
            *map(str, findings.structural(snapshot)),
            *(f"{name}: left alone: {why}" for name, why in snapshot.skipped.items()),
        ]
        rows += (
            [
                f"{count(len(rest), 'finding')} left for a dream or for you:",
                *(f"  {each}" for each in rest[:_LISTED]),
            ]
            if rest
            else []
        )
    if run.tokens != Tokens():
        rows.append(f"Spent {cost(run.tokens)}.")
    if run.status == "preview":
        rows.append("\nNothing was written." + (f" `{accept}` applies this." if run.files or run.held else ""))
    elif run.held:
        rows.append(f"`{review}` shows what is held.")
    return Output("\n".join(rows), int(run.status == "failed"))
