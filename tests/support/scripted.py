"""A scripted model behind the model port, for tests that need no host."""

import json

from memory_core.changes.runs import Tokens
from memory_core.llm.model import Answer


class Scripted:
    name = "sonnet"

    def __init__(self, *replies, can_fork=True):
        self._replies = list(replies)
        self._can_fork = can_fork
        self.prompts = []
        self.askees = []

    def fork(self, prompt):
        return self._next("fork", prompt) if self._can_fork else None

    def complete(self, tier, prompt):
        return self._next(tier, prompt)

    def _next(self, who, prompt):
        self.prompts.append(prompt.text)
        self.askees.append(who)
        reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
        reply = reply(prompt.text) if callable(reply) else reply
        if isinstance(reply, Answer):
            return reply
        return Answer(
            reply if isinstance(reply, str) else json.dumps(reply), Tokens(input=100, output=10, cache_read=7)
        )
