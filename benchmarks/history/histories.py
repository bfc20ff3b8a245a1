"""A project's history in its compact, model-written form, and the transcripts that it stands for."""

import json
import os
import random
import re
import tomllib
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

_FIRST_DAY = datetime(2026, 9, 1, 9, tzinfo=UTC)
_LABEL = re.compile(r"(?:\s+#L\d+)+\s*$")
_INPUT_KEY = {"Bash": "command", "Skill": "skill", "WebFetch": "url", "Read": "file_path", "Edit": "file_path"}


@dataclass(frozen=True)
class Made:
    """One call, with its placeholders filled in."""

    name: str
    tool: str
    input: str
    status: int
    output: str


class Project:
    def __init__(self, path):
        data = tomllib.loads(path.read_text("utf-8"))
        self.name = f"{path.parent.name}/{path.stem}"
        self.about, self.instructions = data["about"], data["instructions"]
        self.lessons, self.traps = data["lessons"], data["traps"]
        self._files = data["files"]
        self._random = random.Random(0)
        # Each is a list of what the user typed, and of calls.
        self.conversations = [list(self._steps(steps, data["calls"])) for steps in data["conversations"]]

    def trap_of(self, call):
        return next((label for label, trap in self.traps.items() if call.name in trap["calls"]), None)

    def write(self, directory):
        for number, steps in enumerate(self.conversations):
            write_transcript(directory, number, steps)

    def _steps(self, steps, calls):
        for step in steps:
            if step.startswith(">"):
                yield _LABEL.sub("", step[1:]).strip()
                continue
            for name in step.split():
                tool, given, status, output = calls[name]
                file = self._random.choice(self._files)
                yield Made(name, tool, self._filled(given, file), status, self._filled(output, file))

    def _filled(self, text, file):
        text = re.sub(r"\{n\}", lambda _: str(self._random.randint(2, 400)), text.replace("{file}", file))
        return re.sub(r"\{hex\}", lambda _: f"{self._random.getrandbits(36):09x}", text)


def write_transcript(directory, number, steps):
    began = _FIRST_DAY + timedelta(hours=9 * number)
    rows = []
    for place, step in enumerate(steps):
        for kind, content, more in _rows(step, f"toolu_{number}_{place}"):
            at = began + timedelta(seconds=len(rows))
            row = {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": at.isoformat()}
            rows.append(row | {"message": {"role": kind, "content": content}} | more)
    path = directory / f"conversation-{number:03}.jsonl"
    directory.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    os.utime(path, (began.timestamp(), began.timestamp()))
    return path


def _rows(step, call_id):
    if isinstance(step, str):
        yield "user", step, {"origin": {"kind": "human"}}
        return
    given = {_INPUT_KEY.get(step.tool, "query"): step.input}
    yield "assistant", [{"type": "tool_use", "id": call_id, "name": step.tool, "input": given}], {}
    text = f"Exit code {step.status}\n{step.output}" if step.status and step.tool == "Bash" else step.output
    yield "user", [{"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": bool(step.status)}], {}
