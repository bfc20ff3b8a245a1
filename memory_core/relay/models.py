"""Claude Code's models, as a back end of the model port."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from memory_core.base.text import one_line
from memory_core.base.values import Value
from memory_core.changes.runs import Tokens
from memory_core.llm import SECONDS, model
from memory_core.llm.model import Answer, Tier
from memory_core.llm.prompts import Message, Prompt
from memory_core.relay.jobs import Usage
from memory_core.relay.messages import Ask, AskPart
from memory_core.relay.wire import Wire

# What a gateway answers for a model that it does not offer.
_UNAVAILABLE = {403, 404}
# The output tokens that the host adds to what we ask for.
_FOR_THINKING = 2_048


class _Answered(Value):
    is_answered: bool = Field(alias="isAnswered")
    # The reply, or as much of it as came before the call failed.
    text: str = ""
    usage: Usage = Field(default_factory=Usage)
    reason: str = ""
    status: int | None = None
    error: Any = None

    @property
    def is_unsent(self) -> bool:
        """The host gives no reason when it will not make a request, as for a model outside `availableModels`."""
        return not self.is_answered and not self.reason


class HostModels:
    def __init__(self, wire: Wire, conversations_model: str, drafter: str = "sonnet") -> None:
        self.name = drafter
        self._wire = wire
        self._conversations_model = conversations_model

    def complete(self, tier: Tier, prompt: Prompt) -> Answer:
        """The conversation's own model comes last, since it is the one that is sure to be available."""
        wanted = "haiku" if tier == "haiku" else self.name
        for name in dict.fromkeys(filter(None, [wanted, "sonnet", self._conversations_model])):
            answered = self._ask(name, tier, prompt.messages)
            if answered.is_unsent and prompt.rounds:  # Older hosts and cloud sessions take only one message.
                answered = self._ask(name, tier, prompt.pieces)
            if not answered.is_unsent and answered.status not in _UNAVAILABLE:
                break
        # The host reports no stop reason.
        is_at_limit = answered.usage.tokens.output >= _max_tokens(tier)
        return replace(_answer(answered, prompt, name), is_at_limit=is_at_limit)

    def fork(self, prompt: Prompt) -> Answer | None:
        answered = self._ask("fork", "sonnet", prompt.pieces)
        if answered.reason == "nothing-to-fork":
            return None
        return _answer(answered, prompt, f"{self._conversations_model} (fork)".strip())

    def _ask(self, name: str, tier: Tier, messages: Sequence[Message]) -> _Answered:
        request = Ask(
            model=name,
            parts=tuple(AskPart(role=each.role, text=each.text, is_cached=each.is_cached) for each in messages),
            max_tokens=_max_tokens(tier),
            timeout_ms=SECONDS[tier] * 1000,
        )
        return _Answered.model_validate_json(self._wire.ask(request))


def _max_tokens(tier: Tier) -> int:
    return model.max_tokens(tier, added_later=_FOR_THINKING)


def _answer(answered: _Answered, prompt: Prompt, name: str) -> Answer:
    tokens = answered.usage.tokens
    if answered.is_answered:
        return Answer(answered.text, tokens, model=name)
    is_late = answered.reason == "aborted"
    if tokens == Tokens() and (is_late or answered.text):
        tokens = model.estimate(prompt, answered.text)
    reason = "no answer in time" if is_late else answered.reason.replace("-", " ")
    fault = one_line(" ".join(str(part) for part in (reason, answered.status, answered.error) if part))
    return Answer(tokens=tokens, fault=fault, status=answered.status, model=name)
