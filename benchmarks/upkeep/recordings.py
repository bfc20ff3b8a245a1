"""Replies on record, each tied to the digest of the prompt that it answers."""

import json
from collections import Counter
from pathlib import Path

from memory_core.base.text import digest
from memory_core.llm.model import Answer


class StaleError(BaseException):
    """No reply is on record. Not an Exception, so that the product cannot take it for a model's failure."""


class Recorded:
    """A back end that answers from the JSON file at `path`. New prompts and their replies go through `desk`."""

    name = "the recording"

    def __init__(self, path, desk=None):
        self._path, self._desk = Path(path), desk
        self._replies = {}
        if self._path.exists():
            self._replies = json.loads(self._path.read_text("utf-8"))
        self._used = {}
        self._times = Counter()

    def fork(self, prompt):
        return None

    def complete(self, tier, prompt):
        # The same prompt a second time needs a reply of its own, or a folder would settle by construction.
        self._times[prompt.text] += 1
        key = f"{digest(prompt.text)}-{self._times[prompt.text]}"
        if key in self._replies:
            self._used[key] = self._replies[key]
        else:
            self._used[key] = self._from_desk(key, prompt)
        return Answer(self._used[key])

    def keep(self):
        """Write down the replies that this run used, and no others."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_bytes((json.dumps(self._used, indent=1, ensure_ascii=False) + "\n").encode())

    def _from_desk(self, key, prompt):
        if self._desk is None:
            raise StaleError
        # A name that says nothing about the case, so that whoever answers sees only the prompt.
        sheet = self._desk / digest(self._path.stem + key)[:8]
        if sheet.with_suffix(".reply").exists():
            return sheet.with_suffix(".reply").read_text("utf-8").strip()
        self._desk.mkdir(parents=True, exist_ok=True)
        sheet.with_suffix(".txt").write_text(prompt.text, "utf-8")
        raise StaleError
