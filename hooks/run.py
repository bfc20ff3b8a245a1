"""The one entry script. `run.py VERB` is `dream-pass VERB`; `run.py relay` serves one job for the hooks module.

It finds or builds the environment, then hands over. Until then it imports only the standard
library, and it must parse on Python 3.9, which is what macOS ships.
"""

from __future__ import annotations

import gc
import json
import os
import signal
import sys
from contextlib import suppress

HOOKS = os.path.dirname(os.path.abspath(__file__))
# Marks the second start, under an interpreter that has the dependencies.
READY = "--ready"
# For `/dream-pass:doctor`, which shows a script's output only if it exits 0, and gives it no plugin variables.
ALWAYS_SUCCEED = "--always-succeed"
DATA = "--data="


def main(arguments: list[str]) -> int:
    sys.path[:0] = [HOOKS, os.path.dirname(HOOKS)]  # Under -I, Python adds neither.
    for word in arguments:
        if word.startswith(DATA):
            os.environ["CLAUDE_PLUGIN_DATA"] = word.removeprefix(DATA)
    words = [word for word in arguments if word not in {READY, ALWAYS_SUCCEED} and not word.startswith(DATA)]
    is_relay = words == ["relay"]
    if is_relay:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # serve.py takes it up once what was typed is on disk.
        send(type="alive", python=sys.executable if READY in arguments else None)
    status = hand_over(words, is_relay) if READY in arguments else restart(arguments, is_relay)
    return 0 if ALWAYS_SUCCEED in arguments else status


def restart(arguments: list[str], is_relay: bool) -> int:
    import environment

    def announce(text: str) -> None:
        if is_relay:
            send(type="building", text=text)
        else:
            print(text, file=sys.stderr, flush=True)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        python = os.environ.get("DREAM_PASS_PYTHON") or str(environment.interpreter(announce))
        command = [python, "-I", os.path.abspath(__file__), READY, *arguments]
        if os.name == "nt":  # There, exec would start a new process and let ours end at once.
            import subprocess

            return subprocess.call(command)
        os.execvp(python, command)
    except KeyboardInterrupt:
        return 1
    except environment.SetupError as error:
        return fail(str(error), is_relay)
    except OSError as error:
        return fail(f"its Python would not start ({error}). Check DREAM_PASS_PYTHON if you set it.", is_relay)


def hand_over(words: list[str], is_relay: bool) -> int:
    gc.set_threshold(100_000)  # A job is short and makes few cycles, so collecting often only costs time.
    try:
        if is_relay:
            from serve import serve
        else:
            from dream_pass.cli import main
    except (ImportError, SyntaxError) as error:
        is_chosen = bool(os.environ.get("DREAM_PASS_PYTHON"))
        remedy = (
            "Unset DREAM_PASS_PYTHON, or install hooks/requirements.txt there" if is_chosen else f"Delete {sys.prefix}"
        )
        return fail(f"{sys.executable} is not Python 3.11+ with its dependencies ({error}). {remedy}.", is_relay)
    return serve() if is_relay else main(words)


def fail(reason: str, is_relay: bool) -> int:
    message = f"dream-pass cannot run: {reason}"
    if is_relay:
        send(type="broken", text=message)
    else:
        print(message, file=sys.stderr)
    return 1


def send(**message: str | None) -> None:
    with suppress(OSError):  # The host may have gone, leaving us a turn to record.
        print(json.dumps(message), flush=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
