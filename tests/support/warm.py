"""`dream-pass` in a process of its own, forked from one that has done the imports, which are most of a command's time.

`python -m tests.support.warm` is that process. It reads a line for each command, and answers with its exit status.
"""

import atexit
import importlib
import json
import os
import pkgutil
import runpy
import subprocess
import sys
from functools import cache

from tests.support.tools import ROOT


def run(host, words, **env):
    """As `host.run` of `python -m dream_pass`."""
    out, error = host.scratch / "stdout", host.scratch / "stderr"
    asked = [list(map(str, words)), str(host.project), host.env | env, str(out), str(error)]
    server = _server()
    print(json.dumps(asked), file=server.stdin, flush=True)
    status = int(server.stdout.readline())
    return subprocess.CompletedProcess(words, status, out.read_text("utf-8"), error.read_text("utf-8"))


@cache
def _server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen([sys.executable, "-m", __name__], cwd=ROOT, env={"LANG": "C.UTF-8"}, text=True, **pipes)
    atexit.register(server.communicate)
    return server


def _serve():
    for module in pkgutil.walk_packages([str(ROOT / "memory_core")], "memory_core."):
        importlib.import_module(module.name)
    for line in sys.stdin:
        if child := os.fork():
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        else:
            _become(*json.loads(line))


def _become(words, directory, variables, out, error):
    os.chdir(directory)
    os.environ.clear()
    os.environ.update(variables)
    for number, (path, mode) in enumerate([(os.devnull, "rb"), (out, "wb"), (error, "wb")]):
        with open(path, mode) as file:
            os.dup2(file.fileno(), number)
    sys.argv[1:] = words
    runpy.run_module("dream_pass", run_name="__main__")


if __name__ == "__main__":
    _serve()
