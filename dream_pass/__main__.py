"""The `dream-pass` program, and `python -m dream_pass`."""

import sys

from memory_core.base import process


def main() -> int:
    process.begin()
    from dream_pass import cli

    return process.end(cli.main())


if __name__ == "__main__":
    sys.exit(main())
