"""The plugin's options, and the environment variables that override them."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from pydantic import Field, ValidationError, field_validator

from memory_core.base.errors import UsageError
from memory_core.base.values import Value

_VARIABLES = {
    "everyTurns": "DREAM_PASS_EVERY",
    "memoryDir": "DREAM_PASS_MEMORY_DIR",
    "memoryFork": "MEMORY_FORK",
    "review": "DREAM_PASS_REVIEW",
    "dailyTokens": "DREAM_PASS_DAILY_TOKENS",
    "transcriptsDir": "DREAM_PASS_TRANSCRIPTS_DIR",
    "claudeWrites": "DREAM_PASS_CLAUDE_WRITES",
    "dreamModel": "DREAM_PASS_MODEL",
    "showMemories": "DREAM_PASS_SHOW_MEMORIES",
    "wait": "MEMORY_FORK_WAIT",
    "sync": "DREAM_PASS_SYNC",
}
_VERBATIM = {"memoryDir", "transcriptsDir", "dreamModel"}


class Options(Value):
    every_turns: int = Field(default=20, alias="everyTurns", ge=0)
    memory_dir: str = Field(default="", alias="memoryDir")
    memory_fork: bool = Field(default=True, alias="memoryFork")
    review: Literal["risky", "all"] = "risky"
    daily_tokens: int = Field(default=3_000_000, alias="dailyTokens", ge=0)
    transcripts_dir: str = Field(default="", alias="transcriptsDir")
    claude_writes: Literal["check", "refuse"] = Field(default="check", alias="claudeWrites")
    dream_model: str = Field(default="", alias="dreamModel")
    show_memories: bool = Field(default=True, alias="showMemories")
    wait: bool = False
    sync: bool = False
    # The options that a variable set. `/memory-fork on` and `off` override an option, and not a variable.
    from_variables: frozenset[str] = frozenset()

    @field_validator("sync", mode="wrap")
    @classmethod
    def _off_unless_on(cls, value: Any, parse: Callable[[Any], bool]) -> bool:
        """Scripts may rely on any other value meaning off, as it always has."""
        try:
            return parse(value)
        except ValidationError:
            return False

    @property
    def waits(self) -> bool:
        """Either variable holds a headless turn until both its save and its dream are done."""
        return self.wait or self.sync


def read(configured: Mapping[str, Any], environment: Mapping[str, str]) -> Options:
    overrides = {
        option: value if option in _VERBATIM else value.lower().replace(",", "")
        for option, variable in _VARIABLES.items()
        if (value := environment.get(variable, "").strip())
    }
    stated = {option: value for option, value in configured.items() if value not in ("", None)}
    try:
        return Options.model_validate(stated | overrides | {"from_variables": overrides.keys()})
    except ValidationError as error:
        fault = error.errors()[0]
        option = str(fault["loc"][0])
        source = _VARIABLES[option] if option in overrides else f"The option {option}"
        raise UsageError(f"{source} is {fault['input']!r}. {fault['msg']}.") from None
