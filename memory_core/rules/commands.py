"""Whether a shell command fits a pattern. Words are compared whole, so `npm` is not in `pnpm`, nor in a message."""

import re
from collections.abc import Sequence
from functools import lru_cache

from memory_core.rules import globs, programs, shell
from memory_core.rules.pattern import ANYTHING, Pattern
from memory_core.rules.programs import Started

_SHORT_FLAGS = re.compile(r"-[A-Za-z]{1,5}")
# In `with` and `unless`, these name another command: `| bash`, `$(curl` and `<(curl`.
_OTHER_COMMAND = re.compile(r"(\||[$<]\() *([^\s|)].*?)\)?")


def catches(pattern: Pattern, line: str) -> bool:
    for started in programs.started_by(line):
        if not any(_fits(words_of(match), started) for match in pattern.matches):
            continue
        if pattern.having and not any(_has(text, started) for text in pattern.having):
            continue
        if not any(_has(text, started) for text in pattern.unless):
            return True
    return False


@lru_cache(maxsize=1024)
def words_of(text: str) -> tuple[str, ...]:
    """A pattern's own words, read as a command's are."""
    found = shell.commands(text)
    if not found:
        return (text,)
    return (*found[0].words, *found[0].redirections)


def other_command_in(text: str) -> str | None:
    found = _OTHER_COMMAND.fullmatch(text)
    return found[2] if found else None


def is_short_flag(word: str) -> bool:
    return bool(_SHORT_FLAGS.fullmatch(word))


def _fits(wanted: Sequence[str], started: Started) -> bool:
    """A `*` may also span words: `sed -i*.lock` fits `sed -i s/a/b/ yarn.lock`."""
    if _opens_with(wanted, started):
        return True
    glob = " ".join(wanted)
    if "*" not in glob or not started.words:
        return False
    words = [programs.name_of(started.words[0]), *started.words[1:]]
    if globs.fits(f"{glob} *", f"{' '.join(words)} "):
        return True
    # With two spaces between words, a `*` that stands alone has one on each side even where it spans nothing.
    return globs.fits(f"{'  '.join(wanted).replace('  *  ', ' * ')} *", f"{'  '.join(words)} ")


def _opens_with(wanted: Sequence[str], started: Started) -> bool:
    """The program and its subcommands come in order. Flags, variables and redirections may be anywhere."""
    ordered: list[str] = []
    anywhere = []
    for at, word in enumerate(wanted):
        is_redirection = word in {">", ">>", "<"} or (at > 0 and wanted[at - 1] in {">", ">>", "<"})
        is_variable = not ordered and "=" in word
        if word.startswith("-") or is_redirection or is_variable:
            anywhere.append(word)
        else:
            ordered.append(word)
    if not all(_is_among(word, (*started.words, *started.around)) for word in anywhere):
        return False
    if not ordered or ordered == [ANYTHING]:
        return True
    if not started.words or not _is_same(programs.name_of(ordered[0]), programs.name_of(started.words[0])):
        return False
    return _follow(ordered[1:], started.words[1:])


def _follow(wanted: Sequence[str], words: Sequence[str]) -> bool:
    """Flags are passed over, and so is a word that may be a flag's value: `git -C web push` is a `git push`."""
    found = 0
    may_be_value = False
    for word in words:
        if found == len(wanted):
            break
        if word.startswith(("-", "+")) and not _is_same(wanted[found], word):
            may_be_value = "=" not in word and word.startswith("-")
            continue
        if _is_same(wanted[found], word):
            found += 1
        elif not may_be_value:
            return False
        may_be_value = False
    return found == len(wanted)


def _has(text: str, started: Started) -> bool:
    """All of the text's words are in the command. With a `*`, the text may instead fit one quoted argument."""
    if other := other_command_in(text):
        find = programs.piped_into if text.startswith("|") else programs.substituted_in
        return any(_fits(words_of(other), each) for each in find(started))
    words = (*started.words, *started.around)
    if "*" in text and any(globs.fits(text, " ".join(word.split())) for word in words):
        return True
    return all(_is_among(wanted, words) for wanted in words_of(text))


def _is_among(wanted: str, words: Sequence[str]) -> bool:
    if is_short_flag(wanted):
        letters = "".join(filter(is_short_flag, words))
        if set(wanted) <= set(letters):  # `-rf` is also `-fr` and `-r -f`.
            return True
    for word in words:
        if _is_same(wanted, word):
            return True
        # `--context=prod` is both `--context` and `prod`, but `--force=false` is not `--force`.
        name, equals, value = word.partition("=")
        if equals and wanted == name and value != "false":
            return True
        if equals and name.startswith("-") and _is_same(wanted, value):
            return True
    if wanted.startswith("--") and "=" in wanted:
        name, _, value = wanted.partition("=")
        return any(words[at] == name and _is_same(value, words[at + 1]) for at in range(len(words) - 1))
    return False


def _is_same(wanted: str, word: str) -> bool:
    if "*" in wanted:
        return globs.fits(wanted, word) or globs.fits(wanted, word.removeprefix("./"))
    return _as_path(wanted) == _as_path(word)


def _as_path(word: str) -> str:
    """`./dist/` is `dist`, and `./` is `.`."""
    return word.rstrip("/").removeprefix("./") or word
