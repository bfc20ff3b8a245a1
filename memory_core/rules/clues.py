"""What the relay is given to sift calls by. Apart from `sieve`, which makes these, since every job imports it."""

from typing import Literal

from memory_core.base.values import Value


class Clue(Value):
    """A text has the clue if it has each of `words` whole, and each of `parts` anywhere. All are in lower case."""

    words: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()


class Sieve(Value):
    id: str
    is_reminder: bool
    tools: tuple[str, ...]
    kind: Literal["shell", "file", "other"]
    # The command, the path or the input has one of these, and the whole input has one of `having`, if any.
    matches: tuple[Clue, ...]
    having: tuple[Clue, ...]
