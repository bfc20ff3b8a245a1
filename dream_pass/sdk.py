"""The `anthropic` SDK as a back end of the model port. Only `--model` imports this, since the SDK is slow to load."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

import anthropic

from memory_core.base.text import one_line
from memory_core.changes.runs import Tokens
from memory_core.llm import model
from memory_core.llm.model import Answer, Tier
from memory_core.llm.prompts import Message, Prompt

_PROGRESS_SECONDS = 5
# The SDK retries only until a stream begins. After that, an error comes as an event with one of these types.
_IN_STREAM = {"overloaded_error": 529, "rate_limit_error": 429, "api_error": 500}
_RETRY_SECONDS = (1, 4)
_STATUSES = {
    401: "the API key was refused; check ANTHROPIC_API_KEY",
    404: "there is no such model",
    429: "rate limited; try again later",
    529: "the API is overloaded; try again later",
}
_AT_A_LIMIT = {"max_tokens", "model_context_window_exceeded"}


class Sdk:
    def __init__(self, name: str, seconds: float, progress: Callable[[str], None] = lambda _: None) -> None:
        self.name = name
        self._seconds = seconds
        self._progress = progress

    def fork(self, prompt: Prompt) -> None:
        return None

    def complete(self, tier: Tier, prompt: Prompt) -> Answer:
        """In a thread, because the SDK's timeout is between bytes, and a stream of pings would never trip it."""
        call = _Call(self.name, tier, prompt, self._progress)
        # Leaving the block closes the client, so that a call that we have given up is not sent again.
        with anthropic.Anthropic(timeout=self._seconds + _PROGRESS_SECONDS) as client:
            thread = threading.Thread(target=call.run, args=[client], daemon=True)
            thread.start()
            deadline = time.monotonic() + self._seconds
            while (left := deadline - time.monotonic()) > 0:
                thread.join(min(left, _PROGRESS_SECONDS))
                if call.answer:
                    return call.answer
                self._progress(f"{len(call.received):,} characters received …")
            tokens = call.spent + model.estimate(prompt, call.received)
            return Answer(tokens=tokens, fault=f"no whole answer within {self._seconds:g} seconds")


class _Call:
    """One request, with its retries."""

    def __init__(self, name: str, tier: Tier, prompt: Prompt, progress: Callable[[str], None]) -> None:
        self._name = name
        self._tier = tier
        self._prompt = prompt
        self._progress = progress
        # What the attempts that have ended cost, and what has come of the present one.
        self.spent = Tokens()
        self.received = ""
        self.answer: Answer | None = None

    def run(self, client: anthropic.Anthropic) -> None:
        answer = self._answer(client)
        self.answer = replace(answer, tokens=self.spent)

    def _answer(self, client: anthropic.Anthropic) -> Answer:
        try:
            message = self._persist(client)
        except anthropic.APIStatusError as error:
            status = _status_in_stream(error) or error.status_code
            return Answer(fault=f"{status}, {_STATUSES.get(status) or one_line(error.message, 200)}", status=status)
        except Exception as error:  # A missing key is a TypeError, and a broken stream is the HTTP library's own.
            if isinstance(error, TypeError) and not client.auth_headers:
                return Answer(fault="there is no API key; set ANTHROPIC_API_KEY")
            return Answer(fault=one_line(str(error) or type(error).__name__, 200))
        if message.stop_reason != "end_turn":
            return Answer(
                fault=f"the reply was cut off ({message.stop_reason or 'the stream ended early'})",
                is_at_limit=message.stop_reason in _AT_A_LIMIT,
            )
        return Answer("".join(part.text for part in message.content if part.type == "text"))

    def _persist(self, client: anthropic.Anthropic) -> anthropic.types.Message:
        for seconds in _RETRY_SECONDS:
            try:
                return self._stream(client)
            except anthropic.APIStatusError as error:
                if not _status_in_stream(error):
                    raise
            self._progress("the API broke off its answer; asking again …")
            time.sleep(seconds)
        return self._stream(client)

    def _stream(self, client: anthropic.Anthropic) -> anthropic.types.Message:
        messages = [_for_the_api(message) for message in self._prompt.messages]
        max_tokens = model.max_tokens(self._tier)
        with client.messages.stream(model=self._name, max_tokens=max_tokens, messages=messages) as stream:
            message = None
            try:
                for text in stream.text_stream:
                    self.received += text
                message = stream.get_final_message()
                return message
            finally:
                self._count(message)

    def _count(self, message: anthropic.types.Message | None) -> None:
        """The API states the cost as a stream ends. One that breaks off is billed too."""
        if message and message.stop_reason:
            self.spent += Tokens(
                input=message.usage.input_tokens,
                output=message.usage.output_tokens,
                cache_write=message.usage.cache_creation_input_tokens or 0,
                cache_read=message.usage.cache_read_input_tokens or 0,
            )
        else:
            self.spent += model.estimate(self._prompt, self.received)
        self.received = ""


def _for_the_api(message: Message) -> anthropic.types.MessageParam:
    text: anthropic.types.TextBlockParam = {"type": "text", "text": message.text}
    if message.is_cached:
        text["cache_control"] = {"type": "ephemeral"}
    if message.role == "user":
        return {"role": "user", "content": [text]}
    return {"role": "assistant", "content": [text]}


def _status_in_stream(error: anthropic.APIStatusError) -> int | None:
    """The status that the error would have had, if it had come before the stream began."""
    match error.body:
        case {"error": {"type": str(kind)}} if error.status_code == 200:
            return _IN_STREAM.get(kind)
    return None
