"""Claude Code's models, as a back end of the model port."""

from typing import Any

from pydantic import Field

from memory_core.base.text import one_line
from memory_core.base.values import Value
from memory_core.changes.runs import Tokens
from memory_core.llm import model
from memory_core.llm.model import Answer, Tier
from memory_core.llm.prompts import Prompt
from memory_core.relay.messages import Ask
from memory_core.relay.wire import Wire

_THROTTLED = {429, 529}
# What a gateway answers for a model that it does not offer.
_UNAVAILABLE = {403, 404}
# The output tokens that the host adds to what we ask for.
_FOR_THINKING = 2_048


class _Usage(Value):
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cache_creation_input_tokens: int | None = 0
    cache_read_input_tokens: int | None = 0


class _Answered(Value):
    is_answered: bool = Field(alias="isAnswered")
    text: str = ""
    usage: _Usage = Field(default_factory=_Usage)
    reason: str = ""
    status: int | None = None
    error: Any = None

    @property
    def is_unavailable(self) -> bool:
        """The host refuses a model outside `availableModels` before any request, and so gives no reason."""
        return not self.is_answered and (self.status in _UNAVAILABLE or not self.reason)


class HostModels:
    def __init__(self, wire: Wire, conversations_model: str, drafter: str = "sonnet") -> None:
        self.name = drafter
        self._wire = wire
        self._conversations_model = conversations_model

    def complete(self, tier: Tier, prompt: Prompt) -> Answer:
        """The conversation's own model comes last, since it is the one that is sure to be available."""
        wanted = "haiku" if tier == "haiku" else self.name
        for name in dict.fromkeys(filter(None, [wanted, "sonnet", self._conversations_model])):
            answered = self._ask(name, tier, prompt)
            if not answered.is_unavailable:
                break
        return _answer(answered, name)

    def fork(self, prompt: Prompt) -> Answer | None:
        answered = self._ask("fork", "sonnet", prompt)
        if answered.reason == "nothing-to-fork":
            return None
        return _answer(answered, f"{self._conversations_model} (fork)".strip())

    def _ask(self, name: str, tier: Tier, prompt: Prompt) -> _Answered:
        request = Ask(
            model=name,
            prompt=prompt.text,
            max_tokens=model.max_tokens(tier, added_later=_FOR_THINKING),
            timeout_ms=model.SECONDS[tier] * 1000,
        )
        return _Answered.model_validate_json(self._wire.ask(request))


def _answer(answered: _Answered, name: str) -> Answer:
    usage = answered.usage
    tokens = Tokens(
        input=usage.input_tokens or 0,
        output=usage.output_tokens or 0,
        cache_write=usage.cache_creation_input_tokens or 0,
        cache_read=usage.cache_read_input_tokens or 0,
    )
    if answered.is_answered:
        return Answer(answered.text, tokens, model=name)
    reason = "no answer in time" if answered.reason == "aborted" else answered.reason.replace("-", " ")
    fault = one_line(" ".join(str(part) for part in (reason, answered.status, answered.error) if part))
    return Answer(
        tokens=tokens,
        fault=fault,
        is_throttled=answered.status in _THROTTLED,
        is_too_large=model.is_too_large(answered.status, fault),
        model=name,
    )
