"""The command line's grammar."""

import argparse
from pathlib import Path

from dream_pass import __version__
from memory_core import model


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="dream-pass",
        description="Looks after Claude Code's auto-memory folder. Every edit is backed up and can be undone.",
        epilog="Exit status: 0 fine, 1 findings or a failed run, 2 wrong usage.",
    )
    top.add_argument("--version", action="version", version=f"dream-pass {__version__}")
    verbs = top.add_subparsers(dest="verb", metavar="VERB")

    def verb(name: str, purpose: str, *, takes_file: bool = False, takes_json: bool = False) -> argparse.ArgumentParser:
        own = verbs.add_parser(name, help=purpose, description=purpose)
        if takes_file:
            own.add_argument("file", metavar="FILE", help="a memory's name or path")
        own.add_argument(
            "folder",
            metavar="DIR",
            nargs="?",
            type=Path,
            help="default: the folder that Claude Code uses here",
        )
        if takes_json:
            own.add_argument("--json", action="store_true", help="print JSON")
        return own

    run = verb("run", "dream now; with neither --model nor --plan, make only the repairs that need no model")
    source = run.add_mutually_exclusive_group()
    source.add_argument(
        "--model", metavar="ID", help="ask this model through the Anthropic API (needs ANTHROPIC_API_KEY)"
    )
    source.add_argument("--plan", metavar="FILE", type=Path, help="apply this plan, through the same checks")
    run.add_argument("--dry-run", action="store_true", help="show the diff and write nothing")
    run.add_argument("--deep", action="store_true", help="with --model: read every memory, in batches")
    run.add_argument(
        "--timeout",
        metavar="SECONDS",
        type=_whole,
        default=model.SECONDS["sonnet"],
        help="for each request (default: %(default)s)",
    )

    log = verb("log", "the history: each file touched, why, its diff, the tokens spent", takes_json=True)
    log.add_argument("--id", default="", help="only this run")
    log.add_argument(
        "--limit",
        metavar="N",
        type=_whole,
        default=20,
        help="the last N runs; 0 for all (default: %(default)s)",
    )
    log.add_argument("--brief", action="store_true", help="leave out the diffs")

    undo = verb("undo", "take back the last dream (again: the one before), or one run or file")
    undo.add_argument("--id", default="", help="this run, as `log` names it")
    undo.add_argument("--file", metavar="F", default="", help="only the change to this file")
    verb("redo", "take back the last undo")

    answer = verb("review", "accept or reject held changes").add_mutually_exclusive_group()
    answer.add_argument(
        "--accept", metavar="ID", help="an id from the list, `all`, or `preview` for the last --dry-run"
    )
    answer.add_argument("--reject", metavar="ID", help="an id from the list, or `all`")

    verb("check", "findings and index headroom, with no model", takes_json=True)
    verb("why", "your own words behind a memory, and each change since", takes_file=True)
    verb("lock", "protect a memory from dreams and saves", takes_file=True)
    verb("unlock", "lift that protection", takes_file=True)
    forget = verb("forget", "remove a memory for good, backups included", takes_file=True)
    forget.add_argument("-y", "--yes", action="store_true", help="do not ask first")
    verb("where", "the folder, and what decided it", takes_json=True)
    verb("doctor", "why nothing happens")
    verbs.add_parser("demo", help="the whole road on a copy of the example, with no account")
    return top


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)
