"""Time added to a turn and to a tool call.

A millisecond is less than two identical hosts differ by, and less than the machine drifts in a second. So three hosts
run side by side and take each step in a random order, and the whole is repeated with new ones.
"""

import queue
import random
import time
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median, stdev
from tempfile import TemporaryDirectory

from benchmarks.performance.rig import rig, timed, warmed
from tests.support.api import MAIN, Tool
from tests.support.folders import write
from tests.support.tools import ROOT

ROUNDS, TURNS, CALLS = 16, 12, 40
TURN = "a turn"
CODE = "value = compute(value)\n"
# The least that any plugin can do and still be able to refuse a write and add to a Read's result.
EMPTY_HOOK = {
    ".claude-plugin/plugin.json": '{"name": "empty-hook"}',
    "hooks/hooks.json": '{"modules": ["./register.ts"]}',
    "hooks/register.ts": "export const register = on => { on('tool.call', { tool: ['Read', 'Write', 'Edit'] }, ($, e, next) => next(e)) }",  # noqa: E501
}
# Each takes the call's number, and gives the tool, the file and the rest of the input.
TOOL_CALLS = {
    "a Write of code": lambda n: ("Write", f"{n}.py", {"content": CODE * 50}),
    "a Write of Markdown": lambda n: ("Write", f"{n}.md", {"content": CODE * 50}),
    "an Edit of 20 KB of code": lambda n: ("Edit", "big.py", {"old_string": f"<{n}>", "new_string": f"<{n + 1}>"}),
    "a Read": lambda n: ("Read", f"read-{n}.py", {}),
}


@dataclass
class Added:
    """In milliseconds. The mean over the rounds of each one's median difference, and its standard error."""

    mean: float
    error: float

    @classmethod
    def of(cls, rounds, baselines):
        medians = [
            median(one - other for one, other in zip(times, baseline, strict=True)) * 1000
            for times, baseline in zip(rounds, baselines, strict=True)
        ]
        return cls(mean(medians), stdev(medians) / len(medians) ** 0.5)


class Side:
    """One host, which does nothing until it is told to take a step."""

    def __init__(self, host, api, *arguments):
        self.host, self.api = host, api
        self.times = defaultdict(list)
        self._requests, self._replies = queue.Queue(), queue.Queue()
        write(host.project, {f"read-{number}.py": CODE for number in range(CALLS)})
        self.talk = warmed(host, *arguments, "--allowedTools", "Write,Edit", DREAM_PASS_EVERY="0")

    def turn(self):
        self.times[TURN].append(timed(self.talk.say, "Go on.")[0])
        self.host.idle()

    def begin_calls(self):
        self.api.on(MAIN, self._wait_for_reply)
        self.talk.send("Work.")
        self._requests.get(timeout=60)
        self.call("Write", "big.py", {"content": "# <0>\n" + CODE * 870})

    def call(self, tool, name, rest):
        """Seconds from the reply that makes the call to the request that carries its result."""
        time.sleep(0.005)  # For the host before this one to fall quiet.
        start = time.monotonic()
        self._replies.put(Tool(tool, {"file_path": str(self.host.project / name), **rest}))
        request = self._requests.get(timeout=60)
        result = request.content[0]
        assert result["type"] == "tool_result" and not result.get("is_error"), result
        return request.at - start

    def end_calls(self):
        self._replies.put("Done.")
        self.talk.result()
        self.host.idle()

    def _wait_for_reply(self, request):
        self._requests.put(request)
        return self._replies.get()


def one_round(plugins, dice):
    """The times of each step, by kind, under each plugin."""
    with ExitStack() as stack:
        sides = [Side(*stack.enter_context(rig(60, plugin=plugin))) for plugin in plugins]
        for _ in range(TURNS):
            for side in dice.sample(sides, len(sides)):
                side.turn()
        for side in sides:
            side.begin_calls()
        for what, call in TOOL_CALLS.items():
            for number in range(CALLS):
                for side in dice.sample(sides, len(sides)):
                    side.times[what].append(side.call(*call(number)))
        for side in sides:
            side.end_calls()
        return [side.times for side in sides]


def added_times():
    """For each kind of step: what dream-pass adds over no plugin and over an empty hook, and the time with none."""
    dice = random.Random(0)
    with TemporaryDirectory() as empty_hook:
        write(Path(empty_hook), EMPTY_HOOK)
        rounds = [one_round((ROOT, empty_hook, None), dice) for _ in range(ROUNDS)]
    for what in (TURN, *TOOL_CALLS):
        ours, empty, bare = ([times[what] for times in side] for side in zip(*rounds, strict=True))
        yield what, Added.of(ours, bare), Added.of(ours, empty), median(map(median, bare)) * 1000
