"""Whether a rule that a chat settled reaches Claude when a bug report needs it, with and without dream-pass.

    python -m benchmarks.without DATA DESK [--only TASK_ID ...]

DATA has `tasks.json` and `decoys.json`, taken from sde-bench (github.com/vectorize-io/sde-bench), whose authors wrote
and labelled them. Each prompt is left in DESK as `X.txt`, and the run waits for a fresh model's `X.reply`. The plugin
gives up on the judge after four minutes; if that happens, run it again. The replies restate the data, so neither is
kept in this project.
"""

import argparse
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.without import arms, tasks
from benchmarks.without.desk import Desk
from memory_core.base.text import digest


def measure(task, folder):
    with ThreadPoolExecutor() as pool:
        halves = [pool.submit(half, task, folder) for half in (arms.without_the_plugin, arms.with_the_plugin)]
        results = halves[0].result() | halves[1].result()
    _label(task, results, Desk(folder, task.id))
    labels = {arm: result["labels"] for arm, result in results.items()}
    print(task.id, labels, flush=True)
    return results


def _label(task, results, desk):
    """The labeller sees each text once, in an order that says nothing about its arm."""
    contexts = [text for result in results.values() for text in result["contexts"].values()]

    def told(text):
        return "\n".join(line for line in text.splitlines() if arms.PADDING not in line)

    texts = sorted(set(map(told, contexts)))
    listed = "\n\n".join(f'<text number="{number}">\n{text}\n</text>' for number, text in enumerate(texts, 1))
    prompt = Path(__file__).with_name("labelling.md").read_text("utf-8") % (task.policy, listed)
    labels = desk.ask_for_json(f"labels {digest(prompt)}", prompt)
    for result in results.values():
        result["labels"] = {case: labels[str(texts.index(told(text)) + 1)] for case, text in result["contexts"].items()}


def report(measured):
    for arm in (arms.BUILT_IN, arms.PLUGIN, arms.AFTERWARDS):
        results = [each[arm] for each in measured]
        print(f"{arm}, {len(results)} tasks")
        for case in (arms.AS_LEFT, arms.OLDER, arms.NEWER):
            print(f"  {case}: {dict(Counter(each['labels'][case] for each in results))}")
        for where in ("inside", "beside"):
            requests, tokens = (sum(each[where][key] for each in results) for key in ("requests", "tokens"))
            print(f"  {where} the conversation: {requests} requests, {tokens:,} tokens")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("desk", type=Path)
    parser.add_argument("--only", nargs="+")
    given = parser.parse_args()
    given.desk.mkdir(parents=True, exist_ok=True)
    chosen = [task for task in tasks.load(given.data) if not given.only or task.id in given.only]
    with ThreadPoolExecutor(6) as pool:
        measured = list(pool.map(lambda task: measure(task, given.desk.resolve()), chosen))
    print(f"{sum(len(chat) for task in chosen for chat in task.chats)} turns")
    report(measured)


if __name__ == "__main__":
    main()
