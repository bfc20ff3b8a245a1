"""The model port, and the meter that every call goes through."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import ceil
from typing import Literal, Protocol, TypeVar

from memory_core.base import limits, log
from memory_core.base.errors import CutOffError, ModelError, ReplyError, ThrottledError, TooLargeError
from memory_core.base.text import clip, size
from memory_core.changes.runs import Tokens
from memory_core.llm import replies, spending
from memory_core.llm.prompts import Prompt, block
from memory_core.llm.replies import NotJsonError, Reply, UnfinishedError

Tier = Literal["haiku", "sonnet"]
R = TypeVar("R", bound=Reply)

_MAX_TOKENS: dict[Tier, int] = {"haiku": 2_000, "sonnet": 32_000}
_LEAST_TOKENS = 1_000
BYTES_PER_TOKEN = 3.5

_THROTTLED = {429, 529}
# A prompt that is too long gets a 400, like any other bad request, and Claude Code does not pass on the API's words.
# A refusal costs nothing, so trying a smaller request is the cheapest way to tell.
_MAY_BE_TOO_LARGE = {400, 413}
_MEND = """Your reply above could not be used as it stands:
{faults}
Answer again, in full: the one JSON object and nothing else."""


def max_tokens(tier: Tier, added_later: int = 0) -> int:
    """A gateway may refuse any request that asks for more than the user has told Claude Code to."""
    stated = os.environ.get("CLAUDE_CODE_MAX_OUTPUT_TOKENS", "").strip()
    if not stated.isdecimal() or int(stated) == 0:
        return _MAX_TOKENS[tier]
    room = max(int(stated) - added_later, min(int(stated), _LEAST_TOKENS))
    return min(room, _MAX_TOKENS[tier])


def estimate(prompt: Prompt, received: str = "") -> Tokens:
    """The cost of a call that ended before the API could say. It is billed all the same."""
    return Tokens(input=ceil(size(prompt.text) / BYTES_PER_TOKEN), output=ceil(size(received) / BYTES_PER_TOKEN))


@dataclass(frozen=True)
class Answer:
    text: str = ""
    tokens: Tokens = field(default_factory=Tokens)
    # Why there is no usable text, if there is none.
    fault: str = ""
    # The API's HTTP status, if the fault is its.
    status: int | None = None
    # Whether the reply used all the tokens that it was allowed, and so may not be whole.
    is_at_limit: bool = False
    # The model that answered, where the back end knows better than the tier.
    model: str = ""


class Backend(Protocol):
    # What to call the model that drafts when there is no fork.
    name: str

    def complete(self, tier: Tier, prompt: Prompt) -> Answer:
        """Ask a model of this tier, or another if that one is not available."""

    def fork(self, prompt: Prompt) -> Answer | None:
        """Ask at the end of a copy of the conversation. None if there is nothing to fork."""


class Model:
    """One run's use of a back end."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.tokens = Tokens()
        self.by_model: dict[str, Tokens] = {}
        self._drafter = "fork"
        self._last_draft = ""

    def quick(self, prompt: Prompt) -> str:
        return self._complete("haiku", "haiku", prompt).text

    def draft(
        self,
        prompt: Prompt,
        shape: type[R],
        *,
        context: str = "",
        may_fork: bool = True,
        can_ask_for_less: bool = False,
        faults_of: Callable[[R], list[str]] = lambda _: [],
    ) -> R:
        """Ask for JSON. A wrong shape, or the faults that `faults_of` finds, get one chance to be mended.

        `context` stands in for the conversation when there is none to fork. A reply that was cut at its limit is not
        asked for again. Nor is one that only looks cut, if the caller `can_ask_for_less`.
        """
        answer = self._ask(prompt, context, may_fork)
        try:
            first = replies.parse(answer.text, shape, prompt)
        except ReplyError as error:
            if answer.is_at_limit or (can_ask_for_less and isinstance(error, UnfinishedError)):
                raise self._cut_off() from None
            return self.mend(prompt, shape, [str(error)], context=context, may_fork=may_fork)
        faults = faults_of(first)
        if not faults:
            return first
        try:
            return self.mend(prompt, shape, faults, context=context, may_fork=may_fork)
        except ModelError:
            return first

    def mend(self, prompt: Prompt, shape: type[R], faults: Sequence[str], *, context: str, may_fork: bool) -> R:
        """Ask again, showing the last reply to this prompt and what is wrong with it."""
        complaint = _MEND.format(faults=block("faults", clip("\n".join(faults), 3_000)))
        room = limits.REQUEST_BYTES - size(prompt.then(context, complaint).text) - 200
        again = prompt.continued(clip(self._last_draft, room), complaint)
        return self._parsed(self._ask(again, context, may_fork), shape, prompt)

    def _parsed(self, answer: Answer, shape: type[R], prompt: Prompt) -> R:
        try:
            return replies.parse(answer.text, shape, prompt)
        except NotJsonError:
            if answer.is_at_limit:
                raise self._cut_off() from None
            raise ReplyError(f"{self._drafter} did not answer with JSON") from None
        except ReplyError as error:
            raise ReplyError(f"{self._drafter}: the reply has the wrong shape: {error}") from None

    def _cut_off(self) -> CutOffError:
        return CutOffError(f"{self._drafter}: the reply was cut off")

    def _ask(self, prompt: Prompt, context: str, may_fork: bool) -> Answer:
        answer = self._fork(prompt) if may_fork else None
        self._drafter = "fork" if answer else self._backend.name
        answer = answer or self._complete(self._drafter, "sonnet", prompt.after(context))
        self._last_draft = answer.text
        return answer

    def _fork(self, prompt: Prompt) -> Answer | None:
        with self._sending("fork", prompt):
            answer = self._backend.fork(prompt.masked())
        try:
            return answer and self._metered("fork", answer)
        except ThrottledError:
            raise
        except ModelError as error:  # The conversation may be too long to take our prompt as well.
            log.warning(f"Asking without a fork, since it failed: {error}")
            return None

    def _complete(self, who: str, tier: Tier, prompt: Prompt) -> Answer:
        with self._sending(who, prompt):
            answer = self._backend.complete(tier, prompt.masked())
        return self._metered(who, answer)

    @contextmanager
    def _sending(self, who: str, prompt: Prompt) -> Iterator[None]:
        if size(prompt.text) > limits.REQUEST_BYTES:
            raise TooLargeError(f"the request would be over {limits.REQUEST_BYTES // 1000} KB, which is the limit")
        try:
            yield
        except KeyboardInterrupt:  # The user stopped it, or quit.
            spending.record(estimate(prompt), who, is_throttled=False)
            raise

    def _metered(self, who: str, answer: Answer) -> Answer:
        is_throttled = answer.status in _THROTTLED
        self.tokens += answer.tokens
        name = answer.model or who
        if answer.tokens != Tokens():
            self.by_model[name] = self.by_model.get(name, Tokens()) + answer.tokens
        if answer.tokens != Tokens() or is_throttled:
            spending.record(answer.tokens, name, is_throttled=is_throttled)
        if not answer.fault:
            return answer
        sentence = f"{who}: {answer.fault}"
        if is_throttled:
            raise ThrottledError(sentence)
        if answer.status in _MAY_BE_TOO_LARGE:
            raise TooLargeError(sentence)
        if answer.is_at_limit:
            raise CutOffError(sentence)
        raise ModelError(sentence)
