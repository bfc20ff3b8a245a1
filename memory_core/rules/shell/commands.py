"""Whether a command line fits a pattern. Words are compared whole, so `npm` is not in `pnpm`, nor in a message."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

from memory_core.base.patterns import regex
from memory_core.rules import paths
from memory_core.rules.pattern import ANYTHING, Call, Pattern
from memory_core.rules.shell import programs, reading
from memory_core.rules.shell.programs import Around, Started
from memory_core.rules.shell.reading import Command, Effort

# As the last word of a match: no argument follows but flags.
NOTHING_MORE = "$"

_SHORT_FLAGS = regex(r"-[A-Za-z]{1,5}")
# In `with` and `unless`, these name another command: `| bash`, `$(curl` and `<(curl`.
_OTHER_COMMAND = regex(r"(\||[$<]\() *([^\s|)].*?)\)?")
_REDIRECTIONS = {">", ">>", "<"}
_PIPELINE_READ = 8
_MOST_PATHS = 100


class Line:
    """A call's command line, read once for all the rules."""

    def __init__(self, call: Call) -> None:
        self.call = call
        effort = Effort()
        self.started = programs.started_by(call.command, call.cwd, effort)
        # The commands of a very long line that were not reached.
        self.unread = list(dict.fromkeys(filter(None, effort.unread)))
        self._spellings: dict[Started | Around, _Spellings] = {}

    def fits(self, pattern: Pattern, matches: Iterable[str]) -> bool:
        for wanted in map(words_of, matches):
            for started in self._running(_split(wanted)[0][:1]):
                if not started.inside.issubset(pattern.inside) or not self._opens_with(wanted, started):
                    continue
                if pattern.having and not any(self._has(text, started) for text in pattern.having):
                    continue
                if not any(self._has(text, started) for text in pattern.unless):
                    return True
        return False

    def piped_into(self, started: Started) -> Iterator[Started]:
        """What the next few commands of its pipeline start."""
        command = started.command.pipes_into
        for _ in range(_PIPELINE_READ):
            if command:
                yield from self._by_command.get(command, ())
                command = command.pipes_into

    @cached_property
    def by_program(self) -> dict[str, list[Started]]:
        found = defaultdict(list)
        for started in self.started:
            found[started.program].append(started)
        return dict(found)

    @cached_property
    def _by_command(self) -> dict[Command, list[Started]]:
        found = defaultdict(list)
        for started in self.started:
            found[started.command].append(started)
        return found

    def _running(self, first: Sequence[str]) -> Iterable[Started]:
        """Those whose program a match could begin with."""
        if not first or first[0].startswith("*"):
            return self.started
        if "*" not in first[0]:
            return self.by_program.get(programs.name_of(first[0]), ())
        opening = programs.name_of(first[0].partition("*")[0]).lower()
        return (each for name, some in self.by_program.items() if name.lower().startswith(opening) for each in some)

    def _opens_with(self, wanted: tuple[str, ...], started: Started) -> bool:
        """The program and its subcommands come in order. Flags, variables and redirections may be anywhere."""
        ordered, anywhere = _split(wanted)

        def fits(arguments: Sequence[str]) -> bool:
            is_in_order = _are_in_order(ordered, started.program, arguments)
            if is_in_order and all(self._is_among(word, started) for word in anywhere):
                return True
            return _spans(wanted, [started.program, *arguments])

        names_a_path = any(map(_may_be_a_path, ordered[1:])) or any("/" in word for word in ordered[:1])
        return fits(started.words[1:]) or (names_a_path and fits(self._from_top(started)))

    def _has(self, text: str, started: Started) -> bool:
        """All of the text's words are in the command. With a `*`, the text may instead fit one quoted argument."""
        if other := other_command_in(text):
            others = self.piped_into(started)
            if not text.startswith("|"):
                others = (each for command in started.command.substituted for each in self._by_command.get(command, ()))
            return any(self._opens_with(words_of(other), each) for each in others)
        if "*" in text and any(each.has(text) for each in self._outwards(started)):
            return True
        wanted = words_of(text)
        return all(self._is_among(word, started, has_value=len(wanted) > 1) for word in wanted)

    def _is_among(self, wanted: str, started: Started, *, has_value: bool = False) -> bool:
        own, *around = self._outwards(started)
        if is_short_flag(wanted):
            if set(wanted) <= own.letters:  # `-rf` is also `-fr` and `-r -f`.
                return True
            if not has_value:  # The `-i` of `docker exec -i` is not the program's.
                return False
        if any(each.has(wanted) for each in (own, *around)):
            return True
        return _may_be_a_path(wanted) and any(_is_same(wanted, word) for word in self._from_top(started))

    def _outwards(self, started: Started) -> Iterator["_Spellings"]:
        """Its own words, then each layer of what is around it. Many commands may share a layer."""
        layers: list[Started | Around] = [started]
        around = started.around
        while around:
            layers.append(around)
            around = around.outer
        for layer in layers:
            if layer not in self._spellings:
                self._spellings[layer] = _Spellings(layer.words)
            yield self._spellings[layer]

    def _from_top(self, started: Started) -> list[str]:
        """Its arguments, with each path spelt from the project's top: `cd data && rm a` is `rm data/a`."""
        arguments = list(started.words[1:])
        for at, word in enumerate(arguments[:_MOST_PATHS]):
            if word[:1] not in "-" and (at == len(arguments) - 1 or not word.isalnum()):
                arguments[at] = paths.in_project(word, started.command.directory, self.call.top)
        return arguments


class _Spellings:
    """Some words, in each way that a pattern may name them."""

    def __init__(self, words: Sequence[str]) -> None:
        distinct = set(words)
        self.letters = set("".join(filter(is_short_flag, distinct)))
        self._all = {_as_path(" ".join(word.split())) for word in distinct}
        for word in distinct:
            # `--context=prod` is both `--context` and `prod`, but `--force=false` is not `--force`.
            name, equals, value = word.partition("=")
            if equals and value != "false":
                self._all.add(name)
            if equals and name.startswith("-"):
                self._all.add(_as_path(value))
        self._all.update(f"{flag}={value}" for flag, value in pairwise(words) if flag.startswith("--"))
        self._all |= distinct
        self._text = "\n".join(self._all).lower()

    def has(self, wanted: str) -> bool:
        if "*" not in wanted:
            return _as_path(wanted) in self._all
        if not all(piece in self._text for piece in _as_path(wanted).lower().split("*")):
            return False
        return any(_is_same(wanted, word) for word in self._all)


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """A pattern's own words, read as a command's are."""
    found = reading.commands(text)
    if not found:
        return (text,)
    return (*found[0].words, *found[0].redirections)


def other_command_in(text: str) -> str | None:
    found = _OTHER_COMMAND.fullmatch(text)
    return found[2] if found else None


def is_short_flag(word: str) -> bool:
    return bool(_SHORT_FLAGS.fullmatch(word))


@lru_cache(maxsize=4096)
def _split(wanted: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The words that come in order, and those that may be anywhere."""
    ordered: list[str] = []
    anywhere = []
    for before, word in pairwise(["", *wanted]):
        is_variable = not ordered and "=" in word
        if word.startswith("-") or is_variable or not _REDIRECTIONS.isdisjoint([before, word]):
            anywhere.append(word)
        else:
            ordered.append(word)
    return ordered, anywhere


def _are_in_order(wanted: Sequence[str], program: str, arguments: Sequence[str]) -> bool:
    """Flags are passed over, and so is a word that may be a flag's value: `git -C web push` is a `git push`."""
    if not wanted or wanted == [ANYTHING]:
        return True
    if not program or not _is_same(_program_in(wanted[0]), program):
        return False
    found, may_be_value = 1, False
    for word in arguments:
        if found == len(wanted):
            break
        if word.startswith(("-", "+")) and not _is_same(wanted[found], word):
            may_be_value = "=" not in word and word.startswith("-")
            continue
        if wanted[found] == NOTHING_MORE:
            if not (may_be_value and word.isdecimal()):
                return False
        elif _is_same(wanted[found], word):
            found += 1
        elif not may_be_value:
            return False
        may_be_value = False
    return list(wanted[found:]) in ([], [NOTHING_MORE])


def _spans(wanted: Sequence[str], words: Sequence[str]) -> bool:
    """A `*` may span words: `sed -i*.lock` fits `sed -i s/a/b/ yarn.lock`."""
    glob = " ".join(wanted)
    if "*" not in glob or not words[0]:
        return False
    if paths.fits(f"{glob} *", f"{' '.join(words)} "):
        return True
    # With two spaces between words, a `*` that stands alone has one on each side even where it spans nothing.
    return paths.fits(f"{'  '.join(wanted).replace('  *  ', ' * ')} *", f"{'  '.join(words)} ")


def _program_in(wanted: str) -> str:
    """`*/alembic` names a program wherever it is. In `mogrify*photos/*`, the path is an argument."""
    return wanted if "*" in wanted.rpartition("/")[0].lstrip("*") else programs.name_of(wanted)


def _may_be_a_path(wanted: str) -> bool:
    """Not `*/*` or `*test*`, which would fit whatever is done in some directory."""
    return not wanted.startswith("-") and ("*" not in wanted or ("/" in wanted and bool(wanted.strip("*/."))))


def _is_same(wanted: str, word: str) -> bool:
    if "*" in wanted and wanted.startswith("-") and is_short_flag(word):  # A path has no case, but `-k` is not `-K`.
        return paths.fits_in_case(wanted, word)
    if "*" in wanted:
        return paths.fits(wanted, word) or paths.fits(wanted.removeprefix("./"), word.removeprefix("./"))
    return _as_path(wanted) == _as_path(word)


def _as_path(word: str) -> str:
    """`./dist/` is `dist`, and `./` is `.`."""
    return word.rstrip("/").removeprefix("./") or word
