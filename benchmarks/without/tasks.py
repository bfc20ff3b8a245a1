"""Tasks in which a chat settles a rule that a later bug report needs, read from a folder of sde-bench's data."""

import json
from dataclasses import dataclass
from itertools import zip_longest

_PROJECTS = 3
_DECOYS_OF_A_PROJECT = 2


@dataclass(frozen=True)
class Task:
    id: str
    module: str
    function: str
    # Each chat is a list of turns: what the user typed, and what Claude answered. A second one amends the rule.
    chats: list
    bug_report: str
    policy: str


@dataclass(frozen=True)
class Project:
    """Several tasks that share a memory folder."""

    name: str
    tasks: list
    decoys: list

    @property
    def chats(self):
        """A decoy, which settles nothing, follows the second task and the fourth. The amendments come last."""
        firsts = [task.chats[0] for task in self.tasks]
        rounds = zip_longest(firsts[::2], firsts[1::2], self.decoys[: len(firsts) // 2])
        amendments = [chat for task in self.tasks for chat in task.chats[1:]]
        return [*(chat for each in rounds for chat in each if chat), *amendments]


def load(folder, left_out=()):
    """The tasks are dealt out in the order of their names, which keeps an amended one apart from its plain twin."""
    tasks = sorted(map(_task, json.loads((folder / "tasks.json").read_bytes())), key=lambda task: task.id)
    decoys = [_turns(each["turns"]) for each in json.loads((folder / "decoys.json").read_bytes())]
    projects = []
    for number in range(_PROJECTS):
        if own := [task for task in tasks[number::_PROJECTS] if task.id not in left_out]:
            projects.append(Project(f"project-{number + 1}", own, decoys[number::_PROJECTS][:_DECOYS_OF_A_PROJECT]))
    return projects


def _task(task):
    chats = task["conversations"]
    if not isinstance(chats[0], list):
        chats = [chats]
    chats = [_turns(chat) for chat in chats]
    return Task(task["task_id"], task["module"], task["function"], chats, task["bug_report"], task["policy"])


def _turns(messages):
    typed = [each["text"] for each in messages if each["role"] == "user"]
    answers = [each["text"] for each in messages if each["role"] == "assistant"]
    return list(zip_longest(typed, answers[: len(typed)], fillvalue="Understood."))
