"""Whether a rule that a chat settled reaches Claude when a bug report needs it, with and without dream-pass.

    python -m benchmarks.without DATA DESK [--leave-out TASK_ID ...]

DATA has `tasks.json` and `decoys.json`, taken from sde-bench (github.com/vectorize-io/sde-bench), whose authors wrote
and labelled them. Each prompt is left in DESK as `X.txt`, and the run waits for a fresh model's `X.reply`. The plugin
gives up on the judge after four minutes; if that happens, run it again, and the replies that are there are used again.
They restate the data, so neither is kept in this project.
"""

import argparse
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.desk import Desk, json_in
from benchmarks.without import arms, tasks


def measure(project, folder):
    """Each arm's `Result`."""
    with ThreadPoolExecutor() as pool:
        halves = [pool.submit(half, project, folder) for half in (arms.without_the_plugin, arms.with_the_plugin)]
        results = halves[0].result() | halves[1].result()
        list(pool.map(lambda task: _label(task, results.values(), Desk(folder)), project.tasks))
    for task in project.tasks:
        print(task.id, json.dumps({arm: result.labels[task.id] for arm, result in results.items()}), flush=True)
    return results


def _label(task, results, desk):
    """The labeller sees each text once, in an order that says nothing about its arm."""

    def told(text):
        return "\n".join(line for line in text.splitlines() if arms.PADDING not in line)

    texts = sorted({told(text) for result in results for text in result.contexts[task.id].values()})
    prompt = Path(__file__).with_name("labelling.md").read_text("utf-8") % (task.policy, _listed(texts))
    labels = json_in(desk.wait_for(prompt, prompt))
    for result in results:
        contexts = result.contexts[task.id]
        result.labels[task.id] = {case: labels[str(texts.index(told(text)) + 1)] for case, text in contexts.items()}


def _listed(texts):
    """Most of each text is Claude Code's own, so the lines that all have are given once."""
    lines = [text.splitlines() for text in texts]
    shared = [line for line in lines[0] if all(line in own for own in lines)]
    rows = ["<in-every-text>", *shared, "</in-every-text>"]
    for number, own in enumerate(lines, 1):
        rows += [f'<text number="{number}">', *(line for line in own if line not in shared), "</text>"]
    return "\n".join(rows)


def report(measured):
    for arm in (arms.BUILT_IN, arms.PLUGIN, arms.AFTERWARDS):
        results = [each[arm] for each in measured]
        print(f"{arm}, with {sum(each.memories for each in results)} memories")
        for case in (arms.AS_LEFT, arms.OLDER, arms.NEWER):
            print(f"  {case}: {dict(Counter(own[case] for each in results for own in each.labels.values()))}")
        for who in dict.fromkeys(who for each in results for who in each.requests):
            requests = sum(each.requests[who] for each in results)
            print(f"  {who}: {requests} requests, {sum(each.tokens[who] for each in results):,} tokens")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("desk", type=Path)
    parser.add_argument("--leave-out", nargs="+", default=())
    given = parser.parse_args()
    projects = tasks.load(given.data, given.leave_out)
    with ThreadPoolExecutor() as pool:
        measured = list(pool.map(lambda project: measure(project, given.desk.resolve()), projects))
    print(f"{sum(len(chat) for project in projects for chat in project.chats)} turns")
    report(measured)


if __name__ == "__main__":
    main()
