"""`dream-pass`, in a shell."""

import io
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dream_pass import arguments, dream, plan
from dream_pass.commands import Output, check, doctor, forget, lock, log, review, run, where, why
from dream_pass.reading import Request
from memory_core import failures, locate, options
from memory_core.errors import UsageError
from memory_core.locate import Location
from memory_core.model import Model
from memory_core.names import INDEX
from memory_core.store import undo
from memory_core.store.folder import Store
from memory_core.text import printable
from memory_core.workspace import Workspace


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    parser = arguments.parser()
    words = list(sys.argv[1:] if argv is None else argv)
    asked = parser.parse_args(["--help"] if words in ([], ["help"]) else words)
    failures.start_log()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        output = _perform(asked)
    except (KeyboardInterrupt, EOFError):
        _tell("Stopped. A run that had not finished wrote nothing.")
        return 1
    except Exception as error:
        _tell(f"dream-pass: {failures.explain(error)}")
        return getattr(error, "exit_code", 1)
    try:
        print(printable(output.text), flush=True)
    except BrokenPipeError:  # As with `| head`. Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return output.exit_code


def _perform(asked: Namespace) -> Output:
    if asked.verb == "demo":
        from dream_pass.commands.demo import demo

        return demo()
    workspace = _workspace(asked)
    match asked.verb:
        case "run":
            return _run(workspace, asked)
        case "undo":
            return Output.of_run(undo.undo(Store.of(workspace), asked.id, asked.file))
        case "redo":
            return Output.of_run(undo.redo(Store.of(workspace)))
        case "log":
            return log.log(
                workspace, run_id=asked.id, limit=asked.limit, with_diffs=not asked.brief, as_json=asked.json
            )
        case "review":
            return _review(workspace, asked)
        case "check":
            return check.check(workspace, as_json=asked.json)
        case "why":
            return why.why(workspace, asked.file)
        case "lock" | "unlock":
            return lock.set_lock(workspace, asked.file, is_locked=asked.verb == "lock")
        case "forget":
            return _forget(workspace, asked)
        case "where":
            return where.where(workspace, as_json=asked.json)
        case _:
            return doctor.doctor(workspace)


def _workspace(asked: Namespace) -> Workspace:
    cwd = Path.cwd()
    own = locate.locate(cwd, os.environ)
    workspace = Workspace(own, options.read(_configured(), os.environ), cwd, locate.config_directory(os.environ))
    named = asked.folder or _folder_of(getattr(asked, "file", ""))
    if named is None:
        return workspace.for_dreams()
    folder = Path(os.path.abspath(named.expanduser()))
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder.")
    is_another_projects = folder.parent.parent.name == "projects" and folder.resolve() != own.folder.resolve()
    return replace(
        workspace, location=Location(folder, "the command line"), project=None if is_another_projects else cwd
    )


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


def _run(workspace: Workspace, asked: Namespace) -> Output:
    if asked.model is not None:
        from dream_pass.sdk import Sdk

        def progress(text: str) -> None:
            _tell(f"Dream: {text}")

        request = Request(is_preview=asked.dry_run, is_deep=asked.deep, progress=progress)
        outcome = dream.dream(workspace, Model(Sdk(asked.model, asked.timeout, progress)), request)
    elif asked.deep:
        raise UsageError("--deep needs --model.")
    else:
        outcome = dream.apply(workspace, plan.read(asked.plan) if asked.plan else None, is_preview=asked.dry_run)
    return run.report(workspace, outcome, accept="dream-pass review --accept preview", review="dream-pass review")


def _review(workspace: Workspace, asked: Namespace) -> Output:
    if asked.accept:
        return review.accept(workspace, asked.accept)
    if asked.reject:
        return review.reject(workspace, asked.reject)
    store = Store.of(workspace)
    items = store.inbox.load().items
    if not (items and sys.stdin.isatty() and sys.stdout.isatty()):
        return review.listing(
            workspace, "Answer with `dream-pass review --accept ID` or `--reject ID`. ID may be `all`."
        )
    for item in items:
        print(printable(review.describe(item, store.read())))
        answer = {"a": review.accept, "r": review.reject}.get(
            input("\n[a]ccept, [r]eject, or Enter to skip: ").strip().lower()[:1]
        )
        print(printable(answer(workspace, item.id).text) if answer else "Skipped.", end="\n\n")
    return Output(f"Still waiting: {len(store.inbox.load().items)}.")


def _forget(workspace: Workspace, asked: Namespace) -> Output:
    name = forget.target(workspace, asked.file)
    if not asked.yes:
        try:
            answer = input(printable(f"{forget.question(name)} [y/N] "))
        except EOFError:
            raise UsageError("There is nobody to ask. Add --yes to forget without asking.") from None
        if answer.strip().lower() not in {"y", "yes"}:
            return Output("Nothing was forgotten.", 1)
    return forget.forget(workspace, name)


def _tell(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)
