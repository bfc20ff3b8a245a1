"""The lines in which a call says what went wrong, and when two of them are the same error.

    Counts                                                  Does not count
    what the shell, or a program that it ran, complains of  what the web or an MCP tool says
    the same with exit status 0, as after `| tail`          Claude Code's own errors, and the user's No
    a skill that does not exist                             compilers' errors and failed assertions: work under way
    whatever a commit hook objects to                       what passing tests print, and a file that was being read

No model has read this text yet. A line that is wrongly taken costs a few bytes, and a model then decides.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Self

from pydantic import AwareDatetime

from memory_core.base import secrets
from memory_core.base.patterns import regex
from memory_core.base.text import clip, digest, one_line
from memory_core.base.values import Value
from memory_core.claude import outside
from memory_core.claude.said import INTERRUPTION, REFUSALS
from memory_core.claude.shell_calls import TOOLS as SHELLS

TOOLS = frozenset({*SHELLS, "Skill"})
BLANK = "…"
# Anything shorter occurs in any output.
SHORTEST = 10
_LINES_OF_A_CALL = 3
_LONGEST_LINE = 400
_SHORT_OUTPUT = 1_500
_FEW_LINES = 12
_CALLS_THAT_FOLLOW = 6

_COMPLAINT = regex(
    r"(?:error|exception)\b|\berr!|\berr_|\b(?:fatal|panic|fail(?:ed|ure|s)?|abort(?:ed|ing)?|denied|refused|rejected)\b"
    r"|\b(?:illegal|invalid|unknown|unrecogni[sz]ed|unsupported|unexpected|undefined|unbound|missing|forbidden)\b"
    r"|\b(?:cannot|can't|could ?not|couldn't|unable to|must|may not|requires?|required|doesn't|does not)\b"
    r"|\bnot (?:found|set|a|an|\w+ed|running|available|valid|ready|up)\b|\balready in use\b"
    r"|\bno (?:such|matches|module|rule|space|\w+ (?:found|named|specified))\b|\bbad \w+|\btimed out\b"
)
# A part of each of those. Looking for these first takes a twentieth of the time, and most outputs have none.
_HINTS = (
    *("err", "exception", "fatal", "panic", "fail", "abort", "denied", "refused", "rejected", "illegal", "invalid"),
    *("unknown", "unrecogni", "unsupported", "unexpected", "undefined", "unbound", "missing", "forbidden", "not"),
    *("n't", "unable to", "must", "require", "already in use", "no ", "bad ", "timed out"),
)
_WORK_UNDER_WAY = regex(
    r"\.\w{1,6}(?::\d+:\d+|\(\d+,\d+\)|:\[\d+,\d+\]):? |^\d+:\d+ +(?:error|warning)|^e: file:"
    r"|\.\w{1,6}:\d+: (?:error|warning|note|undefined|expected|got|want|\w+error$)|\[build failed\]|^error collecting"
    r"|\berror ?(?:ts|cs|\[e)\d+|\bassert|^(?:e +)?(?:syntax|name|type|attribute|indentation|reference)error\b"
    r"|^(?:--- )?fail(?:ed)?(?:$|:? +\S*(?:/|::|test))|^(?:expected|received)\b|^[●✕×✗]|\bexpect\(|^warn(?:ing)?\b"
    r"|could not compile|compilation (?:failed|error)|panicked at|^failure/error:"
)
# These say only that something above them failed.
_SUMMARY = regex(
    r"^exit (?:code|status)|^traceback|^(?:at|raise|file|throw) |^make(?:\[\d+\])?: \*\*\* \[|\belifecycle\b"
    r"|(?<!:)\b\d+ (?:failed|failures?|errors?|problems?)\b|^npm (?:err!|error) (?:code|path|command|a complete log)"
    r"|command failed with exit|^\W*(?:failure: )?build failed|^error: (?:test failed|recipe)"
    r"|^(?:error: )?usage:|failed to push some refs|^error during build|^(?:--- )?fail\W*$|^\W*(?:failures|errors)\W*$"
)
_TESTS_PASSED = regex(r"\b[1-9]\d* (?:passed|passing)\b|\b0 failures\b|^ok\s|^pass\b|test result: ok", re.M)
_TESTS_FAILED = regex(r"\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|^(?:--- )?fail\b", re.M)
_READS_FILES = regex(
    r"(?:cd \S+ *(?:&&|;) *)?(?:cat|head|tail|less|grep|rg|sed|awk|jq|ls|find|echo|journalctl"
    r"|git (?:diff|log|show|grep|blame|status)|(?:docker|kubectl)(?: compose)? logs)\b"
)
_RUNS_HOOKS = regex(r"\bgit (?:commit|push)\b")
_SIGNED = regex(r"(?:/\S*/)?\(?([\w.-]+)\)?:(?:\d+:)? ")
_SIGNS_FOR_THE_SHELL = {"bash", "zsh", "sh", "eval", "fatal"}
_DECORATION = regex(r"\x1b\[[\d;]*[A-Za-z]|</?tool_use_error>")
_VARIES = regex(
    r"""(?<![^\s'"`])[^\s'"`/\\*]*+[/\\*](?:[^\s'"`]*[^\s'"`:,])?|(?<![\w@.-])[\w@.-]+\.[a-z]{1,5}\b(?![.\w])"""
    r"|\b(?=[a-f-]*\d)[\da-f-]{7,}\b|(?<![a-z\d])\d+(?:[.:]\d+)*"
)


class Call(Value):
    tool: str
    # The shell's command, the skill's name, or the file's path.
    command: str
    has_failed: bool = False
    # Kept only if it went wrong.
    output: str = ""
    errors: tuple[str, ...] = ()
    # Lines that look like errors, and that tests printed as they passed.
    harmless: tuple[str, ...] = ()

    @classmethod
    def of(cls, tool: str, command: str, output: str, *, has_failed: bool) -> Self:
        is_ours_to_read = tool in SHELLS or (tool == "Skill" and has_failed)
        if not is_ours_to_read or output.startswith((*REFUSALS, INTERRUPTION)) or outside.is_read_by(tool, command):
            return cls(tool=tool, command=command, has_failed=has_failed)
        if not has_failed and len(output) > _SHORT_OUTPUT and "|" not in command:
            return cls(tool=tool, command=command)
        if "\x1b" in output or "tool_use_error>" in output:
            output = _DECORATION.sub("", output)
        errors, harmless = _sorted_out(command, output, has_failed)
        kept = output if has_failed or errors else ""
        return cls(tool=tool, command=command, has_failed=has_failed, output=kept, errors=errors, harmless=harmless)

    @property
    def went_wrong(self) -> bool:
        return self.has_failed or bool(self.errors)

    @property
    def first_words(self) -> str:
        """What it said went wrong, even if that is only a compiler's error."""
        if self.errors:
            return self.errors[0]
        lines = [line for line in self.output.splitlines() if line.strip() and "[…]" not in line]
        telling = [line for line in lines if not _SUMMARY.search(line.lower())]
        return secrets.mask(next(filter(is_a_complaint, telling), "".join(telling[-1:])))

    @property
    def is_a_command_that_worked(self) -> bool:
        return self.tool in TOOLS and not self.went_wrong

    def for_showing(self, output_bytes: int) -> "Call":
        command, output = one_line(secrets.mask(self.command), 240), clip(secrets.mask(self.output), output_bytes)
        return self.but(command=command, output=output if output_bytes else "", harmless=())


class Failure(Value):
    """A call that went wrong, and what Claude did next."""

    conversation: str
    at: AwareDatetime
    call: Call
    then: tuple[Call, ...] = ()

    def for_showing(self) -> "Failure":
        then = tuple(call.for_showing(0) for call in self.then)
        return self.but(call=self.call.for_showing(450), then=then)

    @property
    def rows(self) -> list[str]:
        """Of one that is `for_showing`."""
        rows = [f"FAILED {self.call.tool}: {self.call.command}"]
        rows += [f"  | {line}" for line in dict.fromkeys([*self.call.output.splitlines(), *self.call.errors]) if line]
        for call in self.then:
            rows.append(f"  then {'FAILED' if call.went_wrong else 'worked'} {call.tool}: {call.command}")
        return rows


def failures_among(calls: Sequence[tuple[AwareDatetime, Call]], conversation: str) -> Iterator[Failure]:
    for place, (at, call) in enumerate(calls):
        if call.output:
            then = tuple(later for _, later in calls[place + 1 : place + 1 + _CALLS_THAT_FOLLOW])
            yield Failure(conversation=conversation, at=at, call=call, then=then)


def blanked(text: str) -> str:
    """Without the paths, hashes and numbers that differ from one time to the next."""
    return re.sub(f"{BLANK}(?::{BLANK})+", BLANK, _VARIES.sub(BLANK, " ".join(text.lower().split())))


def key(line: str) -> str:
    return digest(blanked(line))


def is_a_complaint(line: str) -> bool:
    lowered = line.lower()
    return _has_a_hint(lowered) and bool(_COMPLAINT.search(lowered))


def is_telling(text: str) -> bool:
    return len(blanked(text).replace(BLANK, "").strip()) >= SHORTEST


def is_part_of(quoted: str, output: str) -> bool:
    """Whether the output has these words, as they are or with other paths and numbers."""
    if not is_telling(quoted):
        return False
    flat = " ".join(output.lower().split())
    if fixed_part(quoted) not in flat:  # Far quicker than blanking a whole output.
        return False
    return one_line(quoted).lower() in flat or blanked(quoted) in blanked(output)


def fixed_part(line: str) -> str:
    """Its longest run of words with no path or number, in lower case. Any printing of the same error has that."""
    return max(blanked(line).split(BLANK), key=len).strip()


def quoted_in(text: str) -> list[str]:
    """The error lines that a memory quotes, in backticks or quotation marks."""
    spans = re.findall(r'``\s?([^\n]+?)\s?``|`([^`\n]+)`|"([^"`\n]+)"|“([^”`\n]+)”', text)
    quoted = (one_line("".join(span)) for span in spans)
    return list(dict.fromkeys(each for each in quoted if _may_be_an_error(each) and is_telling(each)))


def reads_files(command: str) -> bool:
    return bool(_READS_FILES.match(command))


def _has_a_hint(lowered: str) -> bool:
    return any(map(lowered.__contains__, _HINTS))


def _may_be_an_error(quoted: str) -> bool:
    """A sentence that complains, a program's name before a sentence, or a code such as ERR_NO_MANIFEST."""
    if " " not in quoted:
        return bool(re.fullmatch(r"E[A-Z]{9,}|[A-Z_]*ERR(?:OR)?_[A-Z_]+", quoted))
    return is_a_complaint(quoted) or bool(_SIGNED.match(quoted) and quoted.count(" ") > 2)


def _sorted_out(command: str, output: str, has_failed: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Its error lines, and the harmless ones."""
    lowered = output.lower()
    if not has_failed and not _has_a_hint(lowered):
        return (), ()
    # A line at the cut of a long output may hold half a secret, which no longer looks like one.
    lines = [line.strip() for line in output.splitlines() if len(line) <= _LONGEST_LINE and "[…]" not in line]
    is_reading = not has_failed and reads_files(command)
    if is_reading:  # Whatever the files say, only the program itself can complain.
        lines = [line for line in lines if _is_signed(line, command)]
    complaints = [line for line in lines if is_a_complaint(line) and not _SUMMARY.search(line.lower())]
    signed = [line for line in complaints if _is_signed(line, command)]
    if is_reading or not (has_failed or complaints):
        return _chosen(signed), ()
    if not has_failed and _TESTS_PASSED.search(lowered) and not _TESTS_FAILED.search(lowered):
        return _chosen(signed), _chosen([line for line in complaints if line not in signed])
    if has_failed and not complaints and not _TESTS_FAILED.search(lowered) and len(lines) <= _FEW_LINES:
        # It complains in words that we do not know, such as those of another language.
        plain = [line for line in lines if is_telling(line) and not _SUMMARY.search(line.lower())]
        return _chosen([line for line in plain[:1] + plain[-1:] if not _WORK_UNDER_WAY.search(line.lower())]), ()
    if not _RUNS_HOOKS.search(command):
        complaints = [line for line in complaints if line in signed or not _WORK_UNDER_WAY.search(line.lower())]
    return _chosen([*signed, *complaints]), ()


def _is_signed(line: str, command: str) -> bool:
    """Whether it opens with the name of the shell, or of a program that the command runs, as their own errors do."""
    found = _SIGNED.match(line)
    if found is None or "." in found[1]:
        return False
    return found[1] in _SIGNS_FOR_THE_SHELL or bool(re.search(rf"(?:^|[|;&(] *){re.escape(found[1])}\b", command))


def _chosen(lines: Sequence[str]) -> tuple[str, ...]:
    """The cause tends to come first, or else last."""
    distinct = list({blanked(line): line for line in lines if is_telling(line)}.values())
    if len(distinct) > _LINES_OF_A_CALL:
        distinct = [*distinct[: _LINES_OF_A_CALL - 1], distinct[-1]]
    return tuple(one_line(secrets.mask(line)) for line in distinct)
