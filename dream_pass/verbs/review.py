"""`review`: list what waits, and accept, reject or answer it."""

from collections.abc import Callable

from dream_pass.verbs import Call, Output, rule_rows
from memory_core.actions import accept as accepting
from memory_core.actions import answer as answering
from memory_core.actions import offers
from memory_core.actions import reject as rejecting
from memory_core.actions.offers import Offer
from memory_core.actions.review import Held, find, if_accepted, later_questions, waiting
from memory_core.base.errors import DreamPassError, UsageError
from memory_core.base.text import count
from memory_core.screen import held as wording
from memory_core.screen import report

Ask = Callable[[str], str]


def review(
    call: Call,
    accept: str | None,
    reject: str | None,
    show: str | None = None,
    answer: str | None = None,
    words: str | None = None,
    action: str | None = None,
) -> Output:
    if action:
        return _accept_rule(call, accept or "", action)
    if bool(answer) != (words is not None):
        raise UsageError(f"To answer a question: `{_how_to_answer(call, 'ID')}`.")
    if answer:
        return _answer(call, answer, words or "")
    if accept:
        return _accept(call, accept)
    if reject:
        return _reject(call, reject)
    if show:
        return _show(call, show)
    if call.has_screen:
        return Output(page=call.press("inbox"))
    everything: list[Held | Offer] = [*waiting(call.workspace), *offers.waiting(call.workspace)]
    if not everything:
        return Output("Nothing waits for review.")
    if call.ask:
        return _one_by_one(call, call.ask, everything)
    paragraphs = [_describe(call, each) for each in everything]
    if later := later_questions(call.workspace):
        paragraphs.append(f"{count(later, 'more question')} will follow once these are answered or dismissed.")
    accept_it = call.command("review --accept ID", "review accept ID")
    reject_it = call.command("review --reject ID", "review reject ID")
    how = f"Answer with `{accept_it}` or `{reject_it}`. ID may be `all`."
    if any(isinstance(each, Offer) for each in everything):
        how += " That leaves out rules and promotions, which each need a yes of their own."
    if any(isinstance(each, Offer) and each.answers for each in everything):
        how += f"\nAccepting a rule chooses Remind. For Ask: `{_how_to_ask(call, 'ID')}`."
    return Output("\n\n".join([*paragraphs, how]))


def _accept(call: Call, item_id: str) -> Output:
    offer = offers.find(call.workspace, item_id)
    accepted = accepting.accept(call.workspace, item_id)
    rows = []
    for done in accepted:
        rows.append(report.details(done.run))
        if done.rules:
            rows += rule_rows(done.rules)
    if any(done.rules and done.rules.offers for done in accepted):
        rows.append(f"`{call.command('review')}` shows what is held.")
    if offer and offer.accepted:
        rows.append(offer.accepted)
    return Output("\n".join(rows), int(any(done.run.refused for done in accepted)), accepted)


def _accept_rule(call: Call, item_id: str, action: str) -> Output:
    offer = offers.find(call.workspace, item_id)
    if offer is None or not offer.answers:
        raise UsageError(f"Only a rule that waits can be given an action: `{_how_to_ask(call, 'ID')}`.")
    return Output(offer.answers[action.lower()]())


def _reject(call: Call, item_id: str) -> Output:
    if (offer := offers.find(call.workspace, item_id)) and offer.answers:
        return Output(offer.answers["no"]())
    rejected = rejecting.reject(call.workspace, item_id)
    return Output(f"Rejected {count(len(rejected), 'change')}, which will not be proposed again.")


def _answer(call: Call, item_id: str, words: str) -> Output:
    done = answering.answer(call.workspace, item_id, words)
    return Output(report.details(done.run), int(done.run.status != "applied"), [done])


def _show(call: Call, item_id: str) -> Output:
    found = offers.find(call.workspace, item_id) or find(call.workspace, item_id)
    if found is None:
        raise UsageError(f"Nothing called {item_id} waits for review.")
    if call.has_screen:
        return Output(page=call.press("held", found.id))
    rows = [_describe(call, found)]
    if isinstance(found, Held) and found.is_clean_up:
        rows += report.diffs(if_accepted(found).texts)
    return Output("\n".join(rows))


def _one_by_one(call: Call, ask: Ask, everything: list[Held | Offer]) -> Output:
    for each in everything:
        if isinstance(each, Offer) and each.answers:
            _put_a_rule(call, ask, each)
        else:
            _put_to_the_user(call, ask, each)
    still = len(waiting(call.workspace)) + later_questions(call.workspace) + len(offers.waiting(call.workspace))
    return Output(f"Still waiting: {still}.")


def _put_a_rule(call: Call, ask: Ask, offer: Offer) -> None:
    """By whole words, since `r` is Reject at every other prompt and must not switch a rule on."""
    typed = ask(f"{_describe(call, offer)}\n\nType remind, ask or no, or Enter to skip: ").strip().lower()
    outcome = "Skipped."
    if typed in offer.answers:
        try:
            outcome = offer.answers[typed]()
        except DreamPassError as error:
            outcome = str(error)
    call.progress(f"{outcome}\n")


def _put_to_the_user(call: Call, ask: Ask, each: Held | Offer) -> None:
    is_question = isinstance(each, Held) and each.is_question
    parts = each.parts if isinstance(each, Held) and each.is_clean_up else []
    choices = "[a]ccept, [r]eject"
    if is_question:
        choices = "Type the answer, or [r]eject to dismiss it"
    elif parts:
        choices = "[a]ccept all of it, [r]eject all of it, go through its [p]arts"
    typed = ask(f"{_describe(call, each)}\n\n{choices}, or Enter to skip: ").strip()
    letter = typed.lower()[:1]
    if parts and letter == "p":
        for part in parts:
            _put_to_the_user(call, ask, part)
        return
    try:
        if is_question and typed.lower() not in {"", "r", "reject", "a", "accept"}:
            outcome = _answer(call, each.id, typed).text
        elif letter == "a":
            outcome = _accept(call, each.id).text
        elif letter == "r":
            outcome = _reject(call, each.id).text
        else:
            outcome = "Skipped."
    except DreamPassError as error:
        outcome = str(error)
    call.progress(f"{outcome}\n")


def _describe(call: Call, each: Held | Offer) -> str:
    rows = [f"{each.id}  {each.label}"]
    if isinstance(each, Offer):
        return "\n".join([*rows, *(f"  {line}" for line in each.lines)])
    rows += [f"  {line}" for line in [wording.why_it_waits(each), *wording.background(each)]]
    if each.is_question:
        rows.append(f"  To settle it: `{_how_to_answer(call, each.id)}`")
    if not each.item.can_be_accepted:
        return "\n".join(rows)
    draft = if_accepted(each)
    if not each.is_clean_up:
        rows += [f"  It no longer applies: {notice.why}" for notice in draft.run.refused]
        return "\n".join([*rows, *report.diffs(draft.texts)])
    rows += [f"    {part.id}  {part.label}  {wording.about_part(part)}".rstrip() for part in each.parts]
    rows += [f"  A part no longer applies: {notice.why}" for notice in draft.run.refused]
    show_it = call.command("review --show ID", "review show ID")
    rows.append(f"  To accept or reject some parts, give their ids with commas between. `{show_it}` prints the diff.")
    return "\n".join(rows)


def _how_to_answer(call: Call, item_id: str) -> str:
    return call.command(f'review --answer {item_id} --with "WHAT IS TRUE"', f"review answer {item_id} WHAT IS TRUE")


def _how_to_ask(call: Call, item_id: str) -> str:
    return call.command(f"review --accept {item_id} --action ask", f"review accept {item_id} ask")
