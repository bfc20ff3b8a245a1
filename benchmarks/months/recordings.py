"""Model-written replies, on record by case and call. One whose prompt has changed since is replayed, and is stale."""

import json
import re

from benchmarks.desk import Desk
from memory_core.base.text import digest

_IS_RETRY = re.compile(r"^Your reply above could not be used|^This is a second look", re.MULTILINE)


class Recording:
    """Answers the stand-in API. If there is a desk, it waits there for each reply that is not on record."""

    def __init__(self, path, desk=None):
        self._path = path
        self._desk = desk and Desk(desk)
        self._calls = {}
        if path.exists():
            self._calls = json.loads(path.read_text("utf-8"))
        self.unanswered = []
        self.stale = []
        self.bytes_sent = 0
        self.begin("")

    def begin(self, dream):
        self._dream = dream
        self._request = 0
        self._retry = 0

    def print_gaps(self):
        if self.stale:
            print(f"  stale, and replayed: {'; '.join(self.stale)}")
        if self.unanswered:
            print(f"  no reply yet: {'; '.join(self.unanswered)}")

    def __call__(self, request):
        self.bytes_sent += len(request.prompt.encode())
        name = self._name_of_call(request.prompt)
        if self._desk and name not in self._calls:
            self._record(name, request.prompt)
        call = self._calls.get(name, {})
        if "reply" not in call and self._follows_a_stale_reply(name):
            # The old reply could not know what today's checks ask for. With no mend, what they held stays held.
            self.stale.append(f"{name}, unanswered")
            return "{}"
        if "reply" not in call:
            # The parts of a deep dream do not depend on each other, so let it go on and gather them all.
            self.unanswered.append(name)
            return "{}"
        if call["prompt"] != digest(request.prompt):
            self.stale.append(name)
        return call["reply"]

    def _follows_a_stale_reply(self, name):
        return name.partition(", retry")[0] in self.stale

    def _name_of_call(self, prompt):
        if _IS_RETRY.search(prompt):
            self._retry += 1
            return f"{self._dream}, request {self._request}, retry {self._retry}"
        self._request += 1
        self._retry = 0
        return f"{self._dream}, request {self._request}"

    def _record(self, name, prompt):
        key = f"{self._path} {name} {digest(prompt)}"
        self._calls[name] = self._desk.on_record(key, self._desk.wait_for(key, prompt))
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_bytes((json.dumps(self._calls, indent=1, ensure_ascii=False) + "\n").encode())
