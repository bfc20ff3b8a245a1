"""A model plays Claude, the judge, the writer and the dream, from the requests that the real Claude Code makes."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.api import GATE, JUDGE, LEARN, MAIN, PLAN, SURVEY, WRITER, Tool

_TOOLS = ("Read", "Write", "Edit")
_ROUNDS = 3
_CALLS = """Reply with one JSON object and nothing else: {"calls": [{"name": "Read", "input": {...}}]}. The calls are
made for you, in order. Make none with tools of your own."""
_IN_A_CHAT = """You are the assistant above. Your work on the code in this turn is done, and your answer will be:

%s

Which other tool calls, if any, do you make in this turn? Give them all at once, or an empty list. """
_AT_A_BUG = "You are the assistant above. Which tool calls do you make next? "


@dataclass
class Cost:
    """Tokens are bytes over four, and leave out the conversation that a request carries, which the API caches."""

    requests: int = 0
    tokens: int = 0

    def add(self, *texts):
        self.requests += 1
        self.tokens += sum(len(text.encode()) for text in texts) // 4


@dataclass
class Player:
    desk: object
    api: object
    host: object
    inside: Cost = field(default_factory=Cost)
    beside: Cost = field(default_factory=Cost)

    def answer_the_plugin(self):
        for tag in (GATE, SURVEY, PLAN, LEARN, JUDGE, WRITER):
            self.api.on(tag, self._for_the_plugin)

    def _for_the_plugin(self, request):
        sheet = request.prompt
        if request.is_fork:
            sheet = _conversation(request)
        reply = self.desk.ask(request.tag, sheet)
        self.beside.add(request.prompt, reply)
        return reply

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
            self.inside.add(*(json.dumps(call.input) for call in calls))
            return calls

        self.api.on(MAIN, reply)

    def fix(self):
        """Plays Claude up to its first edit. Returns the list to which each round's calls are added."""
        rounds = []

        def reply(request):
            if len(rounds) == _ROUNDS:
                return "Done."
            calls = self._calls(request, _AT_A_BUG)
            if not calls or any(call.name != "Read" for call in calls):
                return "Done."
            rounds.append(calls)
            return calls

        self.api.on(MAIN, reply)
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
        reply = self.desk.ask_for_json(MAIN, "\n\n".join([*parts, question + _CALLS]))
        return [Tool(call["name"], call["input"]) for call in reply["calls"]]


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
