"""The model port, and the meter that every call goes through."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeVar

from memory_core.base import failures, limits
from memory_core.base.errors import ModelError, ReplyError, ThrottledError, TooLargeError
from memory_core.base.text import clip, size
from memory_core.changes.runs import Tokens
from memory_core.llm import replies, spending
from memory_core.llm.prompts import Prompt, block
from memory_core.llm.replies import NotJsonError, Reply

Tier = Literal["haiku", "sonnet"]
R = TypeVar("R", bound=Reply)

_MAX_TOKENS: dict[Tier, int] = {"haiku": 2_000, "sonnet": 32_000}
_LEAST_TOKENS = 1_000
SECONDS: dict[Tier, int] = {"haiku": 240, "sonnet": 900}

_TOO_LARGE = re.compile(r"too[ _-](?:long|large)|context[ _-](?:window|length)", re.IGNORECASE)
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


def is_too_large(status: int | None, fault: str) -> bool:
    return status == 413 or (status == 400 and bool(_TOO_LARGE.search(fault)))


@dataclass(frozen=True)
class Answer:
    text: str = ""
    tokens: Tokens = field(default_factory=Tokens)
    # Why there is no usable text, if there is none.
    fault: str = ""
    is_throttled: bool = False
    is_too_large: bool = False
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

    def quick(self, prompt: Prompt) -> str:
        return self._metered("haiku", self._backend.complete("haiku", _bounded(prompt)))

    def draft(
        self,
        prompt: Prompt,
        shape: type[R],
        *,
        context: str = "",
        may_fork: bool = True,
        faults_of: Callable[[R], list[str]] = lambda _: [],
    ) -> R:
        """Ask for JSON. A wrong shape, or the faults that `faults_of` finds, get one chance to be mended.

        `context` stands in for the conversation when there is none to fork.
        """
        text = self._ask(prompt, context, may_fork)
        first = None
        try:
            first = replies.parse(text, shape, prompt)
            faults = faults_of(first)
        except ReplyError as error:
            faults = [str(error)]
        if first is not None and not faults:
            return first

        complaint = _MEND.format(faults=block("faults", clip("\n".join(faults), 3_000)))
        room = limits.REQUEST_BYTES - size(prompt.then(context, complaint).text) - 200
        again = prompt.then(block("your reply", clip(text, room)), complaint)
        try:
            return self._parsed(self._ask(again, context, may_fork), shape, prompt)
        except ModelError:
            if first is None:
                raise
            return first

    def _parsed(self, text: str, shape: type[R], prompt: Prompt) -> R:
        try:
            return replies.parse(text, shape, prompt)
        except NotJsonError:
            raise ReplyError(f"{self._drafter} did not answer with JSON") from None
        except ReplyError as error:
            raise ReplyError(f"{self._drafter}: the reply has the wrong shape: {error}") from None

    def _ask(self, prompt: Prompt, context: str, may_fork: bool) -> str:
        answer = self._backend.fork(_bounded(prompt)) if may_fork else None
        if answer is not None:
            self._drafter = "fork"
            try:
                return self._metered("fork", answer)
            except ThrottledError:
                raise
            except ModelError as error:  # The conversation may be too long to take our prompt as well.
                failures.log.warning("Asking without a fork, since it failed: %s", error)
        self._drafter = self._backend.name
        with_context = Prompt(prompt.fixed, Prompt("").then(context).data + prompt.data)
        return self._metered(self._drafter, self._backend.complete("sonnet", _bounded(with_context)))

    def _metered(self, who: str, answer: Answer) -> str:
        self.tokens += answer.tokens
        name = answer.model or who
        if answer.tokens != Tokens():
            self.by_model[name] = self.by_model.get(name, Tokens()) + answer.tokens
        if answer.tokens != Tokens() or answer.is_throttled:
            spending.record(answer.tokens, name, is_throttled=answer.is_throttled)
        if answer.is_throttled:
            raise ThrottledError(f"{who}: {answer.fault}")
        if answer.is_too_large:
            raise TooLargeError(f"{who}: {answer.fault}")
        if answer.fault:
            raise ModelError(f"{who}: {answer.fault}")
        return answer.text


def _bounded(prompt: Prompt) -> Prompt:
    if size(prompt.text) > limits.REQUEST_BYTES:
        raise TooLargeError(f"the request would be over {limits.REQUEST_BYTES // 1000} KB, which is the limit")
    return prompt
