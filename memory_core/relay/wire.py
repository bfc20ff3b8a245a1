"""The pipe to the relay, and the host's models as a back end of the model port."""

import _thread
import json
import queue
import threading
from typing import Any, BinaryIO, Literal

from pydantic import Field

from memory_core.base.text import encode, one_line
from memory_core.base.values import Value
from memory_core.changes.runs import Tokens
from memory_core.llm import model
from memory_core.llm.model import Answer, Tier
from memory_core.llm.prompts import Prompt
from memory_core.relay.messages import Ask

_THROTTLED = {429, 529}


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


class Wire:
    name = "sonnet"

    def __init__(self, down: BinaryIO, up: BinaryIO) -> None:
        self._up = up
        self._lines: queue.Queue[bytes] = queue.Queue()
        threading.Thread(target=self._listen, args=[down], daemon=True).start()

    def receive(self) -> bytes:
        line = self._lines.get()
        if not line:
            raise KeyboardInterrupt
        # JavaScript can cut a character in half, and pydantic would refuse the line for it.
        return encode(json.dumps(json.loads(line), ensure_ascii=False))

    def send(self, *messages: Value) -> None:
        for message in messages:
            self._up.write(json.dumps(message.model_dump(mode="json")).encode() + b"\n")
        self._up.flush()

    def complete(self, tier: Tier, prompt: Prompt) -> Answer:
        return _answer(self._ask(tier, tier, prompt))

    def fork(self, prompt: Prompt) -> Answer | None:
        answered = self._ask("fork", "sonnet", prompt)
        return None if answered.reason == "nothing-to-fork" else _answer(answered)

    def _ask(self, who: Literal["fork", "haiku", "sonnet"], tier: Tier, prompt: Prompt) -> _Answered:
        limits = {"max_tokens": model.MAX_TOKENS[tier], "timeout_ms": model.SECONDS[tier] * 1000}
        self.send(Ask.model_validate({"model": who, "fixed": prompt.fixed, "data": prompt.data} | limits))
        return _Answered.model_validate_json(self.receive())

    def _listen(self, down: BinaryIO) -> None:
        """A host that is killed sends no signal. The end of our input is the only sign, and it cancels the job."""
        for line in down:
            self._lines.put(line)
        _thread.interrupt_main()
        self._lines.put(b"")


def _answer(answered: _Answered) -> Answer:
    usage = answered.usage
    tokens = Tokens(
        input=usage.input_tokens or 0,
        output=usage.output_tokens or 0,
        cache_write=usage.cache_creation_input_tokens or 0,
        cache_read=usage.cache_read_input_tokens or 0,
    )
    if answered.is_answered:
        return Answer(answered.text, tokens)
    reason = "no answer in time" if answered.reason == "aborted" else answered.reason.replace("-", " ")
    fault = " ".join(str(part) for part in (reason, answered.status, answered.error) if part)
    return Answer("", tokens, one_line(fault), answered.status in _THROTTLED)
