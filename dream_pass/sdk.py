"""The `anthropic` SDK as a back end of the model port. Only `--model` imports this, since the SDK is slow to load."""

import threading
import time
from collections.abc import Callable

import anthropic

from memory_core.base.text import one_line
from memory_core.changes.runs import Tokens
from memory_core.llm import model
from memory_core.llm.model import Answer, Tier
from memory_core.llm.prompts import Prompt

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


class Sdk:
    def __init__(self, name: str, seconds: float, progress: Callable[[str], None] = lambda _: None) -> None:
        self.name = name
        self._seconds = seconds
        self._progress = progress
        self._received = 0

    def fork(self, prompt: Prompt) -> None:
        return None

    def complete(self, tier: Tier, prompt: Prompt) -> Answer:
        """In a thread, because the SDK's timeout is between bytes, and a stream of pings would never trip it."""
        answers: list[Answer] = []
        call = threading.Thread(target=lambda: answers.append(self._answer(tier, prompt)), daemon=True)
        call.start()
        deadline = time.monotonic() + self._seconds
        while (left := deadline - time.monotonic()) > 0:
            call.join(min(left, _PROGRESS_SECONDS))
            if answers:
                return answers[0]
            self._progress(f"{self._received:,} characters received …")
        return Answer(fault=f"no whole answer within {self._seconds:g} seconds")

    def _answer(self, tier: Tier, prompt: Prompt) -> Answer:
        try:
            message = self._persist(tier, prompt)
        except anthropic.APIStatusError as error:
            status = _status_in_stream(error) or error.status_code
            return Answer(
                fault=f"{status}, {_STATUSES.get(status) or one_line(error.message, 200)}",
                is_throttled=status in {429, 529},
                is_too_large=model.is_too_large(status, error.message),
            )
        except Exception as error:  # A missing key is a TypeError, and a broken stream is the HTTP library's own.
            if "authentication" in str(error):
                return Answer(fault="there is no API key; set ANTHROPIC_API_KEY")
            return Answer(fault=one_line(str(error) or type(error).__name__, 200))
        usage = message.usage
        tokens = Tokens(
            input=usage.input_tokens,
            output=usage.output_tokens,
            cache_write=usage.cache_creation_input_tokens or 0,
            cache_read=usage.cache_read_input_tokens or 0,
        )
        if message.stop_reason != "end_turn":
            return Answer(
                tokens=tokens,
                fault=f"the reply was cut off ({message.stop_reason or 'the stream ended early'})",
            )
        return Answer("".join(part.text for part in message.content if part.type == "text"), tokens)

    def _persist(self, tier: Tier, prompt: Prompt) -> anthropic.types.Message:
        for seconds in _RETRY_SECONDS:
            try:
                return self._stream(tier, prompt)
            except anthropic.APIStatusError as error:
                if not _status_in_stream(error):
                    raise
            self._progress("the API broke off its answer; asking again …")
            time.sleep(seconds)
        return self._stream(tier, prompt)

    def _stream(self, tier: Tier, prompt: Prompt) -> anthropic.types.Message:
        self._received = 0
        with (
            anthropic.Anthropic(timeout=self._seconds) as client,
            client.messages.stream(
                model=self.name,
                max_tokens=model.max_tokens(tier),
                messages=[{"role": "user", "content": prompt.text}],
            ) as stream,
        ):
            for text in stream.text_stream:
                self._received += len(text)
            return stream.get_final_message()


def _status_in_stream(error: anthropic.APIStatusError) -> int | None:
    """The status that the error would have had, if it had come before the stream began."""
    match error.body:
        case {"error": {"type": str(kind)}} if error.status_code == 200:
            return _IN_STREAM.get(kind)
    return None
