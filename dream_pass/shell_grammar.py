"""The shell's parser and help, built from the table of verbs."""

import argparse
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from dream_pass import __version__
from dream_pass.grammar import Flag, Verb
from dream_pass.verbs.table import VERBS
from memory_core.base.secrets import mask
from memory_core.base.text import printable

_IN_A_SHELL = [verb for verb in VERBS if verb.only_in != "slash"]


def parse(words: list[str]) -> dict[str, Any]:
    """The verb and its arguments. Wrong usage ends the process, as argparse has it."""
    verbs = {verb.name.split()[0] for verb in _IN_A_SHELL}
    if words[0] == "help" and words[1:]:
        words = [*words[1:], "--help"]
    if words[0] in {"-h", "--help"} or not (words[0] in verbs or words[0].startswith("-")):
        _exit_with_help(words[0], verbs)
    # Building every verb's parser takes longer than most verbs do.
    top = _parser(words[0] if words[0] in verbs else "")
    parsed, extra = top.parse_known_args(words)
    values = vars(parsed)
    # Before Python 3.12, argparse misses the folder in `forget FILE --yes DIR`.
    if values.get("folder", "") is None and len(extra) == 1 and os.path.isdir(extra[0]):
        values["folder"] = Path(extra.pop())
    if hint := _about_quoting(values, extra):
        top.exit(2, printable(f"dream-pass: {hint}\n"))
    if extra:
        top.error(f"unrecognized arguments: {' '.join(extra)}")
    return values


def _exit_with_help(word: str, verbs: set[str]) -> NoReturn:
    from dream_pass import helping

    if not word.startswith("-"):
        print(printable(f"dream-pass: {helping.no_such_verb('dream-pass', word, verbs)}"), file=sys.stderr)
        sys.exit(2)
    rows = ["usage: dream-pass [--version] VERB ...", "Looks after Claude Code's auto-memory folder.", ""]
    rows += helping.overview("dream-pass", verbs)
    rows.append("dream-pass VERB --help says more about one of these.")
    print(*rows, "Exit status: 0 fine, 1 findings or a failure, 2 wrong usage.", sep="\n")
    sys.exit(0)


def _about_quoting(values: dict[str, Any], extra: list[str]) -> str:
    """Without quotation marks, the second word of a name or a query is taken for the folder."""
    verb: Verb = values["verb"]
    if not verb.word or not verb.word.may_have_spaces or any(word.startswith("-") for word in extra):
        return ""
    rest = [str(word) for word in [values.get("folder"), *extra] if word]
    if rest and os.path.isdir(os.path.expanduser(rest[-1])):
        rest.pop()
    if not rest or any(os.path.dirname(word) for word in rest):
        return ""
    whole = mask(" ".join([values[verb.word.name], *rest]))
    return f'{mask(rest[0])} is not a folder. Put several words in quotation marks: dream-pass {verb.name} "{whole}"'


@cache
def _parser(first_word: str) -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="dream-pass")
    top.add_argument("--version", action="version", version=f"dream-pass {__version__}")
    # A verb of two words, such as `rule add`, belongs to the group of its first.
    groups = {"": top.add_subparsers(metavar="VERB", required=True)}
    for verb in _IN_A_SHELL:
        if first_word not in {"", verb.name.split()[0]}:
            continue
        group, _, name = verb.name.rpartition(" ")
        if group not in groups:
            members = ", ".join(each.name for each in VERBS if each.name.startswith(f"{group} "))
            groups[group] = groups[""].add_parser(group, help=members).add_subparsers(metavar="VERB", required=True)
        _describe(verb, groups[group].add_parser(name, help=verb.purpose, description=verb.purpose))
    return top


def _describe(verb: Verb, own: argparse.ArgumentParser) -> None:
    own.set_defaults(verb=verb)
    if verb.word:
        own.add_argument(verb.word.name, metavar=verb.word.placeholder, help=verb.word.help)
    if verb.takes_folder:
        own.add_argument(
            "folder", metavar="DIR", nargs="?", type=Path, help="default: the folder that Claude Code uses here"
        )
    exclusive = own.add_mutually_exclusive_group() if verb.exclusive else own
    for flag in verb.flags:
        holder = exclusive if flag.name in verb.exclusive else own
        holder.add_argument(*filter(None, [flag.short, flag.spelling]), dest=flag.name, **_how(flag))


def _how(flag: Flag) -> dict[str, Any]:
    if not flag.placeholder:
        return {"action": "store_true", "help": flag.help}

    def parse(text: str) -> Any:
        try:
            return flag.parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    how = {"metavar": flag.placeholder, "type": parse, "default": flag.default, "required": flag.is_required}
    return how | {"help": f"{flag.help} (default: {flag.default})" if flag.default else flag.help}
