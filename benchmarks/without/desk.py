"""Prompts go out as files, and a fresh model's replies come back as files. A reply that is there is used again."""

import json
import time
from collections import defaultdict

from memory_core.base.text import digest


class Desk:
    def __init__(self, folder, case):
        self._folder = folder
        self._case = case
        self._prompts = defaultdict(list)

    def ask(self, who, prompt):
        """Waits for the reply. The file's name says nothing about the case."""
        earlier = self._prompts[who]
        if prompt not in earlier[-1:]:  # Claude Code asks again when a reply is slow.
            earlier.append(prompt)
        asked = self._folder / f"{digest(f'{self._case} {who} {len(earlier)}')[:8]}.txt"
        answered = asked.with_suffix(".reply")
        if not answered.exists():
            asked.write_bytes(prompt.encode())
        while not (answered.exists() and answered.stat().st_size):
            time.sleep(0.3)
        return answered.read_text("utf-8").strip()

    def ask_for_json(self, who, prompt):
        reply = self.ask(who, prompt)
        return json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
