"""python -m benchmarks.performance.showing: what looking out for memories adds to a Read that has none.

A plugin outside ours times the rest of the `tool.run` chain in the real Claude Code. One inside answers for the tool
at once, so that the disk is no part of the time. Three hosts, with an empty hook in the middle or with dream-pass and
a table of two sizes, take each call in a random order. The last Read of each has a memory.
"""

import json
import random
import sys
from contextlib import ExitStack
from statistics import median

from benchmarks.performance.latency import Added, Side
from benchmarks.performance.rig import rig
from memory_core.actions.showing import MARK
from tests.rules.plugins import small_plugin
from tests.support.api import MAIN
from tests.support.folders import fill, repository

_ROUNDS, _CALLS, _WARM_UP = 4, 40, 5
_SIZES = (30, 1_000)
_TARGET_MS = 1
_EMPTY = "on('tool.run', { tool: 'Read' }, ($, e, next) => next(e))"
_TIMER = """
  const times = []

  on('tool.run', { tool: 'Read' }, async ($, e, next) => {
    const start = performance.now()
    const ran = await next(e)

    times.push((performance.now() - start) / 1000)
    await $.fs.write(PATH, JSON.stringify(times))

    return ran
  })
"""
_TOOL = """
  const file = { content: 'x', numLines: 1, startLine: 1, totalLines: 1 }

  on('tool.run', { tool: 'Read' }, ($, e) => ({ result: { type: 'text', file: { filePath: e.file_path, ...file } } }))
"""


def _side(stack, size):
    host, api = stack.enter_context(rig())
    paths = [f"src/part_{number}.py" for number in range(size or 1)]
    repository(host.project, *paths)
    fill(host.memory, **{f"note_{number}": f"{path} has trap {number}." for number, path in enumerate(paths)})
    middle = host.plugin if size else small_plugin(host.scratch / "empty", _EMPTY)
    tool = small_plugin(host.scratch / "tool", _TOOL)
    host.plugin = small_plugin(host.scratch / "timer", _TIMER.replace("PATH", json.dumps(str(host.scratch / "times"))))
    return Side(host, api, "--plugin-dir", str(middle), "--plugin-dir", str(tool))


def _round(dice):
    """The seconds of each call's chain and of each whole call, under the empty hook and then for each size."""
    with ExitStack() as stack:
        sides = [_side(stack, size) for size in (0, *_SIZES)]
        for side in sides:
            side.begin_calls()
        for name in [*(f"read-{number}.py" for number in range(_CALLS)), "src/part_0.py"]:
            for side in dice.sample(sides, len(sides)):
                side.times["whole"].append(side.call("Read", name, {}))
        assert [side.api.seen(MAIN)[-1].everything.count(MARK) for side in sides] == [0, 1, 1]
        chains = [json.loads((side.host.scratch / "times").read_text())[_WARM_UP:] for side in sides]
        return chains, [side.times["whole"][_WARM_UP:-1] for side in sides]


def main():
    dice = random.Random(0)
    chains, calls = zip(*(_round(dice) for _ in range(_ROUNDS)), strict=True)
    empty, *ours = zip(*chains, strict=True)
    print(f"With an empty hook, the chain takes {median(map(median, empty)) * 1000:.2f} ms.")
    worst = 0
    for size, rounds in zip(_SIZES, ours, strict=True):
        added = Added.of([times[:-1] for times in rounds], [times[:-1] for times in empty])
        with_one = median(times[-1] for times in rounds)
        assert with_one > 10 * median(rounds[0]), "the timer was not outside dream-pass"
        print(f"{size} memories: {added.mean:+.2f} ± {added.error:.2f} ms with none, and {with_one:.2f} s with one.")
        worst = max(worst, added.mean)
    empty, ours, _ = zip(*calls, strict=True)
    added = Added.of(ours, empty)
    print(f"The whole call, which the rules' hook sees too: {added.mean:+.1f} ± {added.error:.1f} ms.")
    return int(worst > _TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
