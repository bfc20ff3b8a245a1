"""Replies on record, by case and call. Each keeps the digest of the prompt that it answered, to tell if it is stale."""

import json
from collections import Counter
from pathlib import Path

from benchmarks.desk import Desk
from memory_core.base.text import digest
from memory_core.llm.model import Answer

_ASKED_OF = {
    "[memory-fork:judge]": "judge",
    "[memory-fork]": "writer",
    "[dream-pass:survey]": "survey",
    "[dream-pass]": "plan",
}


class UnansweredError(BaseException):
    """No reply is on record. Not an Exception, so that the product cannot take it for a model's failure."""


class Recordings:
    """The JSON file at `path`. New prompts and their replies go through the folder `desk`."""

    def __init__(self, path, desk=None, *, renews=False):
        self._path = Path(path)
        self._desk = desk and Desk(desk)
        self._renews = renews
        self._cases = {}
        if self._path.exists():
            self._cases = json.loads(self._path.read_text("utf-8"))
        # The cases in which a reply was used for a prompt other than the one that it answered.
        self.stale = set()

    def backend(self, case):
        return _Backend(self, case)

    def reply(self, case, call, prompt):
        calls = self._cases.setdefault(case, {})
        old = calls.get(call)
        if old is None or (self._renews and old["prompt"] != digest(prompt)):
            calls[call] = self._from_desk(f"{case} {call} {old and old['prompt']}", prompt)
        if calls[call]["prompt"] != digest(prompt):
            self.stale.add(case)
        return calls[call]["reply"]

    def keep(self):
        answered = {case: calls for case, calls in sorted(self._cases.items()) if calls}
        self._path.write_bytes((json.dumps(answered, indent=1, ensure_ascii=False) + "\n").encode())

    def _from_desk(self, key, prompt):
        reply = self._desk and self._desk.reply(key, prompt)
        if not reply:
            raise UnansweredError
        return self._desk.on_record(key, reply)


class _Backend:
    name = "the recording"

    def __init__(self, recordings, case):
        self._recordings = recordings
        self._case = case
        self._calls = Counter()

    def fork(self, prompt):
        return None

    def complete(self, tier, prompt):
        who = _ASKED_OF[prompt.text[: prompt.text.index("]") + 1]]
        if "\nThis is a second look" in prompt.text:
            who = "second-look"
        self._calls[who] += 1
        return Answer(self._recordings.reply(self._case, f"{who}-{self._calls[who]}", prompt.text))
