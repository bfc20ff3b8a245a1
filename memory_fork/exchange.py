"""One turn, as the judge and the writer see it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from memory_core.base import secrets
from memory_core.base.text import clip, count, one_line, size, within
from memory_core.claude import noted, outside
from memory_core.llm.prompts import block
from memory_core.relay import words
from memory_core.relay.jobs import Prompted, Reply, ToolCall, Turn
from memory_core.store.waiting.queue_file import Exchange

_ANSWER_BYTES = 6_000
_PREVIOUS_ANSWER_BYTES = 1_200
# A long message says what it means by itself, and needs less of the answer before it.
_SHORT_MESSAGE_BYTES = 600
_GLIMPSE_BYTES = 400
_WORK_BYTES = 900
_OCCASION_BYTES = 900
_CALL_CHARACTERS = 110
_ERROR_CHARACTERS = 160
_CHANGES_FILES = {"Write", "Edit", "NotebookEdit"}


class TakenBackError(Exception):
    """The user took some of the words back while a model was at work on them."""

    def __init__(self, rows: Sequence[str]) -> None:
        self.rows = rows


def require_still_said(exchanges: Sequence[Exchange]) -> None:
    said = [said for each in exchanges for said in each.said]
    if rows := [each.row for each in said if each.row in noted.taken_back(each.session)]:
        raise TakenBackError(rows)


def exchange_of(
    turn: Turn, session: str, *, was_held_back: bool, is_a_persons: bool = True, transcript: Path | None = None
) -> Exchange:
    said = words.said_in(turn, session, transcript)
    rows = {each.row for each in said}
    occasions = [row for reply in turn.replies if reply.row in rows for row in _occasions(reply)]
    return Exchange(
        session=session,
        at=turn.at,
        said=tuple(said),
        answer=clip(secrets.mask(turn.answer), _ANSWER_BYTES),
        previous_answer=clip(secrets.mask(turn.previous_answer), _PREVIOUS_ANSWER_BYTES),
        work="\n".join([*within(_OCCASION_BYTES, occasions), _work(turn.calls)]).strip(),
        has_read_outside=has_read_outside(session, turn.calls),
        was_held_back=was_held_back,
        is_a_persons=is_a_persons,
    )


def exchange_begun(prompt: Prompted, session: str, *, was_held_back: bool) -> Exchange:
    turn = Turn(
        kind="turn",
        at=prompt.at,
        typed=(prompt.typed,),
        prompt_ids=(prompt.id,),
        answer="",
        previous_answer=prompt.previous_answer,
    )
    return exchange_of(turn, session, was_held_back=was_held_back).but(prompt_id=prompt.id)


def has_read_outside(session: str, calls: Sequence[ToolCall]) -> bool:
    """In these calls, or earlier in the conversation."""
    just_now = any(outside.is_read_by(call.tool, call.command) for call in calls if not call.has_failed)
    return outside.has_entered(session, just_now=just_now)


def call_line(call: ToolCall, characters: int = _CALL_CHARACTERS) -> str:
    # A path's end says what the file is.
    subject = secrets.mask(call.command) or secrets.mask(call.path)[-60:]
    outcome = "FAILED " if call.outcome.went_wrong else ""
    line = one_line(f"{outcome}{call.tool} {subject}", characters)
    return f"{line} → {one_line(error, _ERROR_CHARACTERS)}" if (error := call.outcome.first_words) else line


def prompts_shown(exchanges: Sequence[Exchange], typed_bytes: int) -> str:
    """Only what was typed, each with the day on which it was."""
    return "\n".join(filter(None, (_typed(each, typed_bytes // len(exchanges)) for each in exchanges)))


def turns_shown(exchanges: Sequence[Exchange], typed_bytes: int, answer_bytes: int) -> str:
    """The turns as data, sharing the budgets."""
    blocks = []
    for exchange in exchanges:
        room = _PREVIOUS_ANSWER_BYTES if size(exchange.typed) <= _SHORT_MESSAGE_BYTES else _GLIMPSE_BYTES
        label = "Claude answered, after reading outside text" if exchange.has_read_outside else "Claude answered"
        blocks += [
            block(
                "Claude's earlier answer", clip(exchange.previous_answer, max(_GLIMPSE_BYTES, room // len(exchanges)))
            ),
            _typed(exchange, typed_bytes // len(exchanges)),
            block("Claude's tool calls", clip(exchange.work, max(_GLIMPSE_BYTES, 1_000 // len(exchanges)))),
            block(label, clip(exchange.answer, max(500, answer_bytes // len(exchanges)))),
        ]
    return "\n".join(filter(None, blocks))


def _typed(exchange: Exchange, budget: int) -> str:
    who = "the user typed" if exchange.is_a_persons else "a program, not the user, sent"
    return block(f"{who}, on {exchange.at.astimezone():%A %Y-%m-%d}", clip(exchange.typed, max(1_000, budget)))


def _occasions(reply: Reply) -> Iterator[str]:
    """What the user was replying to, without which "not that one" means nothing, and can become no rule."""
    if record := words.answers_in(reply):
        for asked in record.questions:
            yield f"Claude asked the user: {one_line(secrets.mask(asked.question), 200)}"
    elif reply.call:
        call = ToolCall(tool=reply.call.tool, path=reply.call.path, command=reply.call.command)
        verdict = "REFUSED, with a reason," if reply.error else "allowed, with a note,"
        yield f"The user {verdict} {call_line(call, 200)}"


def _work(calls: Sequence[ToolCall]) -> str:
    """Failures show effort, and changed files what the repository now records, so those are kept first."""
    if not calls:
        return ""
    places = {call_line(call): at for at, call in enumerate(calls)}

    def rank(row: str) -> tuple[bool, int]:
        call = calls[places[row]]
        return not (call.outcome.went_wrong or call.tool in _CHANGES_FILES), -places[row]

    kept = sorted(within(_WORK_BYTES, sorted(places, key=rank)), key=places.__getitem__)
    failed = sum(call.outcome.went_wrong for call in calls)
    return "\n".join([f"{count(len(calls), 'call')}, {failed} failed", *kept])
