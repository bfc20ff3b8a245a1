"""The plugin's options, and the environment variables that override them."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, ValidationError

from memory_core.errors import UsageError
from memory_core.values import Value

_VARIABLES = {
    "everyTurns": "DREAM_PASS_EVERY",
    "memoryDir": "DREAM_PASS_MEMORY_DIR",
    "memoryFork": "MEMORY_FORK",
    "review": "DREAM_PASS_REVIEW",
    "dailyTokens": "DREAM_PASS_DAILY_TOKENS",
    "transcriptsDir": "DREAM_PASS_TRANSCRIPTS_DIR",
    "wait": "MEMORY_FORK_WAIT",
}
_PATHS = {"memoryDir", "transcriptsDir"}


class Options(Value):
    every_turns: int = Field(default=20, alias="everyTurns", ge=0)
    memory_dir: str = Field(default="", alias="memoryDir")
    memory_fork: bool = Field(default=True, alias="memoryFork")
    review: Literal["risky", "all"] = "risky"
    daily_tokens: int = Field(default=3_000_000, alias="dailyTokens", ge=0)
    transcripts_dir: str = Field(default="", alias="transcriptsDir")
    wait: bool = False


def read(configured: Mapping[str, Any], environment: Mapping[str, str]) -> Options:
    overrides = {
        option: value if option in _PATHS else value.lower().replace(",", "")
        for option, variable in _VARIABLES.items()
        if (value := environment.get(variable, "").strip())
    }
    stated = {option: value for option, value in configured.items() if value not in ("", None)}
    try:
        return Options.model_validate(stated | overrides)
    except ValidationError as error:
        fault = error.errors()[0]
        option = str(fault["loc"][0])
        source = _VARIABLES[option] if option in overrides else f"The option {option}"
        raise UsageError(f"{source} is {fault['input']!r}. {fault['msg']}.") from None
