"""A Python that has done our imports already, which are most of a job's time.

`warm_start.py` stands in for the interpreter. It hands its arguments, variables and pipes to the server here, which
forks a process for them. So a job still has a process of its own, real pipes and real signals. What it cannot show is
a fault in the order of imports, so `test_install.py`, `test_imports.py` and `tests/run --host` do without it.
"""

import gc
import importlib
import marshal
import os
import pkgutil
import runpy
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def python(plugin):
    """The program to run in place of `python`, for the code in this copy of the plugin."""
    with tempfile.TemporaryDirectory() as directory, socket.socket(socket.AF_UNIX) as listener:
        program, address = Path(directory, "python"), f"{directory}/socket"
        start = [sys.executable, "-I", "-S", str(Path(__file__).with_name("warm_start.py")), address, str(plugin)]
        program.write_text(f'#!/bin/sh\nexec {shlex.join(start)} "$@"\n')
        program.chmod(0o755)
        listener.bind(address)
        listener.listen(128)
        command = [sys.executable, "-I", __file__, str(listener.fileno()), plugin, program]
        own = {"env": {"LANG": "C.UTF-8"}, "pass_fds": [listener.fileno()]}
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, **own) as server:
            try:
                assert server.stdout.readline(), "the server did not start"
                yield str(program)
            finally:
                server.kill()


def _serve(descriptor, plugin, program):
    sys.executable = program  # The first job names it to the relay, which starts the others with it.
    _warm_up(plugin)
    print("ready", flush=True)
    listener = socket.socket(fileno=int(descriptor))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        caller, _ = listener.accept()
        if not os.fork():
            listener.close()
            return _attend(caller)
        caller.close()


def _warm_up(plugin):
    sys.path[:0] = [f"{plugin}/hooks", plugin]
    from memory_core.base import patterns, process

    process.begin()
    from memory_core.base.values import Value

    packages = ("memory_core", "memory_fork", "dream_pass")
    names = [each.name for name in packages for each in pkgutil.walk_packages([f"{plugin}/{name}"], f"{name}.")]
    for name in ["serve", "conversation", *(name for name in names if not name.endswith("__main__"))]:
        for value in vars(importlib.import_module(name)).values():
            if isinstance(value, type) and issubclass(value, Value):
                value.model_rebuild()
            elif type(value) is type(patterns.regex("")):
                assert value.groups >= 0  # Asking compiles it.
    gc.freeze()


def _attend(caller):
    """Start the job, pass it the caller's signals, and tell the caller how it ended."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A test run in the background inherits it ignored.
    length, pipes, *_ = socket.recv_fds(caller, 8, 3)
    asked = marshal.loads(caller.recv(int(length), socket.MSG_WAITALL))
    if not (job := os.fork()):
        caller.close()
        return _become(pipes, *asked)

    def pass_signals():
        with suppress(OSError):
            while number := caller.recv(1):
                os.kill(job, number[0])
            os.kill(job, signal.SIGKILL)

    threading.Thread(target=pass_signals, daemon=True).start()
    with suppress(OSError):
        caller.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(job, 0)[1]))
    os._exit(0)


def _become(pipes, arguments, directory, variables, mask):
    for number, pipe in enumerate(pipes):
        os.dup2(pipe, number)
        os.close(pipe)
    sys.stdin, sys.stdout = os.fdopen(0, closefd=False), os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.chdir(directory)
    os.umask(mask)
    os.environ.clear()
    os.environ.update(variables)
    time.tzset()
    flag, *sys.argv = arguments
    try:
        (runpy.run_module if flag == "-m" else runpy.run_path)(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        sys.stdout.flush()
        os._exit(stop.code)  # An ordinary exit would touch every object, and so copy all the server's memory.


if __name__ == "__main__":
    _serve(*sys.argv[1:])
