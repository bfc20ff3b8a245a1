"""`review`: list, accept or reject what is held."""

from collections.abc import Callable

from dream_pass.verbs import Call, Output
from memory_core.actions import accept as accepting
from memory_core.actions import reject as rejecting
from memory_core.actions.review import Held, if_accepted, waiting
from memory_core.base.errors import DreamPassError
from memory_core.base.text import count
from memory_core.changes.change import Change
from memory_core.screen import report


def review(call: Call, accept: str | None, reject: str | None) -> Output:
    if accept:
        return _accept(call, accept)
    if reject:
        return _reject(call, reject)
    if call.has_screen:
        return Output(page=call.press("inbox"))
    everything = waiting(call.workspace)
    if not everything:
        return Output("Nothing waits for review.")
    if call.ask:
        return _one_by_one(call, call.ask, everything)
    accept_it = call.command("review --accept ID", "review accept ID")
    reject_it = call.command("review --reject ID", "review reject ID")
    how = f"Answer with `{accept_it}` or `{reject_it}`. ID may be `all`."
    return Output("\n\n".join([*map(_describe, everything), how]))


def _accept(call: Call, item_id: str) -> Output:
    accepted = accepting.accept(call.workspace, item_id)
    text = "\n".join(report.details(done.run) for done in accepted)
    return Output(text, int(any(done.run.refused for done in accepted)), accepted)


def _reject(call: Call, item_id: str) -> Output:
    rejected = rejecting.reject(call.workspace, item_id)
    return Output(f"Rejected {count(len(rejected), 'change')}, which will not be proposed again.")


def _one_by_one(call: Call, ask: Callable[[str], str], everything: list[Held]) -> Output:
    for held in everything:
        letter = ask(f"{_describe(held)}\n\n[a]ccept, [r]eject, or Enter to skip: ").lower()[:1]
        answer = {"a": _accept, "r": _reject}.get(letter)
        try:
            outcome = answer(call, held.item.id).text if answer else "Skipped."
        except DreamPassError as error:
            outcome = str(error)
        call.progress(f"{outcome}\n")
    return Output(f"Still waiting: {len(waiting(call.workspace))}.")


def _describe(held: Held) -> str:
    item = held.item
    rows = [f"{item.id}  {item.subject.label}"]
    if not isinstance(item.subject, Change):
        return "\n".join([*rows, f"  {item.reason}"])
    draft = if_accepted(held)
    rows.append(f"  Held because {item.reason}")
    if item.subject.why:
        rows.append(f"  The model's reason: {item.subject.why}")
    rows += [f"  It no longer applies: {notice.why}" for notice in draft.run.refused]
    return "\n".join([*rows, *report.diffs(draft.texts)])
