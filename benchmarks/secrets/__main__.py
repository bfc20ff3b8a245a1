"""python -m benchmarks.secrets [--tuning-only] [--release CHECKOUT]"""

import argparse
import runpy
import tempfile
import time
import tomllib
from pathlib import Path

from benchmarks.generate import generate
from memory_core.base import secrets

HERE = Path(__file__).parent
FOLDERS = [*sorted(HERE.parent.glob("months/tuning/*/memory")), HERE.parent / "upkeep" / "folders"]
# Text that is dense in labels, where a careless pattern would take quadratic time.
AWKWARD = [
    "password ",
    "password=",
    "| password | a |\n",
    "user,password\n",
    "token: a1",
    "admin/",
    "mysql -p",
    "://a:",
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning-only", action="store_true", help="leave the held-out lines alone")
    parser.add_argument("--release", type=Path, metavar="CHECKOUT", help="measure a checkout of 0.1.0 instead")
    parser.add_argument("--speed", action="store_true", help="also time the masking")
    arguments = parser.parse_args()
    mask = mask_alone
    if arguments.release:
        mask = runpy.run_path(str(arguments.release / "memory_core" / "secrets.py"))["mask"]
    score("tuning", mask, shows_lines=not arguments.release)
    if not arguments.tuning_only:
        score("held-out", mask, shows_lines=False)
    folders(mask)
    if arguments.speed:
        speed(mask)


def mask_alone(text):
    """No line may profit from a value that an earlier one gave away."""
    secrets.start_afresh()
    return secrets.mask(text)


def score(name, mask, shows_lines):
    lines = tomllib.loads((HERE / f"{name}.toml").read_text("utf-8"))["line"]
    guilty = [line for line in lines if "secret" in line]
    innocent = [line for line in lines if "secret" not in line]
    missed = [line for line in guilty if leaks(line, mask(line["text"]))]
    alarms = [line for line in innocent if mask(line["text"]) != line["text"]]
    print(f"{name}: missed {len(missed)} of {len(guilty)} secrets; {len(alarms)} false alarms in {len(innocent)} lines")
    if shows_lines:
        for line in missed:
            print(f"  missed: {line['text']!r}")
        for line in alarms:
            print(f"  false alarm: {line['text']!r}")


def leaks(line, masked):
    """Half a mask is a miss: no four characters of the secret may stay, unless the line has them elsewhere too."""
    secret = line["secret"]
    rest = line["text"].replace(secret, secrets.MASK)
    pieces = [secret[start : start + 4] for start in range(max(1, len(secret) - 3))]
    return any(piece in masked and piece not in rest for piece in pieces)


def notes():
    return {path: path.read_text("utf-8", "replace") for folder in FOLDERS for path in sorted(folder.rglob("*.md"))}


def folders(mask):
    texts = notes()
    masked = []
    for path, text in texts.items():
        before = set(text.split("\n"))
        masked += [f"  {path.name}: {line[:200]}" for line in mask(text).split("\n") if line not in before]
    total = sum(text.count("\n") for text in texts.values())
    print(f"folders: {len(masked)} of {total:,} lines masked, in {len(texts)} files", *masked, sep="\n")


def speed(mask):
    with tempfile.TemporaryDirectory() as scratch:
        generate(Path(scratch), 10_000)
        timed("10,000 generated memories", mask, [path.read_text("utf-8") for path in Path(scratch).iterdir()])
    timed("the folders above, ten times", mask, list(notes().values()) * 10)
    for unit in AWKWARD:
        for size in (25_000, 100_000):
            timed(f"{unit!r} repeated", mask, [unit * (size // len(unit))])


def timed(name, mask, texts):
    began = time.process_time()
    for text in texts:
        mask(text)
    seconds = time.process_time() - began
    print(f"{name}: {sum(len(text.encode()) for text in texts) / 1e6:.3f} MB in {seconds:.2f} s")


if __name__ == "__main__":
    main()
