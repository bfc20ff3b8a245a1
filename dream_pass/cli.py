"""`dream-pass`, in a shell."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from dream_pass import shell_grammar
from dream_pass.grammar import Verb
from dream_pass.verbs import Call, Output, Question
from memory_core.base import failures, notices, state
from memory_core.base.errors import UsageError
from memory_core.base.text import printable
from memory_core.claude import locate, options
from memory_core.claude.locate import Location
from memory_core.claude.workspace import Workspace
from memory_core.folder.names import INDEX
from memory_core.rules import places


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    words = list(sys.argv[1:] if argv is None else argv)
    values = shell_grammar.parse(["--help"] if words in ([], ["help"]) else words)
    state.close_to_others()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        output = _perform(values.pop("verb"), values)
    except (KeyboardInterrupt, EOFError):
        _tell("Stopped. What had not finished wrote nothing.")
        return 1
    except Exception as error:
        sentence = failures.explain(error)
        _tell_notices(sentence)
        _tell(f"dream-pass: {sentence}")
        return getattr(error, "exit_code", 1)
    _tell_notices(output.text)
    try:
        print(printable(output.text), flush=True)
    except BrokenPipeError:  # As with `| head`. Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return output.exit_code


def _perform(verb: Verb, values: dict[str, Any]) -> Output:
    folder = values.pop("folder", None)
    if folder and values.get("is_for_all"):
        raise UsageError("Give either a folder or --all.")
    if folder is None and verb.word:
        folder = _folder_of(values.get("file", ""))
    is_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    call = Call(_workspace(folder), progress=_tell, ask=_ask if is_terminal else None)
    output = verb.perform(call, values)
    while isinstance(output, Question):
        try:
            answer = _ask(f"{output.text} [y/N] ")
        except EOFError:
            raise UsageError("There is nobody to ask. Add --yes to go ahead without asking.") from None
        if answer.lower() not in {"y", "yes"}:
            return Output(output.declined, 1)
        output = verb.perform(call, values | {"yes": True})
    if verb.takes_folder and places.may_have_rules(call.workspace):
        from memory_core.actions import rules

        rules.tell_of_changes(call.workspace)
    return output


def _workspace(named: Path | None) -> Workspace:
    cwd = Path.cwd()
    own = locate.locate(cwd, os.environ)
    workspace = Workspace(own, options.read(_configured(), os.environ), cwd, locate.config_directory(os.environ))
    if named is None:
        return workspace.for_dreams()
    folder = Path(os.path.abspath(named.expanduser()))
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    if folder.parent.name in {"agent-memory", "agent-memory-local"}:
        from memory_core.actions import everywhere

        return everywhere.of_subagent(folder, workspace)
    is_another_projects = folder.parent.parent.name == "projects" and folder.resolve() != own.folder.resolve()
    return replace(workspace, location=Location(folder, locate.NAMED), project=None if is_another_projects else cwd)


def _configured() -> dict[str, object]:
    """The options set for the plugin in the user's Claude Code settings hold in the shell too."""
    *_, of_user = locate.settings(Path.cwd(), os.environ).values()
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        for plugin, config in of_user["pluginConfigs"].items():
            if plugin.partition("@")[0] == "dream-pass":
                return dict(config["options"])
    return {}


def _folder_of(file: str) -> Path | None:
    """A path to a memory says which folder is meant."""
    parents = Path(file).resolve().parents if file and Path(file).is_file() else ()
    return next((parent for parent in parents if (parent / INDEX).is_file()), None)


def _ask(question: str) -> str:
    return input(printable(question)).strip()


def _tell_notices(already_said: str) -> None:
    for notice in notices.take(already_said):
        _tell(f"dream-pass: {notice}")


def _tell(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)
