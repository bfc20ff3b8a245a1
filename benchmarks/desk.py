"""Where a benchmark leaves a prompt as `X.txt`, for a model that sees nothing else to answer as `X.reply`."""

import json
import time

from memory_core.base.text import digest


def json_in(reply):
    return json.loads(reply[reply.index("{") : reply.rindex("}") + 1])


class Desk:
    def __init__(self, folder):
        self._folder = folder

    def reply(self, key, prompt):
        """None until there is one. The file's name comes from the key, and says nothing about the case."""
        asked = self._sheet(key)
        answered = asked.with_suffix(".reply")
        if not asked.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            asked.write_bytes(prompt.encode())
        if not answered.exists():
            return None
        return answered.read_text("utf-8").strip() or None

    def wait_for(self, key, prompt):
        while (reply := self.reply(key, prompt)) is None:
            time.sleep(0.3)
        return reply

    def on_record(self, key, reply):
        """With the digest of the prompt that it answered, by which a later run tells whether it is stale."""
        return {"prompt": digest(self._sheet(key).read_bytes().decode()), "reply": reply}

    def _sheet(self, key):
        return self._folder / f"{digest(key)[:8]}.txt"
