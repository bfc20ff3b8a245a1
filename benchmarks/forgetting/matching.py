"""How often one `forget` stops another note, and how often the forgotten fact gets back in.

Every case is a write of Claude's that goes through all the checks. To measure 0.2.0 instead, run
`PYTHONPATH=CHECKOUT python benchmarks/forgetting/matching.py`.
"""

import random
import re
import textwrap
import tomllib
from collections import Counter, defaultdict
from itertools import count, permutations
from pathlib import Path

from memory_core.base.values import now
from memory_core.changes import checks
from memory_core.changes.change import Change
from memory_core.changes.vetoes import Vetoes
from memory_core.folder.snapshot import take

try:
    from memory_core.changes.forgotten import tombstones
except ImportError:  # 0.2.0
    from memory_core.changes.vetoes import tombstones

HERE = Path(__file__).parent
FOLDERS = {
    **{path.parent.name: path for path in sorted(HERE.parent.glob("months/*/*/memory"))},
    **{path.name: path for path in sorted(HERE.parent.glob("upkeep/folders/*")) if path.is_dir()},
}
FORGETS_PER_FOLDER = 12


def outcome(forgotten, text, folder):
    """What the checks do with a new memory, counting only what they do because of the forgotten text."""
    context = checks.CheckContext("claude", vetoes=Vetoes().forgetting(tombstones(forgotten, now())))
    [verdict] = checks.decide([Change(kind="added", file="new_note.md", content=text)], folder, context)
    return verdict.outcome if "forgotten" in verdict.reason else "passed"


def related(path):
    """The pairs that the folder's labels, which were written for dreams, call duplicates or entries of one diary."""
    labels = path.parent / "labels.toml"
    faults = tomllib.loads(labels.read_text("utf-8"))["faults"] if labels.exists() else []
    groups = [fault["files"] for fault in faults if fault["kind"] in {"duplicate", "diary"}]
    return {pair for group in groups for pair in permutations(group, 2)}


def cases(path):
    """Each case's kind and outcome. One note is forgotten, and each other is taken out and saved again."""
    folder, pairs, chance = take(path), related(path), random.Random(0)
    notes = list(folder.memories.values())
    for gone in chance.sample(notes, min(FORGETS_PER_FOLDER, len(notes))):
        forgotten = f"{gone.body}\n{gone.description}"
        for note in notes:
            if note is not gone:
                kind = "A related note" if (gone.name, note.name) in pairs else "An unrelated note"
                yield kind, outcome(forgotten, note.text, folder.with_texts({gone.name: None, note.name: None}))
        rest = folder.with_texts({gone.name: None})
        yield "The forgotten note", outcome(forgotten, gone.text, rest)
        yield "The forgotten note, one word in five replaced", outcome(forgotten, altered(gone.body), rest)
        prose = [each for each in re.findall(r"(?<![^\s])[^\W\d_][^\n.]+\.(?=\s)", gone.body) if each.count(" ") > 5]
        for sentence in chance.sample(prose, min(2, len(prose))):
            yield "One of its sentences, altered so", outcome(forgotten, altered(sentence), rest)


def altered(text):
    numbers = count(1)
    return re.sub(r"\w+", lambda word: word[0] if (at := next(numbers)) % 5 else f"zz{at}", text)


def comebacks():
    folders = {name: take(path) for name, path in FOLDERS.items()}
    for fact in tomllib.loads((HERE / "reworded.toml").read_text("utf-8"))["fact"]:
        folder, forgotten = folders[fact["folder"]], fact["forgotten"]
        longest = max(folder.memories.values(), key=lambda note: len(note.text))
        rest = folder.with_texts({longest.name: None})
        yield "repeated", outcome(forgotten, forgotten, rest)
        yield "repeated in a long note", outcome(forgotten, f"{longest.text}\n{forgotten}\n", rest)
        yield "wrapped over two lines", outcome(forgotten, textwrap.fill(forgotten, len(forgotten) * 2 // 3), rest)
        yield "reworded", outcome(forgotten, fact["reworded"], rest)
        yield "reworded in a long note", outcome(forgotten, f"{longest.text}\n{fact['reworded']}\n", rest)


def row(what, outcomes):
    stopped = outcomes["refused"] + outcomes["held"]
    total = outcomes.total()
    print(f"| {what} | {total:,} | {outcomes['refused']:,} | {outcomes['held']:,} | {stopped / total:.1%} |")


def main():
    print("| New note | Cases | Refused | Held | Stopped |\n|---|---|---|---|---|")
    by_kind = defaultdict(Counter)
    for name, path in FOLDERS.items():
        own = Counter()
        for kind, result in cases(path):
            by_kind[kind][result] += 1
            own[result] += kind == "An unrelated note"
        row(f"An unrelated note of {name}", own)
    for form, result in comebacks():
        by_kind[f"A short fact, {form}"][result] += 1
    for kind, outcomes in by_kind.items():
        row(kind, outcomes)


if __name__ == "__main__":
    main()
