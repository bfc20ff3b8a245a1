"""The programs that a command line starts, seen through `sudo`, `bash -c`, `docker exec`, `uv run` and their like."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from memory_core.base.patterns import regex
from memory_core.rules.shell import reading
from memory_core.rules.shell.reading import Command, Effort

PRINTERS = ("echo", "printf", "cat")

# A correction is often to use one of these, so each pattern says which of them it looks into. "containers" run a
# command somewhere else, as `docker exec` and `ssh` do. "launchers" choose its environment, as `uv run` and `npx` do.
Runner = Literal["containers", "launchers"]

_DEEPEST = 8
_MOST_OPTIONS = 200
_ASSIGNMENT = regex(r"[A-Za-z_]\w*\+?=")
_KEYWORDS = {"!", "{", "}", "if", "then", "elif", "else", "while", "until", "do"}
_SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "ash", "fish"}
_IN_VIRTUAL_ENVIRONMENT = regex(r"(?:^|/)\.?v?env[^/]*+/(?:bin|Scripts)/")
_VERSION = regex(r"(?<=\w)@[\w.^~-]+$")
# After these words, a wrapper only looks a program up, is given code of another language, or does work of its own.
_RUNS_NO_COMMAND = {
    "command": {"-v", "-V"},
    "node": {"-e", "-p"},
    "pnpm": {"env", "install", "link", "ls", "rm", "test"},
    "python": {"-c"},
    "python3": {"-c"},
    "yarn": {"install", "link", "test"},
}


class _Wrapper(NamedTuple):
    """A program that runs the rest of its line."""

    # Each way to write the words that follow its name, with `|` between them.
    subcommands: str = ""
    # Its options that take a value, with spaces between them.
    options: str = ""
    # How many words stand before the command, such as a container's name or a time limit.
    operands: int = 0
    runner: Runner | None = None
    # Whether it gives the rest to a shell, so that one quoted word may be a whole line.
    takes_a_line: bool = False


_DOCKER = _Wrapper(
    "exec|run|container exec|container run|compose exec|compose run",
    "-c -e -f -h -H -l -m -p -u -v -w --add-host --cap-add --context --cpus --device --entrypoint --env --env-file "
    "--file --gpus --host --hostname --index --ipc --label --link --memory --mount --name --net --network --platform "
    "--profile --project-directory --project-name --publish --pull --restart --runtime --shm-size --tmpfs --ulimit "
    "--user --volume --volumes-from --workdir",
    operands=1,
    runner="containers",
)
_KUBECTL = _Wrapper("exec|run|rsh", "-c -n --container --context --image --kubeconfig --namespace", 1, "containers")
_PYTHON_RUN = _Wrapper(
    "run|tool run",
    "-C -e -n -p --directory --env-file --extra --from --group --name --package --project --python --with",
    runner="launchers",
)
_NODE_OPTIONS = "-C -F -p -w --cwd --dir --filter --package --prefix --workspace"

_WRAPPERS = {
    **dict.fromkeys(["builtin", "chronic", "command", "nohup", "setsid", "unbuffer", "winpty"], _Wrapper()),
    "caffeinate": _Wrapper(options="-t"),
    "cross-env": _Wrapper(),
    "doas": _Wrapper(options="-u"),
    "env": _Wrapper(options="-u -C --unset --chdir"),
    "eval": _Wrapper(takes_a_line=True),
    "exec": _Wrapper(options="-a"),
    "flock": _Wrapper(options="-w -E", operands=1, takes_a_line=True),
    "ionice": _Wrapper(options="-c -n"),
    "nice": _Wrapper(options="-n"),
    "parallel": _Wrapper(options="-j -P --jobs", takes_a_line=True),
    "rtk": _Wrapper("|proxy|err|summary"),
    "stdbuf": _Wrapper(options="-i -o -e"),
    "strace": _Wrapper(options="-e -o -p -s"),
    "su": _Wrapper(options="-s", operands=1, takes_a_line=True),
    "sudo": _Wrapper(options="-u -g -h -p -C -D --user --group"),
    "time": _Wrapper(options="-f -o"),
    **dict.fromkeys(["timeout", "gtimeout"], _Wrapper(options="-s -k --signal --kill-after", operands=1)),
    "watch": _Wrapper(options="-n --interval", takes_a_line=True),
    "xargs": _Wrapper(options="-I -n -P -L -d -a -s -E"),
    # Somewhere else.
    **dict.fromkeys(["docker", "docker-compose", "finch", "nerdctl", "podman", "podman-compose"], _DOCKER),
    **dict.fromkeys(["kubectl", "oc"], _KUBECTL),
    **dict.fromkeys(["apptainer", "singularity"], _Wrapper("exec", "-B --bind", 1, "containers")),
    **dict.fromkeys(["incus", "lxc", "multipass"], _Wrapper("exec", "--cwd --env --user", 1, "containers")),
    "adb": _Wrapper("shell", "-s", runner="containers", takes_a_line=True),
    "ddev": _Wrapper("exec", "-d -s --dir --service", runner="containers", takes_a_line=True),
    "devcontainer": _Wrapper("exec", "--container-id --workspace-folder", runner="containers"),
    "distrobox": _Wrapper("enter", operands=1, runner="containers"),
    "heroku": _Wrapper("run", "-a -r --app --remote", runner="containers", takes_a_line=True),
    "ssh": _Wrapper("", "-b -c -D -E -F -i -J -l -L -o -p -R -S", 1, "containers", takes_a_line=True),
    "vagrant": _Wrapper("ssh", runner="containers", takes_a_line=True),
    "wsl": _Wrapper(options="-d -u --cd --distribution --user", runner="containers"),
    # In an environment.
    **dict.fromkeys(["conda", "hatch", "mamba", "micromamba", "pdm", "pipenv", "pipx"], _PYTHON_RUN),
    **dict.fromkeys(["pixi", "poetry", "rye", "uv"], _PYTHON_RUN),
    **dict.fromkeys(["bunx", "npx", "pnpx"], _Wrapper(options=_NODE_OPTIONS, runner="launchers")),
    **dict.fromkeys(["pnpm", "yarn"], _Wrapper("|exec|dlx", _NODE_OPTIONS, runner="launchers")),
    **dict.fromkeys(["bun", "npm"], _Wrapper("exec|x", _NODE_OPTIONS, runner="launchers")),
    **dict.fromkeys(["asdf", "bundle", "composer", "mise", "pyenv", "rbenv"], _Wrapper("exec", runner="launchers")),
    **dict.fromkeys(["doppler", "infisical", "op"], _Wrapper("run", "-c -p --config --env-file", runner="launchers")),
    **dict.fromkeys(["corepack", "fvm", "xcrun", "xvfb-run"], _Wrapper(runner="launchers")),
    **dict.fromkeys(["node", "php", "py", "python", "python3", "ruby"], _Wrapper(options="-W -X", runner="launchers")),
    "aws-vault": _Wrapper("exec", operands=1, runner="launchers"),
    "direnv": _Wrapper("exec", operands=1, runner="launchers"),
    "dotenv": _Wrapper("|run", "-e -f", runner="launchers"),
    "nix": _Wrapper("develop", runner="launchers"),
    "uvx": _Wrapper(options=_PYTHON_RUN.options, runner="launchers"),
}


@dataclass(slots=True, eq=False)
class Around:
    """What belongs to a command besides its own words: variables, wrappers, redirections and its input."""

    words: Sequence[str]
    outer: "Around | None" = None


@dataclass(slots=True, eq=False)
class Started:
    # The program and its arguments.
    words: Sequence[str]
    command: Command
    around: Around | None = None
    # The kinds of runner that it was found inside.
    inside: frozenset[Runner] = frozenset()
    # Its here-documents, or the text that `echo` pipes into it.
    inputs: Sequence[str] = ()
    program: str = ""


def started_by(line: str, directory: str, effort: Effort) -> list[Started]:
    """Each wrapper is one of them, and so is what it wraps."""
    found: list[Started] = []
    _read_line(line, Started((), Command(directory)), found, effort, 0)
    return found


def name_of(program: str) -> str:
    """`/usr/bin/npm` is `npm`, and `./scripts/deploy.sh` is `deploy.sh`. A virtual environment's `pip` is not `pip`."""
    if program.isalnum() or _IN_VIRTUAL_ENVIRONMENT.search(program):
        return program
    return program.rpartition("/")[2].rpartition("\\")[2].removesuffix(".exe").removesuffix(".cmd")


def printed_by(words: Sequence[str], inputs: Sequence[str]) -> str | None:
    """The text that a command prints, where the line itself holds that text."""
    if words and words[0] in {"echo", "printf"}:
        return " ".join(word for word in words[1:] if word not in {"-n", "-e"}).replace("\\n", "\n")
    if words and words[0] == "cat" and inputs:
        return "\n".join(inputs)
    return None


def _read_line(line: str, outer: Started, found: list[Started], effort: Effort, depth: int) -> None:
    piped: dict[Command, str] = {}
    for command in reading.commands(line, outer.command.directory, effort):
        inputs = command.inputs
        if command in piped:
            inputs = [*inputs, piped[command]]
        if command.pipes_into and (text := printed_by(command.words, inputs)):
            piped[command.pipes_into] = text
        around = outer.around
        if command.redirections or inputs:
            around = Around([*command.redirections, *inputs], around)
        _start(Started(command.words, command, around, outer.inside, inputs), found, effort, depth)


def _start(started: Started, found: list[Started], effort: Effort, depth: int) -> None:
    words, first = started.words, 0
    while first < len(words) and (words[first] in _KEYWORDS or _ASSIGNMENT.match(words[first])):
        first += 1
    if first:
        started = _from(started, first)
    found.append(started)
    effort.steps -= 1
    if not started.words:
        return
    started.program = name_of(started.words[0])
    if started.inside and "@" in started.program:
        started.program = _VERSION.sub("", started.program[:200])
    if depth == _DEEPEST:
        return
    if wrapper := _WRAPPERS.get(started.program):
        _unwrap(started, wrapper, found, effort, depth + 1)
    elif started.program in _SHELLS:
        _enter_shell(started, found, effort, depth + 1)
    elif started.program == "find":
        _enter_find(started, found, effort, depth + 1)


def _from(started: Started, at: int, end: int | None = None, runner: Runner | None = None) -> Started:
    """The command that begins at that word."""
    inside = started.inside | {runner} if runner else started.inside
    around = Around(started.words[:at], started.around)
    return Started(started.words[at:end], started.command, around, inside, started.inputs)


def _unwrap(started: Started, wrapper: _Wrapper, found: list[Started], effort: Effort, depth: int) -> None:
    at = _where_the_command_begins(started, wrapper)
    if at is None:
        return
    inner = _from(started, at, runner=wrapper.runner)
    if not wrapper.takes_a_line:
        if inner.words:
            _start(inner, found, effort, depth)
    elif inner.words:
        _read_line(" ".join(inner.words), inner, found, effort, depth)
    else:
        _read_line("\n".join(inner.inputs), inner, found, effort, depth)


def _where_the_command_begins(started: Started, wrapper: _Wrapper) -> int | None:
    """None if it runs none, as with `docker ps`, `command -v npm` or `python -c`."""
    words = started.words[:_MOST_OPTIONS]
    ways = wrapper.subcommands.split("|")
    subcommand, operands, at = "", 0, 1
    while at < len(words):
        word = words[at]
        longer = f"{subcommand} {word}".lstrip()
        if not subcommand and word in _RUNS_NO_COMMAND.get(started.program, ()):
            return None
        if word == "--" and subcommand in ways and operands == wrapper.operands:
            return at + 1
        if word.startswith("-"):
            at += word in wrapper.options.split()
        elif not operands and any(f"{way} ".startswith(f"{longer} ") for way in ways):
            subcommand = longer
        elif subcommand not in ways:
            return None
        elif operands < wrapper.operands:
            operands += 1
        else:
            return at
        at += 1
    return len(started.words)


def _enter_shell(started: Started, found: list[Started], effort: Effort, depth: int) -> None:
    words, at = started.words, 1
    while at < len(words) and (words[at].startswith("-") or words[at] == "pipefail"):
        at += 1
    letters = "".join(word for word in words[1:at] if not word.startswith("--") and word != "pipefail")
    if "n" in letters:  # This only checks the syntax.
        return
    inner = _from(started, at)
    if "c" in letters:
        _read_line("".join(inner.words[:1]), inner, found, effort, depth)
    elif inner.words:
        _start(inner, found, effort, depth)
    else:
        _read_line("\n".join(inner.inputs), inner, found, effort, depth)


def _enter_find(started: Started, found: list[Started], effort: Effort, depth: int) -> None:
    """No word is in two of its commands."""
    words = started.words[:_MOST_OPTIONS]
    bounds = [at for at, word in enumerate(words) if word in {"-exec", "-execdir", ";", "+"}]
    for opening, end in pairwise([*bounds, len(words)]):
        if words[opening].startswith("-exec"):
            _start(_from(started, opening + 1, end), found, effort, depth)
