"""The literal words by which the relay passes most calls by, without starting Python.

A sieve errs towards yes: every call that the pattern catches must pass it. `hooks/sieve.ts` is the other half.
"""

from collections.abc import Iterable

from memory_core.relay.messages import Clue, Sieve
from memory_core.rules import matching
from memory_core.rules.book import Rule
from memory_core.rules.pattern import RUN_COMMANDS, Pattern
from memory_core.rules.shell import stand_ins


def of(rule: Rule) -> list[Sieve]:
    pattern = rule.pattern
    texts = [matching.clue_to_having(pattern.kind, text) for text in pattern.having]
    own = Sieve(
        tools=tuple(map(_start_of, pattern.tools)),
        kind=pattern.kind,
        matches=_sent(clue for match in pattern.matches for clue in matching.clues_to_match(pattern.kind, match)),
        having=_sent(texts),
        with_directory=_sent(_programs_given_paths(pattern)),
        quiet_in=rule.quiet_in,
    )
    if pattern.tool not in stand_ins.PROGRAMS:
        return [own]
    # A command that stands for the tool names the path, one of a few programs, and any text that the rule looks for.
    programs = [matching.Clue((program,)) for program in stand_ins.PROGRAMS[pattern.tool]]
    if pattern.tool in {"Edit", "Write"}:
        programs += [matching.Clue((program,), (">",)) for program in stand_ins.REDIRECTED]
    if texts:
        programs = [matching.Clue(each.words, each.parts + text.parts) for each in programs for text in texts]
    shell = {"tools": RUN_COMMANDS, "kind": "shell", "having": _sent(programs), "with_directory": _sent(programs)}
    return [own, own.but(**shell)]


def _start_of(tool: str) -> str:
    start, star, _ = tool.partition("*")
    return f"{start.lower()}*" if star else tool


def _programs_given_paths(pattern: Pattern) -> list[matching.Clue]:
    """For a rule on commands that names a path, the first word of each match."""
    if pattern.kind != "shell" or "/" not in pattern.words:
        return []
    openings = (match.split()[0].partition("*") for match in pattern.matches)
    return [clue for start, star, _ in openings for clue in matching.clues_to_match("shell", start + star)]


def _sent(clues: Iterable[matching.Clue]) -> tuple[Clue, ...]:
    return tuple(Clue(words=clue.words, parts=clue.parts) for clue in dict.fromkeys(clues))
