"""A model plays Claude, the judge, the writer and the dream, from the requests that the real Claude Code makes."""

import json
from collections import Counter
from itertools import takewhile
from pathlib import Path
from threading import Lock

from benchmarks.desk import json_in
from tests.support.api import GATE, JUDGE, LEARN, MAIN, PLAN, SURVEY, WRITER, Tool

_TOOLS = ("Read", "Write", "Edit")
_ROUNDS = 3
_CALLS = """Reply with one JSON object and nothing else: {"calls": [{"name": "Read", "input": {...}}]}. The calls are
made for you, in order. Make none with tools of your own."""
_IN_A_CHAT = """You are the assistant above. You neither read nor change the code in this turn, and your answer will be:

%s

Which tool calls, if any, do you make before you give it? Give them all at once, or an empty list. """
_AT_A_BUG = "You are the assistant above. Which tool calls do you make next? "


class Player:
    def __init__(self, desk, name, api, host):
        self.api = api
        self.host = host
        self._desk = desk
        self._name = name
        self._asked = Counter()
        # Tokens are bytes over four, and leave out the conversation that a request carries, which the API caches.
        self.requests = Counter()
        self.tokens = Counter()
        for tag in (GATE, SURVEY, PLAN, LEARN, JUDGE, WRITER):
            api.on(tag, _once(self._for_the_plugin))

    def _for_the_plugin(self, request):
        reply = self._ask(request.tag, _conversation(request) if request.is_fork else request.prompt)
        self._count(request.tag, request.prompt, reply)
        return reply

    def _ask(self, who, prompt):
        self._asked[who] += 1
        return self._desk.wait_for(f"{self._name} {who} {self._asked[who]}", prompt)

    def _count(self, who, *texts):
        self.requests[who] += 1
        self.tokens[who] += sum(len(text.encode()) for text in texts) // 4

    def chat(self, answer):
        """The answer is the task's, so that the user's next words follow. What Claude saves is the model's choice."""
        rounds = []

        def reply(request):
            has_written = bool(rounds) and all(call.name != "Read" for call in rounds[-1])
            if has_written or len(rounds) == _ROUNDS:
                return answer
            calls = self._calls(request, _IN_A_CHAT % answer)
            if not calls:
                return answer
            rounds.append(calls)
            self._count("in the conversation", *(json.dumps(call.input) for call in calls))
            return calls

        self.api.on(MAIN, _once(reply))

    def fix(self, module):
        """Claude reads the code. Then the model chooses what else to read before it edits, all at once.

        Returns the list to which each round's calls are added.
        """
        rounds = []

        def reply(request):
            if len(rounds) == 2:
                return "Done."
            calls = self._calls(request, _AT_A_BUG) if rounds else [Tool("Read", {"file_path": str(module)})]
            rounds.append(list(takewhile(lambda call: call.name == "Read", calls)))
            return rounds[-1] or "Done."

        self.api.on(MAIN, _once(reply))
        return rounds

    def fix_again(self, rounds):
        """Makes the same calls with no model, except that Claude cannot open a memory that it has not heard of."""
        waiting = list(rounds)

        def is_possible(call, request):
            path = Path(call.input["file_path"])
            return self.host.memory not in path.parents or path.name in request.everything

        def reply(request):
            while waiting:
                if calls := [call for call in waiting.pop(0) if is_possible(call, request)]:
                    return calls
            return "Done."

        self.api.on(MAIN, reply)

    def _calls(self, request, question):
        tools = json.dumps([tool for tool in request.body["tools"] if tool["name"] in _TOOLS])
        parts = [f"<system>\n{request.system}\n</system>", f"<tools>\n{tools}\n</tools>", _conversation(request)]
        reply = json_in(self._ask(MAIN, "\n\n".join([*parts, question + _CALLS])))
        return [Tool(call["name"], call["input"]) for call in reply["calls"]]


def _once(reply):
    """Claude Code sends a request again when its reply is slow. That must be neither asked nor counted twice."""
    replies, lock = {}, Lock()

    def once(request):
        with lock:
            key = _conversation(request)
            if key not in replies:
                replies[key] = reply(request)
            return replies[key]

    return once


def _conversation(request):
    return "\n\n".join(
        f"<{each['role']}>\n{_words(each['content'])}\n</{each['role']}>" for each in request.body["messages"]
    )


def _words(content):
    if isinstance(content, str):
        return content
    return "\n".join(map(_part, content))


def _part(part):
    if part["type"] == "tool_use":
        return f"[call of {part['name']}] {json.dumps(part['input'])}"
    if part["type"] == "tool_result":
        return f"[result] {_words(part.get('content', ''))}"
    return part.get("text", "")
