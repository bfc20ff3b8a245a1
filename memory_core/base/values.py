"""The base of every value that crosses a boundary: validated once, then frozen."""

from datetime import UTC, datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    # A job lives for a moment and uses few of these, so each validator is built on first use.
    model_config = ConfigDict(frozen=True, defer_build=True)

    def but(self, **changed: Any) -> Self:
        """A copy with these fields changed. They are not validated."""
        return self.model_copy(update=changed)


class Stored(Value):
    """A value that is kept on disk. One from a later format fails to load instead of being misread."""

    version: Literal[1] = 1


def now() -> datetime:
    return datetime.now(UTC)
