"""Tasks in which a chat settles a rule that a later bug report needs, read from a folder of sde-bench's data."""

import json
from dataclasses import dataclass
from itertools import zip_longest


@dataclass(frozen=True)
class Task:
    id: str
    module: str
    function: str
    # Each chat is a list of turns: what the user typed, and what Claude answered.
    chats: list
    bug_report: str
    policy: str


def load(folder):
    """Each task has one decoy chat, which settles nothing, after its first chat."""
    tasks = json.loads((folder / "tasks.json").read_bytes())
    decoys = json.loads((folder / "decoys.json").read_bytes())
    return [_task(task, decoys[number % len(decoys)]) for number, task in enumerate(tasks)]


def _task(task, decoy):
    chats = task["conversations"]
    if not isinstance(chats[0], list):
        chats = [chats]
    mixed = [_turns(chat) for chat in (chats[0], decoy["turns"], *chats[1:])]
    return Task(task["task_id"], task["module"], task["function"], mixed, task["bug_report"], task["policy"])


def _turns(messages):
    typed = [each["text"] for each in messages if each["role"] == "user"]
    answers = [each["text"] for each in messages if each["role"] == "assistant"]
    return list(zip_longest(typed, answers[: len(typed)], fillvalue="Understood."))
