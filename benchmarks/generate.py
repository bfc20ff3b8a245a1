"""Generated memory folders: seeded, about 2.5 KB a memory, with two pairs of near-duplicates.

The words are made up, with the long-tailed frequencies of real text, and each memory has a topic of its own.
"""

import os
import random
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, product
from pathlib import Path

_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
_TYPES = ["project", "project", "reference", "feedback"]
_BYTES = 2_500
_EPOCH = 1_780_000_000


@dataclass(frozen=True)
class Generated:
    names: list[str]
    pairs: list[tuple[str, str]]


@cache
def _vocabulary(seed):
    """With the state in which making it leaves the generator."""
    chance = random.Random(seed)
    words = list(dict.fromkeys("".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))) for _ in range(40_000)))
    return words, chance.getstate()


def generate(folder: Path, size: int) -> Generated:
    words, state = _vocabulary(size)
    chance = random.Random()
    chance.setstate(state)
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    folder.mkdir(parents=True, exist_ok=True)
    names, bodies, rows = [], [], []
    for number in range(size):
        kind, topic = _TYPES[number % len(_TYPES)], chance.sample(words, 12)
        name = f"{kind}_{topic[0]}_{topic[1]}.md"
        description = " ".join(topic[:9]).capitalize()
        header = f"---\nname: {topic[0]}-{topic[1]}\ndescription: {description}\nmetadata:\n  type: {kind}\n---\n\n"
        sentences = bodies[number - 2][:-3] if number in (2, 3) else []
        while len(header) + sum(map(len, sentences)) < _BYTES - 50:
            own = [*chance.choices(words, cum_weights=weights, k=11), chance.choice(topic)]
            sentences.append(" ".join(own).capitalize() + ".\n")
        (folder / name).write_bytes((header + "".join(sentences)).encode())
        os.utime(folder / name, (_EPOCH + number, _EPOCH + number))
        names.append(name)
        bodies.append(sentences)
        rows.append(f"- [{topic[0].capitalize()} {topic[1]}]({name}) — {' '.join(topic[2:8])}\n")
    (folder / "MEMORY.md").write_bytes("".join(rows).encode())
    return Generated(names, [(names[0], names[2]), (names[1], names[3])])
