"""`review`: list what waits, and accept, reject or answer it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from dream_pass.verbs import Call, Output, rule_rows, waiting_rows
from memory_core.actions import accept as accepting
from memory_core.actions import answer as answering
from memory_core.actions import offers
from memory_core.actions import reject as rejecting
from memory_core.actions.offers import Offer
from memory_core.actions.review import Held, find, if_accepted, in_words, later_questions, total, waiting
from memory_core.base.errors import DreamPassError, UsageError
from memory_core.base.text import count
from memory_core.relay.messages import Result
from memory_core.screen import bands, report
from memory_core.screen import held as wording

Ask = Callable[[str], str]

_SKIP = {"", "s", "skip"}
_STOP = {"q", "quit", "abort", "cancel", "exit", "stop"}


class _StopError(Exception):
    """The user wants no more prompts."""


def review(
    call: Call,
    accept: str | None,
    reject: str | None,
    show: str | None = None,
    answer: str | None = None,
    words: str | None = None,
    action: str | None = None,
    choice: int | str | None = None,
) -> Output:
    if answer and choice is not None and words is None:
        words = answering.side_chosen(call.workspace, answer, int(choice))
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
    how = f"{in_words(len(everything) + later)}. Answer with `{accept_it}` or `{reject_it}`. ID may be `all`."
    if any(isinstance(each, Offer) for each in everything):
        how += " That leaves out rules, promotions and erasing, which each need a yes of their own."
    if any(isinstance(each, Offer) and each.answers for each in everything):
        how += f"\nAn accepted rule stops Claude. To be asked instead: `{_how_to_ask(call, 'ID')}`."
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
        rows += waiting_rows(call)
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
    text = report.details(done.run)
    if done.run.status != "applied" or call.host is None:
        return Output(text, int(done.run.status != "applied"), [done])
    from dream_pass import events  # It brings the whole dream.

    call.host.wire.send(bands.outcome(done.folder, done.run))
    if call.has_screen:  # The user gets the prompt back.
        call.host.wire.send(Result(text="Your answer is saved, and the memories are being corrected."))
    corrected = events.after_an_answer(call.workspace, call.host.facts, call.host.wire)
    return Output("\n".join([text, *(report.headline(outcome.run) for outcome in corrected)]))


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
    with suppress(_StopError):
        for each in everything:
            _put_to_the_user(call, ask, each)
    return Output(f"Still waiting: {total(call.workspace)}.")


def _put_to_the_user(call: Call, ask: Ask, each: Held | Offer) -> None:
    """Only a whole word, or the one letter that is shown, is a choice. Anything else is asked about again."""
    offered, choices = _choices(call, ask, each)
    prompt = f"{offered}, [q]uit, or Enter to skip: "
    typed = ask(f"{_describe(call, each)}\n\n{prompt}").strip()
    while (word := typed.lower().rstrip(".!")) not in {*choices, *_SKIP, *_STOP}:
        if isinstance(each, Held) and each.is_question and _is_meant_as_answer(ask, typed):
            choices[word] = partial(_said_of, _answer, call, each.id, typed)
        else:
            typed = ask(f"That is none of these. {prompt}").strip()
    if word in _STOP:
        raise _StopError
    try:
        outcome = choices[word]() if word in choices else "Skipped."
    except DreamPassError as error:
        outcome = str(error)
    if outcome:
        call.progress(f"{outcome}\n")


def _choices(call: Call, ask: Ask, each: Held | Offer) -> tuple[str, dict[str, Callable[[], str]]]:
    """In words, and by what the user types. Each returns what to say."""
    if isinstance(each, Offer) and each.answers:
        # With no letters, since `r` is Reject at every other prompt and must not switch a rule on.
        return "Type yes, ask or no", {"yes": each.answers["remind"], **each.answers}
    choices: dict[str, Callable[[], str]] = dict.fromkeys(("r", "reject"), partial(_said_of, _reject, call, each.id))
    if isinstance(each, Held) and each.is_question:
        sides = each.sides()
        for number, side in enumerate(sides, 1):
            choices[str(number)] = partial(_said_of, _answer, call, each.id, side.says)
        return (
            f"Type the answer{' or the number of the right one' if sides else ''}, or [r]eject to dismiss it",
            choices,
        )
    choices |= dict.fromkeys(("a", "accept"), partial(_said_of, _accept, call, each.id))
    if isinstance(each, Held) and each.is_clean_up:
        choices |= dict.fromkeys(("p", "parts"), partial(_go_through, call, ask, each.parts))
        return "[a]ccept all of it, [r]eject all of it, go through its [p]arts", choices
    return "[a]ccept, [r]eject", choices


def _said_of(verb: Callable[..., Output], call: Call, *words: str) -> str:
    return verb(call, *words).text


def _go_through(call: Call, ask: Ask, parts: list[Held]) -> str:
    for part in parts:
        _put_to_the_user(call, ask, part)
    return ""


def _is_meant_as_answer(ask: Ask, typed: str) -> bool:
    """An answer is saved as a memory, and a single word may have been meant for the prompt."""
    return len(typed.split()) > 1 or ask(f"Save “{typed}” as the answer? [y/N] ").strip().lower() in {"y", "yes"}


def _describe(call: Call, each: Held | Offer) -> str:
    rows = [f"{each.id}  {each.label}"]
    if isinstance(each, Offer):
        return "\n".join([*rows, *(f"  {line}" for line in each.lines)])
    rows += [f"  {line}" for line in [wording.why_it_waits(each), *wording.background(each)]]
    if each.is_question:
        sides = each.sides()
        rows += [f"  {number}. {side.file} says: {side.says}" for number, side in enumerate(sides, 1)]
        if sides:
            choose = call.command(f"review --answer {each.id} --choice N", f"review choose {each.id} N")
            rows.append(f"  If one of them is right: `{choose}`")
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
