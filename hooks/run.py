"""The one entry script. `run.py VERB` is `dream-pass VERB`; `run.py relay` serves one job for the hooks module.

It finds or builds the environment, then hands over. Until then it imports only the standard
library, and it must parse on Python 3.9, which is what macOS ships.
"""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress

HOOKS = os.path.dirname(os.path.abspath(__file__))
# Marks the second start, under an interpreter that has the dependencies.
READY = "--ready"
# Marks a second start that the first one made. Later jobs skip the first start, and so lack it.
RESTARTED = "--restarted"
# For `/dream-pass:doctor`, which shows a script's output only if it exits 0, and gives it no plugin variables.
ALWAYS_SUCCEED = "--always-succeed"
DATA = "--data="


def main(arguments: list[str]) -> int:
    sys.path[:0] = [HOOKS, os.path.dirname(HOOKS)]  # Under -I, Python adds neither.
    for word in arguments:
        if word.startswith(DATA):
            os.environ["CLAUDE_PLUGIN_DATA"] = word.removeprefix(DATA)
    words = [word for word in arguments if word not in {READY, RESTARTED, ALWAYS_SUCCEED} and not word.startswith(DATA)]
    if words == ["relay"]:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # serve.py takes it up once what was typed is on disk.
    if READY in arguments:
        status = hand_over(words, was_restarted=RESTARTED in arguments)
    else:
        status = restart(arguments, words)
    return 0 if ALWAYS_SUCCEED in arguments else status


def restart(arguments: list[str], words: list[str]) -> int:
    is_relay = words == ["relay"]
    if is_relay:
        send(type="alive", python=None)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        python = os.environ.get("DREAM_PASS_PYTHON") or own_python(words, is_relay)
        if not python:
            return 1
        command = [python, "-I", os.path.abspath(__file__), READY, RESTARTED, *arguments]
        if os.name == "nt":  # There, exec would start a new process and let ours end at once.
            import subprocess

            return subprocess.call(command)
        os.execvp(python, command)
    except KeyboardInterrupt:
        return 1
    except OSError as error:
        return fail(f"its Python would not start ({error}). Check DREAM_PASS_PYTHON if you set it.", is_relay)


def own_python(words: list[str], is_relay: bool) -> str | None:
    """That of our environment. If there can be none, it has said why."""
    import environment
    import installers

    def announce(text: str) -> None:
        if is_relay:
            send(type="building", text=text)
        else:
            print(text, file=sys.stderr, flush=True)

    # `--mo` is `--model` to the parser.
    needs_sdk = words[:1] == ["run"] and any(word.startswith("--m") for word in words)
    try:
        return str(environment.interpreter(announce, needs_sdk=needs_sdk))
    except installers.SetupError as error:
        fail(str(error), is_relay)
        return None


def hand_over(words: list[str], was_restarted: bool) -> int:
    is_relay = words == ["relay"]
    try:
        from memory_core.base import process

        process.begin()
        if is_relay:
            from serve import serve
        else:
            from dream_pass.cli import main
    except (ImportError, SyntaxError) as error:
        return give_up(error, is_relay, was_restarted)
    if not is_relay:
        return process.end(main(words))
    send(type="alive", python=sys.executable)
    return serve()


def give_up(error: Exception, is_relay: bool, was_restarted: bool) -> int:
    fault = f"{sys.executable} is not Python 3.11+ with its dependencies ({error})."
    if os.environ.get("DREAM_PASS_PYTHON"):
        return fail(f"{fault} Unset DREAM_PASS_PYTHON, or install hooks/requirements.txt there.", is_relay)

    from pathlib import Path

    import environment

    environment.distrust(Path(sys.prefix))
    if is_relay and not was_restarted:
        return 1  # Hearing nothing, the relay makes a first start, which rebuilds.
    return fail(f"{fault} Run /dream doctor, or the same command again, to rebuild it.", is_relay)


def fail(reason: str, is_relay: bool) -> int:
    message = f"dream-pass cannot run: {reason}"
    if is_relay:
        send(type="broken", text=message)
    else:
        print(message, file=sys.stderr)
    return 1


def send(**message: str | None) -> None:
    import json

    with suppress(OSError):  # The host may have gone, leaving us a turn to record.
        print(json.dumps(message), flush=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
