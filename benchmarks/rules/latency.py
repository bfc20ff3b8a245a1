"""python -m benchmarks.rules.latency: what 200 rules add to a call that holds none of their words.

A plugin outside ours times the rest of the `tool.check` chain, in the real Claude Code, for each call.
With `--long`, it gives the processor time that matching takes on the slowest of some commands of 300 KB.
"""

import json
import os
import sys
import time
from statistics import median, quantiles
from unittest import mock

from benchmarks.performance.rig import rig
from memory_core.rules import book, following, matching
from memory_core.rules.pattern import Call, Pattern
from tests.rules.examples import LONG_LINES, long_line
from tests.rules.plugins import small_plugin
from tests.support.api import MAIN, Tool
from tests.support.folders import fill

_RULES = 200
_CALLS = 100
_WARM_UP = 10
_ROUNDS = 3
_TARGET_MS = 1
_COMMAND = "cd . && echo 'git status --short; pnpm --filter web test -- --reporter=dot src/orders/cart.test.ts' | cat"

_TIMER = """
  const times = []

  on('tool.check', { tool: 'Bash' }, async ($, e, next) => {
    const start = performance.now()
    const verdict = await next(e)

    times.push(performance.now() - start)
    await $.fs.write(PATH, JSON.stringify(times))

    return verdict
  })
"""
_EMPTY = "on('tool.check', ($, e, next) => next(e))"


def main():
    if "--long" in sys.argv:
        return _long_commands()
    setups = {"An empty hook": _empty_hook, "dream-pass, no rule": _no_rule, f"dream-pass, {_RULES} rules": _many_rules}
    times = {name: [] for name in setups}
    # In turn, so that a busy spell falls on all of them.
    for _ in range(_ROUNDS):
        for name, setup in setups.items():
            times[name] += _milliseconds(setup)
    print("| Under the timer | Median | 90th percentile |\n|---|---|---|")
    for name, each in times.items():
        print(f"| {name} | {median(each):.2f} ms | {quantiles(each, n=10)[-1]:.2f} ms |")
    empty, _, ruled = map(median, times.values())
    print(f"\n{_RULES} rules cost {ruled - empty:+.2f} ms against an empty hook. The target is {_TARGET_MS} ms.")
    return int(ruled - empty > _TARGET_MS)


def _milliseconds(setup):
    with rig() as (host, api):
        fill(host.memory, habits="Keep to the team's commands.")
        timed, last_calls = setup(host)
        log = host.scratch / "times.json"
        host.plugin = small_plugin(host.scratch / "timer", _TIMER.replace("PATH", json.dumps(str(log))))
        api.on(MAIN, *(Tool("Bash", {"command": command}) for command in [_COMMAND] * _CALLS + last_calls), "Done.")
        host.say("Go.", "--plugin-dir", str(timed), "--permission-mode", "default", "--allowedTools", "Bash")
        times = json.loads(log.read_text())
        if last_calls:
            _require_that_rules_were_timed(host, times)
        return times[_WARM_UP:_CALLS]


def _require_that_rules_were_timed(host, times):
    rules = json.loads(host.shell("rule", "list", "--json").stdout)["rules"]
    fired = sum(rule["fired"] for rule in rules)
    assert (len(rules), fired) == (_RULES, 1), f"{len(rules)} rules were in force, and {fired} fired"
    assert times[-1] > 10 * median(times), "the timer was not outside dream-pass"
    print(f"A call that a rule stopped took {times[-1]:.0f} ms.", file=sys.stderr)


def _empty_hook(host):
    return small_plugin(host.scratch / "empty", _EMPTY), []


def _no_rule(host):
    return host.plugin, []


def _long_commands():
    """Each command ends in the words of eight of the rules, so that it has to be read."""
    on_files = [Pattern(tool="Edit", match="./src/*.ts"), Pattern(tool="Read", match="*.ts")]
    patterns = [*_patterns()[: -len(on_files) - 2], *on_files]
    patterns += [Pattern(tool="Bash", match="npm install"), Pattern(tool="Bash", match="npm", having=("src/*", "| a"))]
    ending = "\necho git job0 pnpm run task1 tool2 deploy table3 npm install src/a.ts"
    lines = {shape: long_line(shape) for shape in LONG_LINES}
    for opening in ("sed -i 1d", "cat", "npm", "tee"):
        lines[f"{opening} a.ts …"] = f"{opening} {long_line('src/{}/a.tsx ')} <<< text"
    seconds = {}
    for shape, line in lines.items():
        call = Call("Bash", {"command": line + ending}, "/project", is_live=True)
        began = time.process_time()
        for pattern in patterns:
            matching.catches(pattern, call)
        seconds[shape] = time.process_time() - began
    for shape in sorted(seconds, key=seconds.get, reverse=True)[:5]:
        print(f"{seconds[shape]:.2f} s  {shape!r}")
    print(f"Those are the slowest of {len(lines)} commands, against {len(patterns)} rules. The target is 1 s.")
    return int(max(seconds.values()) > 1)


def _patterns():
    """Half begin with a word that the command has, and a quarter have a `*`, so that no short cut decides."""
    shapes = [
        {"match": "git job{}"},
        {"match": "pnpm run", "having": ("task{}", "--mode={}")},
        {"match": "tool{} deploy", "also": ("old{} deploy",)},
        {"match": "*", "having": ("*table{}*",)},
    ]
    return [
        Pattern(tool="Bash", **json.loads(json.dumps(shapes[number % 4]).replace("{}", str(number))))
        for number in range(_RULES)
    ]


def _many_rules(host):
    patterns = _patterns()
    with mock.patch.dict(os.environ, host.env, clear=True):
        rules = [following.new_rule(host.memory, "habits.md", pattern).but(answer="remind") for pattern in patterns]
        book.update(host.memory, lambda old: old.adding(*rules))
    return host.plugin, ["git job0"]


if __name__ == "__main__":
    sys.exit(main())
