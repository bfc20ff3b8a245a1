"""What the user said in a turn that the relay has passed on."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import zip_longest
from pathlib import Path

from pydantic import ValidationError

from memory_core.base import log, secrets
from memory_core.claude import said
from memory_core.claude.quotes import Said
from memory_core.claude.said import Answers, Words
from memory_core.relay.jobs import Reply, Turn


def said_in(turn: Turn, session: str, transcript: Path | None = None) -> list[Said]:
    """With secrets masked. Any part of the turn may give one away, and from here on it is known."""
    replies = (f"{reply.error} {reply.answers or ''}" for reply in turn.replies)
    secrets.learn(*turn.typed, *replies, turn.answer, turn.previous_answer, *(call.command for call in turn.calls))
    found: list[Said] = []
    for text, row in zip_longest(turn.typed, turn.prompt_ids, fillvalue=""):
        if not said.is_plumbing(text):
            found += Words(text, turn.previous_answer).said(turn.at, session, row)
    return [*found, *replied(turn.replies, turn.at, session, transcript)]


def replied(replies: Sequence[Reply], at: datetime, session: str, transcript: Path | None) -> Iterator[Said]:
    """Where the relay cannot see whose words they are, the transcript says."""
    doubtful = {reply.row for reply in replies if _is_doubtful(reply)}
    for reply in replies:
        if reply.row not in doubtful:
            record = answers_in(reply)
            for words in said.in_answers(record) if record else [Words(said.reason_in(reply.error))]:
                yield from words.said(at, session, reply.row)
    if not doubtful or transcript is None:
        return
    from memory_core.claude import transcripts  # Most turns have no need of it.

    for each in transcripts.typed_in([transcript]):
        if each.row in doubtful:
            yield Said(text=each.text, at=at, session=session, proposal=each.proposal, row=each.row)


def answers_in(reply: Reply) -> Answers | None:
    try:
        return None if reply.answers is None else Answers.model_validate(reply.answers)
    except ValidationError:
        log.warning("The answer to a question of Claude's has a shape that we do not know.")
        return None


def _is_doubtful(reply: Reply) -> bool:
    if reply.call is None or said.can_imitate_a_refusal(reply.call.tool):
        return True
    return not reply.error and reply.answers is None
